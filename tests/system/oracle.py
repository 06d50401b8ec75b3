"""What OpenSSL says the results are: through its command, and through Python's bindings of it."""

import hashlib
import hmac

from cluster import run
from cryptography.hazmat.primitives import cmac
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

HASHES = ["sha256", "sha384", "sha512", "sha3-256", "sha3-384", "sha3-512"]
HMACS = [f"hmac-{name}" for name in ["sha1", *HASHES]]
MACS = ["cmac", "gmac", *HMACS, "kmac-128", "kmac-256"]
IV_BYTES = {"ecb": 0, "cbc": 16, "cfb": 16, "ofb": 16, "ctr": 16, "gcm": 12, "gmac": 12}


def block_bytes(name):
    if name in ("cmac", "gmac"):
        return 16
    if name.startswith("kmac"):
        return 168 if name == "kmac-128" else 136
    return hashlib.new(name.removeprefix("hmac-")).block_size


def key_type(name):
    return "aes-256" if name in ("cmac", "gmac") else "secret"


def encrypt(mode, key, iv, data, pad=True, aad=b""):
    """GCM's tag follows the ciphertext."""
    if mode in ("ecb", "cbc") and pad:
        data += bytes([16 - len(data) % 16]) * (16 - len(data) % 16)
    kind = getattr(modes, mode.upper())
    context = Cipher(algorithms.AES(key), kind(iv) if iv else kind()).encryptor()
    if mode == "gcm":
        context.authenticate_additional_data(aad)
    return context.update(data) + context.finalize() + (context.tag if mode == "gcm" else b"")


def openssl_mac(name, key, data, *options):
    words = [word for option in (f"hexkey:{key.hex()}", *options) for word in ("-macopt", option)]
    return run("openssl", "mac", "-binary", *words, name, data=data)


def tag(name, key, data, iv=b""):
    """A hash or a MAC, at its usual length."""
    if name in HASHES:
        return hashlib.new(name, data).digest()
    if name in HMACS:
        return hmac.digest(key, data, name.removeprefix("hmac-"))
    if name == "gmac":
        return openssl_mac("gmac", key, data, f"cipher:aes-{8 * len(key)}-gcm", f"hexiv:{iv.hex()}")
    if name == "cmac":
        context = cmac.CMAC(algorithms.AES(key))
        context.update(data)
        return context.finalize()
    return openssl_mac(name, key, data)


def kdf(name, key, length, *options):
    words = [word for option in (f"hexkey:{key.hex()}", *options) for word in ("-kdfopt", option)]
    return run("openssl", "kdf", "-binary", "-keylen", length, *words, name)


def cshake_256(function, key, data, length):
    """KMAC's keyed sponge under any function name, by OpenSSL's digest with cSHAKE's padding."""

    def number(value):
        encoded = value.to_bytes(max(1, (value.bit_length() + 7) // 8), "big")
        return bytes([len(encoded)]) + encoded

    def padded(*strings):
        joined = number(136) + b"".join(number(8 * len(string)) + string for string in strings)
        return joined + bytes(-len(joined) % 136)

    absorbed = padded(function, b"") + padded(key) + data
    return run("openssl", "dgst", "-keccak-kmac-256", "-binary", "-xoflen", length, data=absorbed)


def tweaked_wrap(root, wrap_class, kind, tweak, value):
    """By docs/formats.md."""
    length = len(value)
    for step in range(10):
        read = 0xF0 if step % 2 else 0x0F
        context = bytes([4, step, wrap_class, kind, *divmod(length, 256), len(tweak)]) + tweak
        mask = cshake_256(b"Symphony", root, context + bytes(b & read for b in value), length)
        value = bytes(byte ^ (bits & ~read) for byte, bits in zip(value, mask))
    return value


def long_kmac_256(key, data, length):
    return cshake_256(b"KMAC", key, data + (8 * length).to_bytes(3, "big") + b"\3", length)
