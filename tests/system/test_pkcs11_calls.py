"""The calls of applications and the bugs of other modules, by the program in tests/pkcs11."""

from cluster import BUILD, SYMPHONY, run
from test_pkcs11_programs import User


def test_the_calls_of_applications_and_the_bugs_of_other_modules(own_cluster, tmp_path):
    user = User(own_cluster, tmp_path)
    user.shell(user.recipe("sh", "bao-root"))
    env = user.env | {"CLUSTER": str(own_cluster.folder), "SYMPHONY": str(SYMPHONY)}
    assert b"100%" in run(BUILD / "tests/pkcs11_user", env=env, cwd=tmp_path)
