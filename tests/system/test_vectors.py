"""The public test vectors. They are not part of this repository: see docs/testing.md."""

import os
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from library import Failure, S, constant
from sampling import sample

VECTORS = Path(os.environ.get("SYMPHONY_VECTORS", Path(__file__).parents[3] / "shared/vectors"))
pytestmark = pytest.mark.skipif(not VECTORS.is_dir(), reason=f"there are no vectors in {VECTORS}")


class Case(dict):
    def __getattr__(self, name):
        return bytes.fromhex(self[name])

    def message(self, length):
        """An empty message is written as one zero byte."""
        return self.Msg[:length]


def read(pattern):
    """The cases of all files that match, each with the headings that it stands under."""
    cases = []
    for path in sorted(VECTORS.glob(pattern)):
        headings = {"file": path.stem}
        for paragraph in re.split(r"\n\s*\n", path.read_text()):
            case = {}
            for line in paragraph.splitlines():
                name, _, value = (part.strip() for part in line.strip("[] ").partition("="))
                if name in ("ENCRYPT", "DECRYPT"):
                    name, value = "usage", name
                if name and not name.startswith("#"):
                    (headings if line.startswith("[") else case)[name] = value
            if case:
                cases.append(Case(headings | case))
    assert cases
    return cases


def check_all(check, cases, stride=13):
    """Many at once, so that requests with different keys share their batches."""

    def named(case):
        assert check(case), case

    with ThreadPoolExecutor(24) as pool:
        list(pool.map(named, sample(cases, stride)))


def with_key(client, value, use, *kind, **spec):
    key = client.load(value, *kind, **spec)
    try:
        return use(key)
    finally:
        client.delete(key)


def value_of(client, key):
    value = client.export(key)
    client.delete(key)
    return value


def test_aes_with_each_sbox_protocol(client):
    def check(case):
        mode, usage = case["file"][:3], getattr(S, case["usage"])
        given, wanted = (case.PLAINTEXT, case.CIPHERTEXT)[:: 1 if usage == S.ENCRYPT else -1]
        params = {"iv": bytes.fromhex(case.get("IV", "")), "flags": S.NO_PADDING}
        return all(
            wanted
            == with_key(
                client,
                case.KEY,
                lambda k, s=sbox: client.one(k, mode, usage, given, sbox=s, **params),
            )
            for sbox in (S.SBOX_CIRCUIT, S.SBOX_LUT16, S.SBOX_LUT256)
        )

    check_all(check, read("aes/*.rsp"))


def test_gcm(client):
    def check(case):
        params = {"iv": case.IV, "aad": case.AAD, "tag_bytes": len(case.Tag)}
        sealed, plain = case.CT + case.Tag, None if "FAIL" in case else case.PT
        usage, given, wanted = (
            (S.ENCRYPT, plain, sealed) if "Encrypt" in case["file"] else (S.DECRYPT, sealed, plain)
        )
        return wanted == with_key(
            client, case.Key, lambda key: client.one(key, "gcm", usage, given, **params)
        )

    check_all(check, read("gcm/*.rsp"))


def test_cmac(client):
    def check(case):
        def use(key):
            usage = S.VERIFY if "Result" in case else S.MAC
            stream = client.start(key, "cmac", usage, tag_bytes=len(case.Mac))
            try:
                message = case.message(int(case["Mlen"]))
                return stream.run([message], case.Mac if usage == S.VERIFY else None)
            except Failure as failure:
                return failure.status

        wanted = {"P": b"", "F": S.E_VERDICT}.get(case.get("Result", " ")[0], case.Mac)
        return wanted == with_key(client, case.Key, use)

    check_all(check, read("cmac/*.rsp"))


def test_hmac(client):
    def check(case):
        name = {"20": "sha1", "32": "sha256", "48": "sha384", "64": "sha512"}[case["L"]]

        def use(key):
            return client.one(key, f"hmac-{name}", S.MAC, case.Msg, tag_bytes=len(case.Mac))

        return case.Mac == with_key(client, case.Key, use, "secret")

    check_all(check, [case for case in read("hmac/*.rsp") if case["L"] != "28"])


@pytest.mark.parametrize("bits", [256, 384, 512])
@pytest.mark.parametrize("name, files", [("sha{}", "sha2/SHA{}*"), ("sha3-{}", "sha3/*-{}.txt")])
def test_hashes(client, name, files, bits):
    cases = read(files.format(bits))
    messages = [case.message(int(case["Len"]) // 8) for case in cases]
    assert client.many(None, name.format(bits), S.HASH, messages) == [case.MD for case in cases]


def test_kbkdf(client):
    def check(case):
        if case["CTRLOCATION"] == "MIDDLE_FIXED":
            before, after = case.DataBeforeCtrData, case.DataAfterCtrData
        else:
            fixed = b"", case.FixedInputData
            before, after = fixed if case["CTRLOCATION"] == "BEFORE_FIXED" else fixed[::-1]
        aes = "CMAC" in case["PRF"]
        how = {
            "mechanism": S.KBKDF,
            "prf": constant("cmac" if aes else case["PRF"]),
            "counter_bytes": int(case["RLEN"].removesuffix("_BITS")) // 8,
            "label": before,
            "context": after,
        }

        def use(key):
            return value_of(client, client.derive(key, len(case.KO), **how))

        return with_key(client, case.KI, use, None if aes else "secret", usages=S.DERIVE) == case.KO

    cases = read("kdf/*.rsp")
    check_all(check, [case for case in cases if "CMAC_AES" in case["PRF"]])
    check_all(check, [c for c in cases if re.fullmatch("HMAC_SHA(?!224).*", c["PRF"])], 61)


def test_key_wrap(client):
    def check(case):
        mechanism = constant(case["file"].split("_")[0])

        def wrap(kek):
            return (
                with_key(
                    client,
                    case.P,
                    lambda key: client.wrap(kek, mechanism, key),
                    "secret",
                    flags=S.KEY_EXTRACTABLE,
                )
                == case.C
            )

        def unwrap(kek):
            try:
                value = value_of(client, client.unwrap(kek, mechanism, case.C))
            except Failure as failure:
                return "FAIL" in case and failure.status == S.E_VERDICT
            return "FAIL" not in case and value == case.P

        use = wrap if "_AE_" in case["file"] else unwrap
        return with_key(client, case.K, use, usages=S.WRAP | S.UNWRAP)

    check_all(check, read("wrap/*.txt"))
