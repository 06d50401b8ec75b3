"""What the host sees of the vTPM: its start, its state, its memory, and a cluster that fails."""

import os
import re
import shutil
import signal
from pathlib import Path

import oracle
import pytest
from cluster import BUILD, eventually, run
from library import Client, Failure, S
from manual import command_lines
from sampling import EVERYTHING
from tpms import (
    RC_DISABLED,
    RC_FAILURE,
    RC_NV_UNAVAILABLE,
    RIGHTS,
    SEALED_TEMPLATE,
    TRANSIENT,
    VTPM,
    Tpm,
    cipher_template,
    edit_policies,
    enrol,
    files_in,
    hmac_template,
    outcome,
    sized,
    tweak_of,
    u16,
    u32,
)

KEY, SECRET, TEXT = os.urandom(32), os.urandom(48), b"thirty-two bytes of plain text.."
MUTANTS = sorted((BUILD / "tests" / "vtpm").glob("*/libtpms.so.0"))


@pytest.fixture(scope="module")
def config(cluster, tmp_path_factory):
    path = tmp_path_factory.mktemp("credential") / "client.conf"
    enrol(cluster, path)
    return path


@pytest.fixture
def tpm(tmp_path, config):
    return Tpm(tmp_path, config)


def seal_persistently(tpm):
    tpm.make_parent()
    tpm.write(secret=SECRET)
    tpm.make("sealed", "-i secret -a fixedtpm|fixedparent|userwithauth|noda")
    tpm("evictcontrol -c sealed 0x81000001")


# ---- Starting ----


@pytest.mark.parametrize(
    "options, says",
    [
        ("--key file=other", "--key would replace"),
        ("--k=file=other", "--key would replace"),
        ("--migration-key file=short", "mode=aes-256-cbc"),
        ("--seccomp action=none", "seccomp filter stays on"),
        ("--tpmstate backend-uri=file://state", "must be in a folder"),
        ("--tpmstate mode=0600,dir=/no/such/folder", "/no/such/folder: No such file"),
        ("--colour", "--colour is unknown"),
        ("stray", "'stray' is no option"),
    ],
)
def test_a_bad_command_line_changes_nothing(tpm, options, says):
    tpm.refuses(says, *options.split(), code=2)
    assert not files_in(tpm.state)


def test_only_a_tpm_2_on_a_socket_is_offered(tpm):
    run(VTPM, "socket", "--tpmstate", f"dir={tpm.state}", code=2, says="give --tpm2")
    run(VTPM, "cuse", "--tpm2", code=2, says="must be 'socket'")
    assert b"--tpmstate" in run(VTPM, "socket", "--help")


def test_a_credential_in_the_state_folder_is_refused(tpm, config):
    shutil.copytree(config.parent, tpm.state, dirs_exist_ok=True)
    Tpm(tpm.folder, tpm.state / config.name).refuses("inside the state folder", code=2)


def with_library(tpm, library):
    prefix = tpm.folder / "a prefix"
    for folder in ("bin", "lib/symphony"):
        (prefix / folder).mkdir(parents=True)
    tpm.program = shutil.copy(VTPM, prefix / "bin")
    shutil.copy(library, prefix / "lib/symphony/libtpms.so.0")
    return tpm


def test_it_runs_under_seccomp_from_any_prefix(tpm):
    with with_library(tpm, BUILD / "lib/symphony/libtpms.so.0").running():
        process = Path(f"/proc/{tpm.process.pid}")
        filters = [
            int(re.search(r"Seccomp_filters:\s*(\d+)", (path / "status").read_text())[1])
            for path in (process, Path("/proc/self"))
        ]
        assert filters[0] == filters[1] + 1
        assert "/a prefix/lib/symphony/libtpms.so.0" in (process / "maps").read_text()
        assert tpm.unseal(tpm.create(SEALED_TEMPLATE, SECRET)) == SECRET


@pytest.mark.parametrize("library", MUTANTS, ids=lambda library: library.parent.name)
def test_the_self_test_refuses_other_internals(tpm, library):
    with_library(tpm, library).refuses("build Symphony with libtpms 0.9", code=2)
    assert list(files_in(tpm.state)) == ["symphony.mark.draft"]


def test_the_stock_library_gets_no_key(tpm):
    stock = re.search(r"\slibtpms.so.0 => (\S+)", run("ldd", shutil.which("swtpm")).decode())[1]
    with_library(tpm, stock).refuses("Unable to read key")


