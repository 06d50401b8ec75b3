"""The installed units under a real systemd, in a QEMU guest. It is too slow for CI."""

import os
import shutil
import subprocess

import oracle
import pytest
from cluster import BUILD, run
from sampling import EVERYTHING

KERNEL = BUILD / "guest/vmlinuz"
pytestmark = pytest.mark.skipif(
    not (EVERYTHING and os.geteuid() == 0 and shutil.which("mmdebstrap")),
    reason="it needs SYMPHONY_TEST_ALL=1, root and mmdebstrap",
)

# systemd cannot make its sandboxes on the kernel's first root, so the guest moves to a tmpfs.
INIT = """#!/bin/busybox sh
/bin/busybox mount -t tmpfs -o mode=755 root /new
/bin/busybox tar -xf /root.tar -C /new
exec /bin/busybox switch_root /new /lib/systemd/systemd
"""

UNIT = """[Service]
Type=oneshot
Environment=HOME=/root
WorkingDirectory=/root
ExecStart=/bin/sh -ex /root/job
ExecStopPost=/bin/sh -c "journalctl -u mpcd -u symphony-vtpm@vm1 | tail -30; systemctl poweroff -ff"
StandardOutput=tty
[Install]
WantedBy=multi-user.target
"""

# Party 0 is the installed unit, and the other two are plain processes beside it.
JOB = """
dpkg -i /root/symphony.deb
everywhere() { "$@"; "$@" -c /root/1/mpcd.conf; "$@" -c /root/2/mpcd.conf; }
mpcctl init --party 0 --address localhost:7400 >parties.txt
for n in 1 2; do
    mpcctl init -c /root/$n/mpcd.conf --party $n --address localhost:740$n
done >>parties.txt
fingerprint=$(mpcctl join -i parties.txt || true)
everywhere mpcctl join -i parties.txt --fingerprint $fingerprint
systemctl enable --now mpcd
for n in 1 2; do systemd-run mpcd -c /root/$n/mpcd.conf; done
until mpcctl status; do sleep 1; done

key=$(symphony client create .config/symphony -i parties.txt --fingerprint $fingerprint)
echo 'timeout = 60' | sed -i '1r /dev/stdin' .config/symphony/client.conf
everywhere mpcctl enrol admin --public-key $key --allow 'all, refresh on *'
symphony doctor
echo 000102030405060708090a0b0c0d0e0f | symphony key import known --type aes-128
symphony key refresh
systemctl reload mpcd
mpcctl backup --to $(mpcctl backup-key -o backup.key) -o saved

pid=$(systemctl show --value -p MainPID mpcd)
test $(stat -c %U /proc/$pid) = symphony
test $(stat -c %U%a /etc/symphony/store.key) = root600
grep 'core file size *0 *0' /proc/$pid/limits
systemd-analyze verify --man=no mpcd.service
systemd-analyze security --threshold=19 mpcd.service | tail -1

key=$(symphony client create /etc/symphony/vtpm/vm1 --token vm1 \\
    -i parties.txt --fingerprint $fingerprint)
echo 'timeout = 60' | sed -i '1r /dev/stdin' /etc/symphony/vtpm/vm1/client.conf
everywhere mpcctl enrol vm1 --public-key $key --allow 'all on vm1/*'
groupadd -f -r kvm
systemctl start symphony-vtpm@vm1
test $(stat -c %G%a /run/symphony-vtpm/vm1/tpm.sock) = kvm660
swtpm_ioctl --unix /run/symphony-vtpm/vm1/tpm.sock -i

# The watchdog leaves a sound daemon alone, and replaces a frozen one.
sleep 40
test $(systemctl show --value -p MainPID mpcd) = $pid
kill -STOP $pid
while test -d /proc/$pid; do sleep 1; done
until mpcctl status; do sleep 1; done
echo "tag: $(symphony mac --key known --alg cmac </dev/null)"
"""


def test_the_units_serve(tmp_path):
    files = tmp_path / "initramfs"
    (files / "bin").mkdir(parents=True)
    (files / "new").mkdir()
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", tmp_path)
    (package,) = tmp_path.glob("*.deb")
    (tmp_path / "job").write_text(JOB)
    (tmp_path / "job.service").write_text(UNIT)
    depends = run("dpkg-deb", "--field", package, "Depends").decode().split(",")
    packages = [name.split()[0] for name in depends] + ["dbus", "passwd", "swtpm", "swtpm-tools"]
    hooks = [
        f"upload {package} /root/symphony.deb",
        f"upload {tmp_path}/job /root/job",
        f"upload {tmp_path}/job.service /etc/systemd/system/job.service",
        'echo 127.0.0.1 localhost >"$1/etc/hosts"',
        'systemctl --root="$1" enable job.service',
        'systemctl --root="$1" mask getty.target',
    ]
    options = [f"--customize-hook={hook}" for hook in hooks] + [f"--include={','.join(packages)}"]
    run("mmdebstrap", "--variant=essential", *options, "bookworm", files / "root.tar")
    shutil.copy(shutil.which("busybox"), files / "bin")
    (files / "init").write_text(INIT)
    (files / "init").chmod(0o755)
    run("sh", "-c", f"find . | cpio --quiet -o -H newc >{tmp_path}/initrd", cwd=files)

    machine = ["qemu-system-x86_64", "-accel", "tcg", "-cpu", "max", "-m", "2048"]
    machine += ["-nographic", "-no-reboot", "-nic", "none"]
    machine += ["-kernel", KERNEL, "-initrd", tmp_path / "initrd"]
    machine += ["-append", "console=ttyS0 quiet panic=-1 systemd.show_status=no"]
    console = subprocess.run(
        machine, stdin=subprocess.DEVNULL, capture_output=True, timeout=900
    ).stdout
    print(console.decode(errors="replace"))
    assert b"tag: " + oracle.tag("cmac", bytes(range(16)), b"").hex().encode() in console
