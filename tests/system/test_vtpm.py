"""What a guest sees of the vTPM. Stock swtpm is the second opinion, beside OpenSSL."""

import hashlib
import os

import oracle
import pytest
from cluster import run
from inputs import flip
from library import SANITIZED
from tpms import (
    DECRYPT,
    FIXED,
    HASHES,
    MODES,
    OWNER,
    RESTRICTED,
    SEALED_TEMPLATE,
    SIGN,
    beside_stock,
    cipher_template,
    hmac_template,
    outcome,
    public_area,
    sized,
    u16,
)

KEY, TEXT, ZEROS = os.urandom(32), b"thirty-two bytes of plain text..", bytes(16)
GIVEN = "fixedtpm|fixedparent|userwithauth|noda"


def expected(key=KEY, mode="cfb"):
    return oracle.encrypt(mode, key, b"" if mode == "ecb" else ZEROS, TEXT, pad=False)


@pytest.fixture(scope="module")
def both(cluster, tmp_path_factory):
    with beside_stock(cluster, tmp_path_factory.mktemp("tpms")) as (ours, stock):
        for tpm in (ours, stock):
            tpm.make_parent()
            tpm.write(key=KEY, text=TEXT)
        yield ours, stock


@pytest.fixture
def tpm(both):
    yield both[0]
    both[0].flush_all()


@pytest.fixture
def stock(both):
    yield both[1]
    both[1].flush_all()


@pytest.mark.parametrize("length", [16, 32])
def test_an_imported_key_encrypts_as_openssl_does(tpm, length):
    tpm.write(value=KEY[:length])
    tpm.make("aes", "-G aes -i value", how="import")
    for mode in MODES:
        assert tpm.encrypt("aes", TEXT, mode) == expected(KEY[:length], mode)
        assert tpm.encrypt("aes", expected(KEY[:length], mode), mode, "-d") == TEXT


def test_a_key_that_is_given_at_creation_or_loaded_from_outside(tpm):
    tpm("loadexternal -C n -G aes -r key -c external")
    assert tpm.encrypt("external", TEXT) == expected()
    for attributes in (FIXED, 0):
        key = tpm.create(cipher_template(256), KEY, attributes)
        assert tpm.cipher(tpm.swap(key), "cfb", ZEROS, TEXT)[0] == expected()


def test_a_generated_key_is_the_same_when_loaded_again_and_when_persistent(tpm):
    tpm.make("aes", "-G aes256")
    sealed = tpm.encrypt("aes", TEXT)
    tpm.load("aes")
    tpm("evictcontrol -c aes 0x81000010")
    assert sealed != TEXT and tpm.encrypt("0x81000010", sealed, options="-d") == TEXT
    tpm("evictcontrol -c 0x81000010")
    tpm.make("aes", "-G aes256")
    assert tpm.encrypt("aes", TEXT) != sealed


def test_a_generated_hmac_key_is_the_same_in_every_command(tpm):
    key = tpm.create(hmac_template())
    tag, signature = tpm.mac(key, "sha256", TEXT), tpm.sign(key, TEXT)
    assert tpm.complete(tpm.start(key, "sha256"), TEXT) == tag == signature[4:]
    assert tpm.verify(key, TEXT, signature) == b"\x80\x22"
    assert tpm.mac(tpm.create(hmac_template("sha256"), TEXT), "sha256", TEXT) != tag


def test_primary_and_derived_keys_can_be_made_again(tpm):
    def derived(label):
        parent = tpm.create(("keyedhash", RESTRICTED | DECRYPT, u16("xor", "sha256", 0x22)))
        template = public_area(cipher_template(), FIXED)[2:] + sized(b"")
        creation = sized(sized(b"") + sized(sized(label) + sized(b"")))
        return tpm.call("CreateLoaded", creation + sized(template), parent, gives_handle=True)

    def fingerprint(key):
        output = tpm.cipher(key, "ecb", b"", ZEROS)
        tpm.flush_all()
        return output

    makers = [lambda: tpm.create(cipher_template()), lambda: derived(b"a"), lambda: derived(b"b")]
    first, second = ([fingerprint(make()) for make in makers] for _ in range(2))
    assert first == second and len(set(first)) == 3


