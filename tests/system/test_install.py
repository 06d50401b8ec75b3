"""What `cmake --install` puts under a prefix."""

import os

import oracle
import pytest
from cluster import BUILD, run


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    run("cmake", "--install", BUILD, "--prefix", folder)
    return folder


@pytest.fixture
def env(prefix, cluster):
    return cluster.env | {
        "PATH": f"{prefix}/bin:{os.environ['PATH']}",
        "MANPATH": f"{prefix}/share/man",
    }


def test_no_installed_text_names_the_build(prefix):
    run("grep", "-rIl", BUILD, prefix, code=1)


def test_the_installed_provider_serves(cluster, env):
    value = bytes(range(16))
    reference = cluster("key", "ref", cluster.load(value)).decode().strip()
    command = ["symphony", "exec", "--", "openssl", "enc", "-aes-128-ecb", "-K", reference]
    assert run(*command, data=b"abc", env=env) == oracle.encrypt("ecb", value, b"", b"abc")


@pytest.mark.parametrize("unit", ["mpcd.service", "symphony-vtpm@.service"])
def test_a_unit_is_sound_and_hardened(prefix, env, unit):
    path = prefix / "lib/systemd/system" / unit
    assert run("sh", "-c", f"systemd-analyze verify {path} 2>&1", env=env) == b""

    # The threshold is the highest exposure that passes, in tenths.
    run("systemd-analyze", "security", "--offline=true", "--threshold=19", path)


@pytest.mark.parametrize(
    "page, words",
    [
        ("symphony", "--tag-bytes"),
        ("mpcctl", "--fingerprint"),
        ("mpcd", "--check"),
        ("symphony-vtpm", "--tpm2"),
    ],
)
def test_a_manual_page_formats_cleanly(env, page, words):
    assert run("sh", "-c", f"man --warnings {page} 2>&1 >/dev/null", env=env) == b""
    assert words in run("man", page, env=env).decode()


@pytest.mark.parametrize(
    "line, choices",
    [
        ("symphony ke", "key"),
        ("symphony key re", "ref refresh"),
        ("symphony encrypt --m", "--mode"),
        ("symphony seal --key fil", "files"),
        ("mpcctl audit ", "watch compare"),
        ("mpcctl join --f", "--fingerprint"),
    ],
)
def test_completion(prefix, cluster, env, line, choices):
    if "files" not in cluster.listing():
        cluster("key", "create", "files", "--type", "aes-128")
    words = line.split(" ")
    script = f"""source {prefix}/share/bash-completion/completions/{words[0]}
        COMP_WORDS=("$@") COMP_CWORD={len(words) - 1}
        _symphony {words[0]} '{words[-1]}' {words[-2]}; echo "${{COMPREPLY[*]}}" """
    assert run("bash", "-c", script, "-", *words, env=env).decode().strip() == choices
