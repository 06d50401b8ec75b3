"""In whatever order EVP's calls come, the provider gives OpenSSL's own result, or an error."""

import json
import sys
from itertools import product
from pathlib import Path

import oracle
import pytest
from cluster import BUILD, run
from sampling import EVERYTHING
from test_provider import RELEASES, VALUE, OpenSSL, import_keys

GCM_CALLS = (
    "init, init key, init iv, init key iv2, init encrypt, init decrypt, init ordinary, ivlen 12, "
    "ivlen 16, get_iv original, get_iv updated, fixed, iv_gen, iv_inv, tls_aad, aad, data, final, "
    "get_tag 16, set_tag 16, set_tag 12, dup"
)
GCM_STARTS = ["", "init key", "init key iv", "init key iv decrypt", "init ordinary iv", "fixed"]
GCM_END = "data, get_iv original, final, get_tag 16"

# What programs do. None of it may be refused.
GCM_WITH_CHOSEN_IV = [
    "init key, data, get_iv original, final, get_tag 16",
    "init key, ivlen 12, aad, aad, get_iv updated, data, final, get_tag 12",
    "init key, aad, dup, get_iv original, final, get_tag 16",
    "init key, final, get_iv original, get_tag 16",
]
GCM_WITH_GIVEN_IV = [
    "ivlen 16, init iv, init key, get_iv original, aad, data, dup, data, final, get_tag 16",
    "init key, init iv, data, final, get_tag 16, init iv2, aad, init, data, final, get_tag 16",
    "init key iv decrypt, aad, data, set_tag 12, final, tag_length",
    "init decrypt, set_tag 16, init key, init iv, aad, data, final",
    "init ordinary, fixed, iv_gen, data, final, init key iv, data, final, init ordinary iv2, data",
]


def calls(*texts):
    return [line for text in texts for line in text.split(", ") if line]


def orders(rng, starts, alphabet, end, walks):
    """After each start every few calls, and then some longer walks."""
    alphabet = calls(alphabet)
    middles = list(product(alphabet, repeat=3 if EVERYTHING else 2))
    every = [calls(start, *middle, end) for start in starts for middle in middles]
    return every + [
        calls(rng.choice(starts), *rng.choices(alphabet, k=rng.randint(3, 9)), end)
        for _ in range(walks * (10 if EVERYTHING else 1))
    ]


@pytest.fixture(scope="module")
def refs(cluster):
    options = ["--raw", "--type", "aes-256", "--allow", "gcm", "--cluster-iv"]
    cluster("key", "import", "fresh", *options, data=VALUE)
    return import_keys(cluster) | {"fresh": cluster("key", "ref", "fresh").decode().strip()}


@pytest.fixture(params=RELEASES)
def compare(cluster, refs, request):
    """Holds the orders against OpenSSL's own code, and gives what was refused in each."""
    env, library = OpenSSL(cluster, request.param).preferring, "libcrypto.so.3"
    if request.param != "system":
        library = str(BUILD / f"openssl-{request.param}/lib/libcrypto.so")
    iv, ciphertext = bytes(range(64, 76)), bytes(range(100, 124))
    plain = oracle.encrypt("gcm", VALUE, iv, ciphertext)[:-16]
    tag = oracle.encrypt("gcm", VALUE, iv, plain, aad=b"header")[-16:].hex()

    def compare(kind, name, key, orders):
        job = {"libcrypto": library, "kind": kind, "name": name, "orders": orders}
        job = json.dumps(job | {"reference": refs[key], "tag": tag}).encode()
        program = Path(__file__).with_name("evp_orders.py")
        results = json.loads(run(sys.executable, program, data=job, env=env))
        wrong = [f"{it['differs']} in {', '.join(it['order'])}" for it in results if it["differs"]]
        assert not wrong, f"{len(wrong)} differ:\n" + "\n".join(sorted(wrong, key=len)[:20])
        return [result["refused"] for result in results]

    return compare


@pytest.mark.parametrize(
    "name, key", [("AES-256-GCM", "aes"), ("SYMPHONY-AES-256-GCM", "aes"), ("AES-256-GCM", "fresh")]
)
@pytest.mark.in_turns("compare")
def test_every_order_of_gcm_calls(compare, rng, name, key):
    compare("cipher", name, key, orders(rng, GCM_STARTS, GCM_CALLS, GCM_END, 500))


def test_the_usual_orders_of_gcm_calls_are_not_refused(compare):
    for key, usual in (
        ("aes", GCM_WITH_CHOSEN_IV + GCM_WITH_GIVEN_IV),
        ("fresh", GCM_WITH_CHOSEN_IV),
    ):
        assert not any(compare("cipher", "AES-256-GCM", key, list(map(calls, usual))))


def test_gcm_refuses_an_iv_that_it_would_not_use(compare):
    causes = {
        "init key, get_iv original": "no IV yet",
        "init key, aad, get_iv original, aad": "all the AAD must come before",
        "init key, ivlen 16, data": "choose IVs of 12 bytes",
        "init key, fixed": "does not count IVs",
        "fixed, init key, iv_gen": "needs a new IV",
        "fixed, init key iv, iv_gen": "does not count IVs",
        "fixed, init key, data": "needs a new IV",
        "tls_aad, init key iv": "does not protect TLS records",
    }
    assert_last_call_is_refused(compare, "cipher", "AES-256-GCM", "aes", causes)


def assert_last_call_is_refused(compare, kind, name, key, causes):
    refusals = compare(kind, name, key, list(map(calls, causes)))
    for (order, cause), refused in zip(causes.items(), refusals, strict=True):
        assert [line for line, _ in refused] == calls(order)[-1:], (order, refused)
        assert cause in refused[0][1], order