@pytest.mark.parametrize("mode", MODES)
def test_both_cipher_commands_give_stocks_output_next_iv_and_errors(tpm, stock, rng, mode):
    keys = [(each, each.load_external(cipher_template(), KEY[:16])) for each in (tpm, stock)]
    iv = b"" if mode == "ecb" else rng.randbytes(13) + b"\xff\xff\xfe"
    for length in (0, 1, 16, 47, 1024):
        for decrypt in (False, True):
            how = mode, iv, rng.randbytes(length), decrypt, rng.random() < 0.5
            ours, theirs = (outcome(each.cipher, key, *how) for each, key in keys)
            assert ours == theirs and (isinstance(ours, tuple) or mode in ("ecb", "cbc"))


def test_the_rules_of_a_key_hold_as_in_stock(tpm, stock):
    def attempts(each):
        cipher = each.load_external(cipher_template(256, "cbc", uses=SIGN), KEY)
        mac = each.load_external(hmac_template(), KEY)
        signature = each.sign(mac, TEXT)
        return [
            signature,
            outcome(each.cipher, cipher, "null", ZEROS, TEXT),
            outcome(each.cipher, cipher, "cfb", ZEROS, TEXT),
            outcome(each.cipher, cipher, "cbc", ZEROS, TEXT, decrypt=True),
            outcome(each.cipher, cipher, "cbc", ZEROS[:8], TEXT),
            outcome(each.cipher, mac, "cbc", ZEROS, TEXT),
            outcome(each.mac, cipher, "cmac", TEXT),
            outcome(each.mac, mac, "null", TEXT),
            outcome(each.mac, mac, "sha1", TEXT),
            outcome(each.start, mac, "cmac"),
            outcome(each.update, mac, TEXT),
            outcome(each.unseal, mac),
            outcome(each.unseal, cipher),
            outcome(each.sign, cipher, TEXT),
            outcome(each.verify, mac, TEXT, signature),
            outcome(each.verify, mac, TEXT, flip(signature)),
            outcome(each.verify, mac, flip(TEXT), signature),
            outcome(
                each.verify, mac, TEXT, u16("hmac", "sha1") + oracle.tag("hmac-sha1", KEY, TEXT)
            ),
            outcome(each.verify, mac, TEXT, u16(0x14, "sha256") + sized(TEXT)),
            outcome(each.verify, mac, TEXT, u16("null")),
            outcome(each.verify, cipher, TEXT, signature),
        ]

    assert attempts(tpm) == attempts(stock)


@pytest.mark.parametrize("name", HASHES)
def test_hmac_of_short_and_long_input(tpm, rng, name):
    tpm(f"evictcontrol -c {tpm.create(hmac_template(name), KEY):#x} 0x81000011")
    for data in (b"", TEXT, rng.randbytes(1100)):
        tpm.write(data=data)
        assert tpm(f"hmac -c 0x81000011 -g {name} data") == oracle.tag(f"hmac-{name}", KEY, data)
    tpm("evictcontrol -c 0x81000011")


@pytest.mark.parametrize("length", [0, 1, 64])
def test_hmac_keys_of_extreme_lengths(tpm, rng, length):
    value = rng.randbytes(length)
    key = tpm.load_external(hmac_template(), value)
    tag = oracle.tag("hmac-sha256", value, TEXT)
    assert tpm.mac(key, "sha256", TEXT) == tpm.complete(tpm.start(key, "sha256"), TEXT) == tag


@pytest.mark.parametrize("name", ["cmac", "sha512"])
def test_sequences_outlast_swapping_and_their_key(tpm, rng, name):
    """The HMAC has the longest key, seed and saved state that there are."""
    value = rng.randbytes(32 if name == "cmac" else 128)
    template = cipher_template(256) if name == "cmac" else hmac_template(name)
    body = sized(sized(b"") + sized(value)) + public_area(template, FIXED, "sha512")
    key = tpm.call("CreateLoaded", body, OWNER, gives_handle=True)
    pieces = [rng.randbytes(length) for length in (0, 5, 251, 130, 7)]
    tag = oracle.tag(name if name == "cmac" else f"hmac-{name}", value, b"".join(pieces))
    assert tpm.mac(key, name, b"".join(pieces)) == tag

    sequence = tpm.start(key, name)
    tpm.flush(key)
    for piece in pieces[:-1]:
        tpm.update(sequence, piece)
        sequence = tpm.swap(sequence)
    assert tpm.complete(sequence, pieces[-1]) == tag and not tpm.loaded()


