"""One of everything that a user can store, made by the programs of one build."""

import os
import re
import shutil

import oracle
from cluster import run
from cryptography.hazmat.primitives.keywrap import aes_key_unwrap, aes_key_wrap
from manual import ROOT
from release import compile_with_release, released_examples
from tpms import SEALED_TEMPLATE, Tpm, cipher_template, enrol

VALUE, KEK, SECRET = os.urandom(32), os.urandom(32), os.urandom(32)
PARTS = [os.urandom(32) for _ in range(2)]
WHOLE = bytes(a ^ b for a, b in zip(*PARTS))
CHECK = oracle.encrypt("ecb", WHOLE, b"", bytes(16))[:3].hex()
FILE, NOTE, BEGINNING = os.urandom(100_000), b"what a data object holds", "more than a block " * 5
PIN, OFFICER_PIN = "user-pin", "officer-pin"
PERSISTENT_KEY, PERSISTENT_DATA = 0x81000010, 0x81000011


def pkcs11_tool(cluster, line, **options):
    module = cluster.build / "lib/pkcs11/symphony-pkcs11.so"
    return run("pkcs11-tool", "--module", module, *line.split(), env=cluster.env, **options)


class Holdings:
    """`values` has what each stored AES key must be. What the cluster does not hold is here too."""

    def __init__(self, cluster, folder):
        self.folder, self.values = folder, {}
        self.user = compile_with_release(ROOT / "tests/programs/released_user.c", folder / "user")
        self.store_keys(cluster)
        self.store_unfinished_and_ended_keys(cluster)
        self.store_token(cluster)
        self.store_tpm(cluster)

        self.sealed = cluster("seal", "--key", "imported", data=FILE)
        self.encrypted = cluster("encrypt", "--key", "fresh-ivs", "--mode", "gcm", data=NOTE)
        self.reference = cluster("key", "ref", "imported").decode().strip()
        self.saved = self.call(cluster, "save", "ids", BEGINNING)
        self.tweaked = self.call(cluster, "wrap", "root", "abc", data=VALUE)
        self.listing = cluster.listing()

    def call(self, cluster, *words, **options):
        """Runs the release's application, with the library of the cluster's build."""
        env = cluster.env | {"LD_LIBRARY_PATH": str(cluster.build / "lib")}
        return run(self.user, *words, env=env, **options)

    def store_keys(self, cluster):
        def key(line, data=b""):
            return cluster("key", *line.split(), data=data)

        key("import imported --raw --type aes-256", VALUE)
        key("import ids --raw --type secret", SECRET)
        key("import kek --raw --type aes-256 --allow wrap", KEK)
        key("import root --raw --type secret --allow wrap", KEK)
        key("import parent --raw --type secret --allow derive --child-type aes-256", SECRET)
        key("import fresh-ivs --raw --type aes-256 --allow gcm --cluster-iv", VALUE)
        key("create generated --type aes-256 --extractable")
        key("derive derived --from parent --type aes-256 --kdf hkdf --label salt --context 01")
        key("unwrap unwrapped --with kek --type aes-256", aes_key_wrap(KEK, SECRET))
        for number, part in enumerate(PARTS, 1):
            key(f"import combined --raw --type aes-256 --component {number}/2", part)
        key(f"combine combined --check {CHECK}")

        self.wrap = key("wrap generated --with kek")
        self.values = {
            "imported": VALUE,
            "generated": aes_key_unwrap(KEK, self.wrap),
            "derived": oracle.kdf("HKDF", SECRET, 32, "digest:sha256", "salt:salt", "hexinfo:01"),
            "unwrapped": SECRET,
            "combined": WHOLE,
        }

    def store_unfinished_and_ended_keys(self, cluster):
        options = "--raw", "--type", "aes-256", "--component", "1/2"
        cluster("key", "import", "waiting", *options, data=PARTS[0])
        for name in "deleted", "purged":
            cluster("key", "import", name, "--raw", "--type", "aes-256", data=VALUE)
            cluster("key", "delete", name)
        cluster("key", "purge", "purged")

    def store_token(self, cluster):
        """In slot 2: both PINs, a key with attributes of its own, and a data object."""
        user = f"--slot 2 --pin {PIN}"
        (self.folder / "value").write_bytes(VALUE)
        (self.folder / "note").write_bytes(NOTE)
        for line in (
            f"--slot 2 --init-token --label payments --so-pin {OFFICER_PIN}",
            f"{user} --login --login-type so --so-pin {OFFICER_PIN} --init-pin",
            f"{user} -w {self.folder}/value --type secrkey --key-type aes:32 --label cards"
            " --id c0de --usage-decrypt --private --sensitive",
            f"{user} -w {self.folder}/note --type data --label note --application-label tills"
            " --private",
        ):
            pkcs11_tool(cluster, line)
        self.objects = pkcs11_tool(cluster, f"{user} --list-objects")

    def tpm(self, cluster, folder):
        """A vTPM of the cluster's build, on a copy of the state if there is one yet."""
        tpm = Tpm(folder, self.folder / "vm.conf")
        tpm.program = cluster.build / "bin/symphony-vtpm"
        if folder != self.folder / "tpm":
            shutil.copytree(self.folder / "tpm/state", tpm.state, dirs_exist_ok=True)
        return tpm

    def store_tpm(self, cluster):
        """A persistent key, persistent sealed data, and the blobs of a key that the guest keeps."""
        grants = "".join(released_examples("docs/vtpm.md", "ini"))
        enrol(cluster, self.folder / "vm.conf", rights=re.search("allow = (.*) on ", grants)[1])
        with self.tpm(cluster, self.folder / "tpm").running() as self.first_tpm:
            tpm = self.first_tpm
            for template, value, handle in (
                (cipher_template(256), VALUE, PERSISTENT_KEY),
                (SEALED_TEMPLATE, NOTE, PERSISTENT_DATA),
            ):
                tpm(f"evictcontrol -c {tpm.create(template, value):#x} {handle:#x}")
            tpm.make_parent()
            tpm.write(value=SECRET)
            tpm.make("aes", "-G aes -i value", how="import")
