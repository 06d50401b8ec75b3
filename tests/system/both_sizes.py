"""For `pytest_plugins`: fixtures that run a test on three hosts, and on four."""

import pytest

CLUSTERS = {3: "own_cluster", 4: "four_hosts"}


@pytest.fixture(params=CLUSTERS)
def any_cluster(request):
    return request.getfixturevalue(CLUSTERS[request.param])


@pytest.fixture(
    params=[(hosts, party) for hosts in CLUSTERS for party in range(hosts)],
    ids=lambda place: f"{place[1]}of{place[0]}",
)
def any_host(request):
    """A cluster, and one of its parties."""
    hosts, party = request.param
    return request.getfixturevalue(CLUSTERS[hosts]), party