def test_keyed_hashes_sign_verify_and_attest(tpm):
    tpm.make("mac", "-G hmac -i key", how="import")
    tpm("sign -c mac -g sha256 -s hmac -o signature text")
    assert tpm.read("signature")[4:] == oracle.tag(
        "hmac-sha256", KEY, oracle.tag("sha256", None, TEXT)
    )
    tpm("verifysignature -c mac -g sha256 -m text -s signature")
    tpm("verifysignature -c mac -g sha256 -m key -s signature", code=None, says="0x2DB")

    tpm("gettime -c mac -g sha256 -s hmac -o signature --attestation attested")
    digest = oracle.tag("sha256", None, tpm.read("attested"))
    assert tpm.read("signature")[4:] == oracle.tag("hmac-sha256", KEY, digest)


@pytest.mark.parametrize("length", [1, 128])
def test_sealing_to_pcrs(tpm, rng, length):
    tpm.write(secret=rng.randbytes(length))
    tpm("createpolicy --policy-pcr -l sha256:16 -L measured")
    tpm.make("sealed", "-L measured -i secret")
    assert tpm("unseal -c sealed -p pcr:sha256:16") == tpm.read("secret")
    tpm(f"pcrextend 16:sha256={TEXT.hex()}")
    tpm("unseal -c sealed -p pcr:sha256:16", code=None, says="0x99D")


def test_passwords_are_checked_and_can_be_changed(tpm):
    tpm.make("sealed", f"-i text -p old -a {GIVEN}")
    tpm("changeauth -c sealed -C parent -p old -r sealed.priv new")
    tpm.load("sealed")
    tpm("unseal -c sealed -p old", code=None, says="0x9A2")
    assert tpm("unseal -c sealed -p new") == TEXT


@pytest.mark.parametrize("salt", ["", "-c parent"], ids=["hmac", "salted and encrypted"])
def test_sessions(tpm, salt):
    tpm.make("aes", "-G aes -i key -p word", how="import")
    tpm.make("mac", "-G hmac -i key -p word", how="import")
    tpm(f"startauthsession --hmac-session -S session {salt}")
    assert not salt or b"decrypt|encrypt" in tpm("sessionconfig session")
    assert tpm.encrypt("aes", TEXT, options="-p session:session+word") == expected()
    assert tpm("hmac -c mac -p session:session+word text") == oracle.tag("hmac-sha256", KEY, TEXT)
    tpm.make("sealed", "-i text -p word -P session:session")
    assert tpm("unseal -c sealed -p session:session+word") == TEXT
    tpm("flushcontext session")


@pytest.mark.parametrize("outward", [True, False], ids=["to stock", "from stock"])
def test_duplication(tpm, stock, outward):
    source, target = (tpm, stock) if outward else (stock, tpm)
    movable = source.allow_duplication()
    source.make("aes", f"-G aes128 {movable}|sign|decrypt|sensitivedataorigin")
    source.make("sealed", f"-i text {movable}")
    for name in ("aes", "sealed"):
        source.duplicate(name, target)
    assert source.encrypt("aes", TEXT) == target.encrypt("aes", TEXT)
    assert source("unseal -c sealed") == target("unseal -c sealed") == TEXT


