"""symphony.cnf keeps the system's settings, whatever its sections are named."""

import re

import pytest
from test_provider import MODULES, RELEASES, VALUE, OpenSSL, import_keys

SYSTEM = """
openssl_conf = {init}
config_diagnostics = {diagnostics}
[{init}]
providers = {providers}
alg_section = {algorithms}
oid_section = objects
[{providers}]
default = on
base = on
[on]
activate = 1
[objects]
house = 1.2.3.4.99
[{algorithms}]
{setting}
"""
USUAL = {"init": "openssl_init", "providers": "provider_sect", "algorithms": "evp_properties"}
OTHER = {"init": "default_conf", "providers": "loaded", "algorithms": "rules"}


@pytest.fixture(scope="module")
def ref(cluster):
    return import_keys(cluster)["aes"]


@pytest.fixture(params=RELEASES)
def on_system(cluster, tmp_path, request):
    """Gives an OpenSSL whose symphony.cnf includes this text as the system's configuration."""

    def on_system(text):
        openssl, ours = OpenSSL(cluster, request.param), (MODULES / "symphony.cnf").read_text()
        (tmp_path / "system.cnf").write_text(text)
        ours = re.sub(r"(?m)^\.include .*", f".include {tmp_path}/system.cnf", ours)
        (tmp_path / "symphony.cnf").write_text(ours)
        openssl.preferring["OPENSSL_CONF"] = str(tmp_path / "symphony.cnf")
        return openssl

    return on_system


@pytest.mark.parametrize("names", [USUAL, USUAL | {"algorithms": "rules"}, OTHER])
def test_the_systems_settings_hold(on_system, ref, tmp_path, names):
    # This rules out the default provider's loader of files, and none of its ciphers.
    setting = "default_properties = ?provider=base, fips!=yes"
    openssl = on_system(SYSTEM.format(**names, setting=setting, diagnostics=1))
    openssl.assert_all_agree("enc -aes-256-ecb -K KEY", "aes", ref, b"text")
    (tmp_path / "key").write_bytes(openssl.stock("genpkey -algorithm ed25519"))
    openssl.stock("storeutl key", cwd=tmp_path)
    openssl.standard("storeutl key", cwd=tmp_path, code=1, says="Couldn't open file")
    assert b"Base Provider" in openssl.standard("list -providers")
    assert b"house" in openssl.standard("asn1parse -genstr OID:1.2.3.4.99")


def test_a_program_with_another_libcrypto_than_the_modules_prefers_the_provider(cluster, ref):
    openssl = OpenSSL(cluster, "4.0")
    openssl.preferring["SYMPHONY_MODULE"] = str(MODULES / "symphony.so")
    openssl.assert_all_agree("enc -aes-256-ecb -K KEY", "aes", ref, b"text")


def test_a_system_with_no_settings(on_system, ref):
    on_system("").assert_all_agree("enc -aes-256-ecb -K KEY", "aes", ref, b"text")


@pytest.mark.parametrize("names", [USUAL, OTHER])
@pytest.mark.parametrize(
    "setting",
    ["default_properties = fips=yes", "fips_mode = yes", "default_properties = provider=default"],
)
@pytest.mark.in_turns("on_system")
def test_settings_that_rule_the_provider_out_let_nothing_fall_back(on_system, ref, names, setting):
    for diagnostics, says in (1, "rule out Symphony's provider"), (0, None):
        openssl = on_system(SYSTEM.format(**names, setting=setting, diagnostics=diagnostics))
        for key in ref, VALUE.hex():
            assert openssl.standard(f"enc -aes-256-ecb -K {key}", code=1, says=says) == b""
