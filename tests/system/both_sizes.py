"""For `pytest_plugins`: a fixture that runs a test on three hosts, and on four."""

import pytest


@pytest.fixture(params=["own_cluster", "four_hosts"])
def any_cluster(request):
    return request.getfixturevalue(request.param)
