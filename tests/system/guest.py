"""A Linux guest under QEMU's software emulation, with tpm2-tools and a shell on its console."""

import json
import re
import shutil
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

from cluster import BUILD, eventually, run
from manual import command_lines
from tpms import Commands

# scripts/test unpacks it from Debian's package.
KERNEL = BUILD / "guest" / "vmlinuz"

INIT = """#!/bin/busybox sh
/bin/busybox --install -s /bin
mount -t devtmpfs dev /dev
stty -echo
export TPM2TOOLS_TCTI=device:/dev/tpmrm0
while echo && echo ready && read -r line; do (eval "$line") </dev/null; echo " code $?"; done
"""


def make_initramfs(folder):
    root = folder / "root"
    for name in ("bin", "dev"):
        (root / name).mkdir(parents=True)
    (root / "init").write_text(INIT)
    (root / "init").chmod(0o755)
    programs = [shutil.copy(shutil.which(name), root / "bin") for name in ("busybox", "tpm2")]
    loaded_later = "/usr/lib/x86_64-linux-gnu/libtss2-tcti-device.so.0"
    needed = re.findall(r"(/\S+) \(0x", run("ldd", programs[1], loaded_later).decode())
    for library in {loaded_later, *needed}:
        (root / Path(library).parent.relative_to("/")).mkdir(parents=True, exist_ok=True)
        shutil.copy(library, root / library[1:])
    (folder / "initramfs").write_bytes(run("sh", "-c", "find . | cpio -o -H newc", cwd=root))
    return folder / "initramfs"


def tpm_options(tpm):
    """As the manual has them."""
    line = next(line for line in command_lines("docs/vtpm.md") if line.startswith("qemu-system"))
    return line[line.index("-chardev") :].replace("$SOCKET", str(tpm.control)).split()


def connect(path):
    channel = socket.socket(socket.AF_UNIX)
    eventually(lambda: channel.connect_ex(str(path)) == 0)
    channel.settimeout(180)
    with channel:
        return channel.makefile("rw", errors="replace")


class Monitor:
    def __init__(self, folder):
        self.monitor = connect(folder / "monitor")
        self.ask("qmp_capabilities")

    def ask(self, command, **arguments):
        print(
            json.dumps({"execute": command, "arguments": arguments}), file=self.monitor, flush=True
        )
        while "return" not in (answer := json.loads(self.monitor.readline())):
            assert "error" not in answer, answer
        return answer["return"]

    def migrate(self, address):
        self.ask("migrate", uri=address)
        eventually(lambda: self.ask("query-migrate")["status"] in ("completed", "failed"), 120)
        assert self.ask("query-migrate")["status"] == "completed"


class Guest(Commands, Monitor):
    """Calling it runs a shell command. Single commands go past the kernel's resource manager."""

    def __init__(self, folder):
        Commands.__init__(self, self.transact)
        self.console = connect(folder / "console")
        Monitor.__init__(self, folder)

    def until_prompt(self):
        output = ""
        while (line := self.console.readline()) != "ready\n":
            assert line, f"the guest has stopped: {output}"
            output += line
        return output

    def __call__(self, line):
        print(line, file=self.console, flush=True)
        output, _, code = self.until_prompt().rpartition(" code ")
        assert int(code) == 0, output
        return output

    def pipe(self, data, command):
        line = f"echo {data.hex()} | xxd -r -p >in && {command} <in >out && xxd -p out"
        return bytes.fromhex(self(line))

    def transact(self, command):
        return self.pipe(command, "tpm2 send -T device:/dev/tpm0")


@contextmanager
def empty_machine(tpm, *options):
    """Starts the vTPM and a QEMU that runs nothing. Then kills QEMU, and awaits the vTPM."""
    words = "qemu-system-x86_64 -accel tcg -M q35 -m 32 -nodefaults -display none -S"
    words = [*words.split(), *tpm_options(tpm), *options]
    words += ["-qmp", f"unix:{tpm.folder}/monitor,server=on,wait=off"]
    with tpm.running(for_qemu=True), subprocess.Popen(words) as qemu:
        try:
            yield Monitor(tpm.folder)
            assert tpm.process.poll() is None
        finally:
            qemu.kill()
        assert tpm.process.wait(30) == 0


@contextmanager
def machine(tpm, initramfs, incoming=None):
    """Starts the vTPM and QEMU, and waits for the shell unless a migration is to bring one."""
    words = "qemu-system-x86_64 -accel tcg -M q35 -m 256 -nodefaults -display none -no-reboot"
    words = [*words.split(), "-kernel", KERNEL, "-initrd", initramfs]
    words += ["-append", "console=ttyS0 loglevel=1 panic=-1"]
    words += ["-serial", f"unix:{tpm.folder}/console,server=on"]
    words += ["-qmp", f"unix:{tpm.folder}/monitor,server=on,wait=off"]
    words += [*tpm_options(tpm), *(["-incoming", incoming] if incoming else [])]
    with tpm.running(for_qemu=True), subprocess.Popen(words) as qemu:
        try:
            guest = Guest(tpm.folder)
            if not incoming:
                guest.until_prompt()
            yield guest
        finally:
            qemu.terminate()