@pytest.mark.parametrize("mode", ["ECB", "CBC", "CFB", "OFB", "CTR", "WRAP", "WRAP-PAD"])
@pytest.mark.in_turns("compare")
def test_every_order_of_calls_in_the_other_modes(compare, rng, mode):
    # OpenSSL's own code turns round rightly only if it is given the key again.
    alphabet = "init, init key, init iv2, init ordinary, init key decrypt, final"
    if "WRAP" not in mode:
        alphabet += ", data, padding 0, dup" + ", get_iv original, get_iv updated" * (mode != "ECB")
    starts = ["init key iv", "init ordinary iv, data"]
    end = "init, data" if "WRAP" in mode else "data"  # OpenSSL 4.0 wraps one key for each init
    refused = compare("cipher", f"AES-256-{mode}", "aes", orders(rng, starts, alphabet, end, 30))
    assert not all(refused)


@pytest.mark.parametrize(
    "name, key, start, more",
    [
        ("HMAC", "secret", "digest=SHA3-256", "init key digest=SHA3-384, init ordinary"),
        ("CMAC", "aes", "cipher=AES-256-CBC", "set key"),
        ("GMAC", "aes", "cipher=AES-256-GCM iv*12", "set iv*16, init iv*13, init ordinary iv*14"),
        ("KMAC-128", "secret", "custom*3", "set size#20, set size#0, set xof#1, init key custom*0"),
    ],
)
@pytest.mark.in_turns("compare")
def test_every_order_of_mac_calls(compare, rng, name, key, start, more):
    starts = [f"init key {start}", f"set {start}, init key, data"]
    alphabet = f"init, init key, data, dup, {more}"
    assert not all(compare("mac", name, key, orders(rng, starts, alphabet, "data, final", 20)))


@pytest.mark.parametrize("prefix", ["", "SYMPHONY-"])
@pytest.mark.in_turns("compare")
def test_a_mac_refuses_a_parameter_when_it_is_given(compare, prefix):
    hmac = {
        "init key digest=SHAKE128": "",
        "set digest=MD5, init key": "was given MD5",
        "init key digest=SHA256, set digest=MD5": "was given MD5",
        "init key digest=SHA256, data, set digest=SHA1": "middle of a message",
        "set tls-data-size#64, init key digest=SHA256": "TLS records",
        "init key digest=SHA256, set key&": "must be an octet string",
    }
    kmac = {
        "init key custom*513": "",
        "init key custom*512, set custom*513": "",
        "init key, data, set custom*1": "middle of a message",
        "init key custom&": "must be an octet string",
        "init key size#0": "not of 0",
    }
    gmac = {
        "init key cipher=ARIA-256-GCM": "must be AES-256-GCM",
        "init key cipher=AES-256-GCM iv*0": "not of 0",
        "init key cipher=AES-256-GCM, set iv*65537": "not of 65537",
    }
    for name, key, causes in (
        ("HMAC", "secret", hmac),
        ("KMAC-256", "secret", kmac),
        ("KMAC-128", "aes", {"init key": "is of type aes-256"}),
        ("GMAC", "aes", gmac),
        ("CMAC", "aes", {"init key cipher=AES-128-CBC": "must be AES-256-CBC"}),
        ("CMAC", "gcm-only", {"init key cipher=AES-256-CBC": "does not allow"}),
    ):
        assert_last_call_is_refused(compare, "mac", prefix + name, key, causes)


def test_gmac_does_not_leave_an_ordinary_key_with_an_earlier_iv(compare):
    order = "init ordinary cipher=AES-256-GCM iv*12, init key iv*13, init ordinary, data"
    assert_last_call_is_refused(compare, "mac", "GMAC", "aes", {order: "needs a new IV"})


@pytest.mark.parametrize("prefix", ["", "SYMPHONY-"])
@pytest.mark.in_turns("compare")
def test_a_kdf_refuses_a_parameter_when_it_is_given(compare, prefix):
    hkdf = {
        "set key digest=MD5": "was given MD5",
        "set digest=MD5, set key": "was given MD5",
        "set key, set mode#3": "",
        "set key, set info*1025": "1024 bytes at most",
        "set key, set salt&": "must be an octet string",
        "set key, set info*1 info&": "must be an octet string",
    }
    kbkdf = {
        "set key, set mode=FEEDBACK": "counter mode",
        "set key, set r#12": "",
        "set key, set mac=GMAC": "",
        "set key mac=HMAC digest=MD5": "was given MD5",
    }
    assert_last_call_is_refused(compare, "kdf", prefix + "HKDF", "parent", hkdf)
    assert_last_call_is_refused(compare, "kdf", prefix + "KBKDF", "parent", kbkdf)


@pytest.mark.parametrize("name, start", [("HKDF", "mode=EXPAND_ONLY"), ("KBKDF", "mac=HMAC")])
@pytest.mark.in_turns("compare")
def test_every_order_of_kdf_calls(compare, rng, name, start):
    start = f"set {start} digest=SHA3-256"
    alphabet = f"set key, set ordinary, set salt*3, set info*4, set info*5, derive, reset, {start}"
    starts = [f"{start} key", f"{start} ordinary"]
    assert not all(compare("kdf", name, "secret", orders(rng, starts, alphabet, "derive", 20)))


def test_a_context_may_go_on_to_what_only_an_ordinary_key_can_do(compare):
    mac = "init key digest=SHA256, final, set digest=MD5, init ordinary, final"
    kdf = "set key digest=SHA256, derive, set digest=MD5, set ordinary, derive"
    assert compare("mac", "HMAC", "secret", [calls(mac)]) == [[]]
    assert compare("kdf", "HKDF", "parent", [calls(kdf)]) == [[]]
