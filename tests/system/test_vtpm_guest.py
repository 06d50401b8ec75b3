"""A Linux guest uses the vTPM through QEMU, the kernel's driver and tpm2-tools."""

import os

import oracle
import pytest
from guest import KERNEL, machine, make_initramfs
from tpms import Tpm, cipher_template, enrol

pytestmark = pytest.mark.skipif(not KERNEL.exists(), reason="scripts/test fetches the kernel")

KEY, SECRET, TEXT = os.urandom(32), os.urandom(48), b"thirty-two bytes of plain text.."
ENCRYPT = "head -c 16 /dev/zero >iv && tpm2 encryptdecrypt -G cbc -t iv"
PCRS = "sha256:0,7"


def keep(guest, handle, how, data=b""):
    """Makes an object under the parent, and leaves it in the TPM as `handle`."""
    guest.pipe(data, f"tpm2 {how} -Q -C parent -u public -r private")
    guest("tpm2 load -C parent -u public -r private -c object")
    guest(f"tpm2 evictcontrol -c object {handle}")


def test_a_guest_keeps_its_secrets_over_a_restart_of_everything_and_a_migration(cluster, tmp_path):
    """One test, since each boot takes many seconds."""
    config, initramfs = tmp_path / "client.conf", make_initramfs(tmp_path)
    enrol(cluster, config)
    source, target = Tpm(tmp_path / "source", config), Tpm(tmp_path / "target", config)

    with machine(source, initramfs) as guest:
        guest("tpm2 createprimary -G ecc -c parent")
        guest(f"tpm2 createpolicy --policy-pcr -l {PCRS} -L policy")
        keep(guest, "0x81000001", "create -G aes256")
        keep(guest, "0x81000002", "import -G aes -i in", KEY)
        keep(guest, "0x81000003", "create -L policy -i in", SECRET)
        encrypted = guest.pipe(TEXT, f"{ENCRYPT} -c 0x81000001")
        assert len(encrypted) == len(TEXT) and encrypted != TEXT

    def has_its_secrets(guest):
        known = oracle.encrypt("cbc", KEY, bytes(16), TEXT, pad=False)
        assert guest.pipe(encrypted, f"{ENCRYPT} -d -c 0x81000001") == TEXT
        assert guest.pipe(TEXT, f"{ENCRYPT} -c 0x81000002") == known
        assert guest.pipe(b"", f"tpm2 unseal -c 0x81000003 -p pcr:{PCRS}") == SECRET

    cluster.down()
    cluster.up()
    address = f"unix:{tmp_path}/migration"
    with machine(target, initramfs, incoming=address) as moved:
        with machine(source, initramfs) as guest:
            has_its_secrets(guest)

            # CMAC, since on a busy host an HMAC can take longer than the kernel waits for it.
            sequence = guest.start(guest.load_external(cipher_template(256), KEY), "cmac")
            guest.update(sequence, TEXT * 5)
            guest.migrate(address)

        moved.update(sequence, TEXT)
        assert moved.complete(sequence, TEXT) == oracle.tag("cmac", KEY, TEXT * 7)
        has_its_secrets(moved)