def test_a_parent_moves_with_its_children(tpm, stock):
    movable = tpm.allow_duplication()
    tpm.make("branch", f"-G ecc:null:aes128cfb {movable}|restricted|decrypt|sensitivedataorigin")
    tpm.make("imported", "-G aes -i key", "branch", how="import")
    tpm.make("sealed", "-i text -a userwithauth|noda", "branch")
    tpm("changeauth -c sealed -C branch -r sealed.priv word")
    key = "-G aes128 -a userwithauth|noda|sign|decrypt|sensitivedataorigin"
    tpm(f"create -C branch {key} -u born.pub -r born.priv -c born")

    tpm.duplicate("branch", stock)
    for name in ("imported", "sealed", "born"):
        tpm.give(stock, f"{name}.pub", f"{name}.priv")
        stock.load(name, "branch")
    assert tpm.encrypt("imported", TEXT) == stock.encrypt("imported", TEXT) == expected()
    assert tpm("unseal -c sealed") == stock("unseal -c sealed -p word") == TEXT
    assert tpm.encrypt("born", TEXT) == stock.encrypt("born", TEXT)


def test_a_fixed_key_is_not_duplicated(tpm, stock):
    movable = tpm.allow_duplication()
    tpm.make("aes", f"-G aes128 {movable}|{GIVEN}|sign|decrypt|sensitivedataorigin")
    tpm.duplicate("aes", stock, code=None, says="0x182")


@pytest.mark.parametrize("cipher", ["tdes", "camellia"])
def test_ciphers_that_the_cluster_lacks_are_refused(tpm, stock, cipher):
    template, value = (
        cipher_template(128, "cfb", cipher),
        bytes.fromhex("0123456789abcdeffedcba9876543210"),
    )
    assert stock.load_external(template, value) == stock.create(template) - 1
    symmetric_in_second_parameter = 0x2D6
    assert outcome(tpm.create, template) == symmetric_in_second_parameter
    assert outcome(tpm.load_external, template, value) == symmetric_in_second_parameter


@pytest.mark.skipif(SANITIZED, reason="it would dump the sanitizer's terabytes")
def test_a_fixed_objects_public_area_is_no_hash_of_its_secret(tpm, stock):
    """The seed is in a core dump, and a weak secret could be guessed with it."""

    def gives_it_away(each):
        item = each.create(SEALED_TEMPLATE, b"1234")
        each(f"readpublic -c {item:#x} -o public", flush=False)
        core, unique = each.core(), each.read("public")[-32:]
        seeds = (core[at + 2 : at + 34] for at in range(len(core)) if core[at] == 32)
        return any(hashlib.sha256(seed + b"1234").digest() == unique for seed in seeds)

    assert gives_it_away(stock) and not gives_it_away(tpm)


@pytest.mark.parametrize("kind, scheme", [("rsa2048", "rsassa"), ("ecc256", "ecdsa")])
def test_rsa_and_ecc_sign_and_quote(tpm, kind, scheme):
    tpm.make("signer", f"-G {kind}:{scheme}-sha256:null -a {GIVEN}|sign|sensitivedataorigin")
    tpm("readpublic -c signer -f pem -o signer.pem")
    tpm(f"sign -c signer -g sha256 -s {scheme} -f plain -o signature text")
    verify = "openssl dgst -sha256 -verify signer.pem -signature signature text"
    assert run(*verify.split(), cwd=tpm.folder) == b"Verified OK\n"
    tpm("quote -c signer -l sha256:0,1 -q 1234 -m quoted -s signature -o pcrs")
    tpm("checkquote -u signer.pem -q 1234 -m quoted -s signature -f pcrs")
    tpm("verifysignature -c signer -g sha256 -m quoted -s signature")


def test_rsa_decryption_hashes_nv_and_capabilities_are_as_in_stock(tpm, stock):
    def results(each):
        each.make("rsa", "-G rsa2048")
        each("rsaencrypt -c rsa -o encrypted text")
        each("nvdefine 0x1500001 -s 32")
        each("nvwrite 0x1500001 -i text")
        each.write(long=TEXT * 100)
        lines = ["rsadecrypt -c rsa encrypted", "nvread 0x1500001 -s 32", "hash -g sha256 long"]
        lines += [
            "pcrevent long",
            "getcap commands",
            "getcap algorithms",
            "getcap properties-fixed",
        ]
        return [each(line) for line in lines]

    ours = results(tpm)
    assert ours == results(stock) and ours[:3] == [
        TEXT,
        TEXT,
        oracle.tag("sha256", None, TEXT * 100),
    ]