def test_the_manuals_recipe_makes_an_endorsement_key_and_starts_a_daemon(tpm):
    lines = [line for line in command_lines("docs/vtpm.md") if "symphony-vtpm" in line]
    env = {**tpm.env, "PATH": f"{VTPM.parent}:{os.environ['PATH']}"}
    run("sh", "-ec", "\n".join(lines), env={**env, "STATE": tpm.state, "SOCKET": tpm.control})
    try:
        tpm.ioctl("-i")
    finally:
        tpm.ioctl("-s")
    eventually(lambda: not tpm.control.exists())
    with tpm.running():
        assert b"0x81010001" in tpm("getcap handles-persistent")


# ---- State ----


def test_each_refuses_the_state_of_the_other(tpm):
    ours, stock = Tpm(tpm.folder / "ours", tpm.env["SYMPHONY_CONFIG"]), Tpm(tpm.folder / "stock")
    for each in (ours, stock):
        with each.running():
            seal_persistently(each)
    before = files_in(ours.state), files_in(stock.state)
    Tpm(ours.folder).refuses("Could not initialize libtpms")
    Tpm(stock.folder, tpm.env["SYMPHONY_CONFIG"]).refuses("as stock swtpm leaves it", code=2)
    assert (files_in(ours.state), files_in(stock.state)) == before

    shutil.copy(ours.state / "symphony.mark", stock.state)
    Tpm(stock.folder, tpm.env["SYMPHONY_CONFIG"]).refuses("Could not initialize libtpms")
    for each in (ours, stock):
        with each.running():
            assert each("unseal -c 0x81000001") == SECRET


@pytest.mark.parametrize("key", ["", "--migration-key"], ids=["our key", "the caller's key"])
def test_each_refuses_a_migration_from_the_other(tmp_path, config, key):
    (tmp_path / "key").write_text(KEY.hex())
    options = [key, f"file={tmp_path}/key,mode=aes-256-cbc"] if key else []
    configs = {"ours": config, "stock": None}
    for name in configs:
        with Tpm(tmp_path / name, configs[name]).running(*options) as source:
            source.ioctl("--save", "permanent", tmp_path / f"{name}.blob")
    assert b"SYMVTPM" not in (tmp_path / "ours.blob").read_bytes()

    for name in configs:
        with Tpm(tmp_path / f"to-{name}", configs[name]).running(*options, powered=False) as target:
            for origin in configs:
                blob = tmp_path / f"{origin}.blob"
                target.ioctl("--load", "permanent", blob, code=0 if origin == name else None)
            assert name == "stock" or "not made by symphony-vtpm" in target.log()


def test_the_mark_is_as_documented_and_damage_is_named(tpm):
    with tpm.running():
        path = tpm.state / "symphony.mark"
        mark = path.read_bytes()
    assert re.fullmatch(b"SYMVTPM\2.{16}\0\0\0\x15vtpm-[0-9a-f]{16}", mark, re.DOTALL)
    state = files_in(tpm.state)["tpm2-00.permall"]
    for changed, says in [
        (b"", "not made by symphony-vtpm"),
        (mark[:7] + b"\3" + mark[8:], "version 3"),
        (mark[:7] + b"\0" + mark[8:], "damaged"),
        (mark[:-1], "damaged"),
        (mark + b"\n", "too long"),
        (mark[:8] + bytes(16) + mark[24:], "is not in the token vm1"),
        (mark[:-1] + b"x", "is not in the token vm1"),
    ]:
        path.write_bytes(changed)
        tpm.refuses(says, code=2)
        assert files_in(tpm.state) == {"symphony.mark": changed, "tpm2-00.permall": state}


# ---- Credentials ----


def test_a_copy_is_useless_to_other_and_revoked_credentials(own_cluster, tmp_path):
    first, other, second = (tmp_path / f"{name}.conf" for name in ("first", "other", "second"))
    grant = enrol(own_cluster, first)
    enrol(own_cluster, other, "vm2")
    with Tpm(tmp_path, first).running() as tpm:
        seal_persistently(tpm)
        sequence = tpm.start(tpm.load_external(cipher_template(256), KEY), "cmac")
        tpm.update(sequence, TEXT)
        tpm.ioctl("-v")

        # One operator's word is enough, and it holds for a vTPM that is running too.
        edit_policies(own_cluster, lambda policy: policy.replace(grant, ""), parties=[1])
        assert outcome(tpm.unseal, 0x81000001) == RC_DISABLED
    Tpm(tmp_path, first).refuses("party 1", code=3)

    Tpm(tmp_path, other).refuses("is not in the token vm2", code=2)
    other.write_text(other.read_text().replace("vm2", "vm1"))
    Tpm(tmp_path, other).refuses("refuses", code=3)

    enrol(own_cluster, second)
    with Tpm(tmp_path, second).running(powered=False) as tpm:
        tpm.ioctl("-i")
        assert outcome(tpm.complete, sequence, TEXT) == RC_FAILURE
        assert tpm.unseal(0x81000001) == SECRET


