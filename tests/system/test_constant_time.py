"""The client, under valgrind with its secrets marked. tests/ctime has the daemon's half."""

from cluster import BUILD, run


def test_no_branch_or_address_of_the_client_depends_on_a_secret(cluster):
    command = ["valgrind", "--quiet", "--error-exitcode=1", BUILD / "tests/client_time_test"]
    assert b"100%" in run(*command, env=cluster.env | {"CK_FORK": "no"})
