"""The PKCS#11 module under real programs, by the recipes in the manual."""

import configparser
import json
import sys
from pathlib import Path

import oracle
import pytest
from cluster import BUILD, run
from manual import examples

MODULE = BUILD / "lib/pkcs11/symphony-pkcs11.so"
PAGE, VALUE, IV = "docs/pkcs11-recipes.md", bytes(range(32)), bytes(range(16))


class User:
    """A shell with the recipes' variables, beside a cluster that has the key "files"."""

    def __init__(self, cluster, folder):
        cluster("key", "import", "files", "--type", "aes-256", "--raw", data=VALUE)
        self.cluster, self.folder, self.pin = cluster, folder, (cluster.folder / "pin").read_text()
        self.env = cluster.env | {"MODULE": str(MODULE), "PIN": self.pin, "iv": IV.hex()}
        self.env["PATH"] = f"{BUILD}/bin:{self.env['PATH']}"

    def run(self, *words, **options):
        return run(*words, env=self.env, cwd=self.folder, **options)

    def shell(self, script, **options):
        return self.run("sh", "-ec", script, **options).decode()

    def tool(self, line, **options):
        return self.run("pkcs11-tool", "--module", MODULE, "-p", self.pin, *line.split(), **options)

    def recipe(self, language, words):
        (found,) = (block for block in examples(PAGE, language) if words in block)
        return found


@pytest.fixture
def user(own_cluster, tmp_path):
    return User(own_cluster, tmp_path)


def assert_gcm_of_hello(printed):
    iv, sealed = map(bytes.fromhex, printed.decode().split())
    assert sealed == oracle.encrypt("gcm", VALUE, iv, b"hello")


def test_pkcs11_tool(user):
    data = bytes(range(250)) * 9
    (user.folder / "plain").write_bytes(data)
    user.shell(user.recipe("sh", "--keygen"))
    assert (user.folder / "again").read_bytes() == data
    by_command = user.cluster(
        *f"encrypt --key backups --mode cbc --iv {IV.hex()}".split(), data=data
    )
    assert (user.folder / "cipher").read_bytes() == by_command

    files = f"--id {user.cluster.listing()['files']['id']}"
    sealed = user.tool(f"--encrypt {files} -m AES-CBC-PAD --iv {IV.hex()} -i plain")
    assert sealed == oracle.encrypt("cbc", VALUE, IV, data)
    assert user.tool(f"--sign {files} -m SHA256-HMAC -i plain") == oracle.tag(
        "hmac-sha256", VALUE, data
    )
    assert user.tool("--hash -m SHA384 -i plain") == oracle.tag("sha384", b"", data)
    user.tool("--delete-object --type secrkey --label backups")
    assert list(user.cluster.listing()) == ["files"]
    user.tool("--test-fork")


def test_a_second_token_is_apart_from_the_first(user):
    user.shell(user.recipe("sh", "--init-token"))
    second = f"pkcs11-tool --module {MODULE} --slot 2"
    user.shell(f"{second} -p 123456 --keygen --key-type aes:16 --label theirs")
    user.shell(f"{second} -p {user.pin} -O", code=1, says="CKR_PIN_INCORRECT")
    assert "files" not in user.shell(f"{second} -p 123456 -O")

    user.shell(f"{second} --init-token --label again --so-pin 11111111", code=1, says="INCORRECT")
    assert "theirs" in user.shell(f"{second} -p 123456 -O")
    user.shell(f"{second} --init-token --label 'new label' --so-pin 87654321")
    tokens = json.loads(user.cluster("token", "list", "--json"))
    assert {"slot": 2, "name": "payments", "user_pin": "none", "label": "new label"} in tokens
    user.shell(f"{second} --login --so-pin 87654321 --init-pin --pin 4321")
    assert "theirs" not in user.shell(f"{second} -p 4321 -O")
    assert b"files" in user.tool("--slot 1 -O")


def test_p11_kit_and_p11tool(user):
    # p11-kit reads no file of root's own, so the system's folder is replaced for this process.
    private = ["unshare", "--map-root-user", "--mount", "sh", "-ec"]
    script = "mount -t tmpfs none /etc; mkdir -p /etc/pkcs11/modules\n"
    if user.shell(f"{' '.join(private)} '{script}' 2>&1 || true"):
        listed = user.shell(f"GNUTLS_PIN=$PIN p11tool --provider {MODULE} --login --list-all")
        assert "Label: files" in listed
        pytest.skip("p11-kit needs a mount namespace for its configuration; p11tool works")
    listed = user.run(*private, script + user.recipe("sh", "p11-kit").replace("sudo ", "")).decode()
    assert "token: symphony" in listed and "Label: files" in listed


def test_python_pkcs11(user):
    assert_gcm_of_hello(user.run(sys.executable, "-c", user.recipe("python", "GCMParams")))


def test_java_and_keytool(user):
    user.shell(user.recipe("sh", "keytool"))
    assert user.cluster.listing()["orders"]["type"] == "aes-256"
    (user.folder / "Example.java").write_text(user.recipe("java", "Example"))
    assert_gcm_of_hello(user.run("java", "Example.java"))

    printed = user.run("java", Path(__file__).parents[1] / "programs/SunPkcs11User.java").split()
    data = bytes(range(100))
    expected = [oracle.encrypt(mode, VALUE, IV, data) for mode in ("cbc", "ctr", "gcm")]
    expected += [oracle.tag("hmac-sha256", VALUE, data), oracle.tag("sha256", b"", data)]
    assert [bytes.fromhex(line.decode()) for line in printed] == expected


def test_barbican_with_its_default_mechanisms(user):
    settings = configparser.ConfigParser()
    settings.read_string(user.recipe("ini", "p11_crypto_plugin"))
    section = dict(settings["p11_crypto_plugin"]) | {"library_path": str(MODULE), "login": user.pin}
    script = Path(__file__).parents[1] / "programs/barbican_user.py"
    user.run(sys.executable, script, json.dumps(section), VALUE.hex())


def test_keys_move_over_from_softhsm(user):
    (user.folder / "softhsm.conf").write_text(f"directories.tokendir = {user.folder}\n")
    user.env |= {"SOFTHSM2_CONF": "softhsm.conf", "SOFTHSM_TOKEN": "old", "SOFTHSM_PIN": "1234"}
    user.shell("softhsm2-util --init-token --free --label old --pin 1234 --so-pin 123456")
    old = "pkcs11-tool --module /usr/lib/softhsm/libsofthsm2.so -p 1234"
    (user.folder / "value").write_bytes(VALUE[:24])
    user.shell(f"{old} -w value -y secrkey --key-type aes:24 -a 'db key' -d 0a0b --extractable")
    user.shell(f"{old} --keygen --key-type generic:20 -a tags -d 0c --extractable --usage-sign")
    user.shell(f"{old} --keygen --key-type aes:16 -a stays --sensitive")

    assert (
        user.run(sys.executable, "-c", user.recipe("python", "TRANSPORT"))
        == b"not extractable: stays\n"
    )
    assert b"label:      db key" in user.tool("-O")
    (user.folder / "plain").write_bytes(b"hello")
    sealed = user.tool(f"--encrypt --id 0a0b -m AES-CBC-PAD --iv {IV.hex()} -i plain")
    assert sealed == oracle.encrypt("cbc", VALUE[:24], IV, b"hello")
    sign = "--sign --id 0c -m SHA-1-HMAC -i plain"
    assert user.tool(sign) == user.run(*old.split(), *sign.split())