def test_without_export_no_key_is_duplicated(cluster, tmp_path):
    enrol(cluster, tmp_path / "client.conf", "vm3", RIGHTS.replace(", export", ""))
    with Tpm(tmp_path, tmp_path / "client.conf").running() as tpm:
        tpm.make_parent()
        tpm.make("aes", f"-G aes128 {tpm.allow_duplication()}|sign|decrypt|sensitivedataorigin")
        tpm.duplicate("aes", tpm, code=None, says="0x120")
        assert "needs the right to export" in tpm.log()
        assert tpm.encrypt("aes", tpm.encrypt("aes", TEXT), options="-d") == TEXT

        # A key that may not leave its parent is refused as such, and the cluster is not asked.
        movable = tpm.allow_duplication() + "|sensitivedataorigin|decrypt"
        tpm.make("branch", f"-G ecc:null:aes128cfb {movable}|restricted")
        tpm.make("leaf", f"-G aes128 {movable}|sign|fixedparent", "branch")
        tpm.duplicate("leaf", tpm, code=None, says="0x182")


def test_a_root_key_that_somebody_knows_is_refused(cluster, tmp_path):
    grant = enrol(cluster, tmp_path / "client.conf", "vm4", "all")
    tpm = Tpm(tmp_path, tmp_path / "client.conf")
    name = "vtpm-" + re.search("public_key = (.{16})", grant)[1]
    cluster("key", "import", name, "--type", "aes-256", "--raw", data=KEY, env=tpm.env)
    tpm.refuses("was not made as a vTPM's root key", code=2)


# ---- Memory ----


def traces(secret, haystack):
    """Any 12 bytes of it count, since free() overwrites the start of a buffer."""
    return any(secret[at : at + 12] in haystack for at in range(0, len(secret) - 11, 4))


def test_no_dump_or_state_has_a_secret_after_use(tpm):
    def import_and_persist(each):
        each.make("aes", "-G aes -i key", how="import")
        each("evictcontrol -c aes 0x81000002")

    def make_under_movable_parent(each):
        movable = each.allow_duplication()
        each.make(
            "branch", f"-G ecc:null:aes128cfb {movable}|restricted|decrypt|sensitivedataorigin"
        )
        each(f"create -C branch -i secret {movable} -u child.pub -r child.priv", flush=False)

    def duplicate(each):
        each.flush_all()
        each.load("child", "branch")
        each.duplicate("child", each)

    def check_signature_with_sealed_data(each):
        signed = sized(b"") * 3 + u32(0) + u16("hmac", "sha256") + TEXT
        wrong_signature = 0x5DB
        body = u32(0x81000001, each.start_session()) + signed
        assert outcome(each.call, "PolicySigned", body) == wrong_signature

    uses = [
        import_and_persist,
        seal_persistently,
        make_under_movable_parent,
        duplicate,
        check_signature_with_sealed_data,
        lambda each: each.cipher(0x81000002, "ecb", b"", TEXT),
        lambda each: each.unseal(0x81000001),
        lambda each: each.load_external(hmac_template(), KEY),
        lambda each: each.update(each.start(each.loaded()[0], "sha256"), TEXT),
        lambda each: each.create(SEALED_TEMPLATE, SECRET),
    ]
    for each, leaks in ((tpm, False), (Tpm(tpm.folder / "stock"), True)):
        with each.running():
            each.make_parent()
            each.write(key=KEY)
            for number, use in enumerate(uses):
                use(each)
                if not leaks or use is uses[-1]:
                    core = each.core()
                    assert traces(KEY, core) == traces(SECRET, core) == leaks, number
            each.ioctl("-v")
            state = b"".join(files_in(each.state).values())
        assert traces(KEY, state) == traces(SECRET, state) == leaks


def keys_in(core, block):
    """The 16 bytes in a dump that encrypt zeros to `block`. By default only after a length."""
    pattern = b"(?=(.{16}))" if EVERYTHING else b"\x10\0(?=(.{16}))"
    candidates = {match[1] for match in re.finditer(pattern, core, re.DOTALL)}
    return [key for key in candidates if oracle.encrypt("ecb", key, b"", bytes(16), False) == block]


def test_a_generated_key_is_not_in_the_process_and_no_call_reveals_it(tpm, config):
    with Tpm(tpm.folder / "stock").running() as stock:
        block = stock.cipher(stock.create(cipher_template()), "ecb", b"", bytes(16))[0]
        assert keys_in(stock.core(), block)
    with tpm.running():
        block = tpm.cipher(tpm.create(cipher_template()), "ecb", b"", bytes(16))[0]
        core = tpm.core()
    assert not keys_in(core, block)

    # A thief has the dump and the credential: the sensitive area, and the right to export.
    area = re.search(b"\x25\0.\0\0{64}\x20\0(.{32})\0{32}\x10\0(.{16})", core, re.DOTALL)
    tpm.config = config
    with Client(tpm) as client:
        root = client.open(files_in(tpm.state)["symphony.mark"][28:].decode())
        how = {"type": S.KEY_AES_128, "tweak": tweak_of(area[1])}
        key = client.open_wrapped(root, area[2], wrap_class=S.WRAPPED_FIXED_KEY, **how)
        assert client.one(key, "ecb", S.ENCRYPT, bytes(16), flags=S.NO_PADDING) == block
        with pytest.raises(Failure, match="never unwrapped"):
            client.tweaked_wrap(root, S.UNWRAP, area[2], wrap_class=S.WRAPPED_FIXED_KEY, **how)
        with pytest.raises(Failure, match="extractable"):
            client.export(root)
        for other in (S.WRAPPED_EXPORTABLE_KEY, S.WRAPPED_DATA):
            value = client.tweaked_wrap(root, S.UNWRAP, area[2], wrap_class=other, **how)
            assert not keys_in(b"\x10\0" + value, block)


# ---- Outages ----


def test_without_the_cluster_its_commands_fail_and_then_resume(own_cluster, tmp_path):
    enrol(own_cluster, tmp_path / "client.conf")
    with Tpm(tmp_path, tmp_path / "client.conf").running() as tpm:
        seal_persistently(tpm)
        tpm.write(key=KEY)
        for name, handle in (("aes", 0x81000002), ("hmac", 0x81000003)):
            tpm.make(name, f"-G {name} -i key", how="import")
            tpm(f"evictcontrol -c {name} {handle:#x}")
        tag = oracle.tag("hmac-sha256", KEY, TEXT)
        sequence = tpm.start(0x81000003, "sha256")
        tpm.update(sequence, TEXT * 3)
        commands = [
            (SECRET, tpm.unseal, 0x81000001),
            (
                (oracle.encrypt("ecb", KEY, b"", TEXT, False), b""),
                tpm.cipher,
                0x81000002,
                "ecb",
                b"",
                TEXT,
            ),
            (tag, tpm.mac, 0x81000003, "sha256", TEXT),
            (b"\0\5\0\x0b" + tag, tpm.sign, 0x81000003, TEXT),
            (b"\x80\x22", tpm.verify, 0x81000003, TEXT, b"\0\5\0\x0b" + tag),
            (None, tpm.update, sequence, TEXT),
            (oracle.tag("hmac-sha256", KEY, TEXT * 5), tpm.complete, sequence, TEXT),
            (TRANSIENT, tpm.load_external, hmac_template(), KEY),
            (TRANSIENT + 1, tpm.create, SEALED_TEMPLATE, SECRET),
        ]

        own_cluster.down()
        for _, *command in commands:
            assert outcome(*command) == RC_NV_UNAVAILABLE
        assert tpm.log().count("is unreachable") == len(commands)
        assert tpm.loaded() == [sequence] and not traces(KEY, tpm.core())
        Tpm(tmp_path / "second", tmp_path / "client.conf").refuses("is unreachable", code=4)

        tpm.flush(tpm.create(cipher_template()))
        for line in ("nvdefine 0x1500001 -s 32", "nvwrite 0x1500001 -i key", "pcrevent 16 key"):
            tpm(line, flush=False)
        assert tpm("nvread 0x1500001 -s 32", flush=False) == KEY
        assert b"LOCKOUT_COUNTER: 0x0" in tpm("getcap properties-variable", flush=False)

        own_cluster.up()
        for result, *command in commands:
            assert outcome(*command) == result


def test_a_frozen_daemon_costs_one_timeout(own_cluster, tmp_path):
    config = tmp_path / "client.conf"
    enrol(own_cluster, config)
    config.write_text(config.read_text().replace("[client]", "[client]\ntimeout = 2"))
    with Tpm(tmp_path, config).running() as tpm:
        item = tpm.create(SEALED_TEMPLATE, SECRET)
        own_cluster.signal(2, signal.SIGSTOP)
        try:
            assert outcome(tpm.unseal, item) == RC_NV_UNAVAILABLE
        finally:
            own_cluster.signal(2, signal.SIGCONT)
        assert tpm.log().count("symphony-vtpm: party 2") == 1
        own_cluster.await_service()
        assert tpm.unseal(item) == SECRET
