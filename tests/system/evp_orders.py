"""Makes EVP calls in many orders, through the provider and then with OpenSSL's own code.

It is a program, so that it can load any release of libcrypto. It reads a job as JSON, and prints
the orders in which the provider succeeded with another result, and the calls that it refused.
A call is a method's name and its arguments, such as "init key iv".
"""

import ctypes
import json
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint, c_void_p, create_string_buffer

JOB = json.load(sys.stdin)
REAL_KEY, ORDINARY_KEY = bytes(range(32)), bytes(range(1, 33))
IVS = {"iv": bytes(range(64, 192)), "iv2": bytes(range(128))}
AAD, DATA, TLS_AAD = b"header", bytes(range(100, 124)), bytes(11) + b"\0\x18"
SET_IVLEN, GET_TAG, SET_TAG, SET_IV_FIXED, IV_GEN, SET_TLS_AAD, SET_IV_INV = (
    9,
    *range(16, 20),
    22,
    24,
)
UNSIGNED, TEXT, OCTETS, OCTET_POINTER = 2, 4, 5, 7
THREADS = 16

crypto = ctypes.CDLL(JOB["libcrypto"])


class Pointer(c_void_p):
    """ctypes would turn a plain c_void_p into a number."""


class Param(ctypes.Structure):
    _fields_ = [
        ("key", c_char_p),
        ("type", c_uint),
        ("data", c_char_p),
        ("size", c_size_t),
        ("returned", c_size_t),
    ]


class Refused(Exception):
    pass


def new(function, *arguments):
    getattr(crypto, function).restype = Pointer
    if not (made := getattr(crypto, function)(*arguments)):
        raise Refused
    return made


def call(function, *arguments):
    if getattr(crypto, function)(*arguments) <= 0:
        raise Refused


def last_error():
    text = c_char_p()
    crypto.ERR_peek_last_error_data(byref(text), None)
    said = (text.value or b"").decode()
    crypto.ERR_clear_error()
    return said


class Cipher:
    def __init__(self, library, name, key):
        self.keys = {"key": key, "ordinary": ORDINARY_KEY}
        self.context = new("EVP_CIPHER_CTX_new")
        cipher = new("EVP_CIPHER_fetch", library, name.encode(), None)
        call("EVP_CipherInit_ex", self.context, cipher, None, None, None, 1)
        self.lacks_iv, self.encrypts = name.endswith("GCM"), True
        self.chosen_iv = None

    def close(self):
        crypto.EVP_CIPHER_CTX_free(self.context)

    def init(self, *words):
        key, iv = (next(filter(None, map(of.get, words)), None) for of in (self.keys, IVS))
        self.encrypts = "encrypt" in words or (self.encrypts and "decrypt" not in words)
        call("EVP_CipherInit_ex", self.context, None, None, key, iv, int(self.encrypts))
        self.lacks_iv &= iv is None

    def control(self, number, length, data=b""):
        buffer = create_string_buffer(data, 128)
        call("EVP_CIPHER_CTX_ctrl", self.context, number, length, buffer)
        return buffer.raw

    def ivlen(self, length):
        self.control(SET_IVLEN, int(length))

    def fixed(self):
        self.control(SET_IV_FIXED, -1, IVS["iv2"])
        self.lacks_iv = False

    def iv_gen(self):
        return self.control(IV_GEN, 8)

    def iv_inv(self):
        self.control(SET_IV_INV, 8, DATA)

    def tls_aad(self):
        self.control(SET_TLS_AAD, len(TLS_AAD), TLS_AAD)

    def set_tag(self, length):
        self.control(SET_TAG, int(length), bytes.fromhex(JOB["tag"]))

    def get_tag(self, length):
        return self.control(GET_TAG, int(length))

    def tag_length(self):
        return crypto.EVP_CIPHER_CTX_get_tag_length(self.context)

    def padding(self, on):
        call("EVP_CIPHER_CTX_set_padding", self.context, int(on))

    def dup(self):
        copy = new("EVP_CIPHER_CTX_new")
        call("EVP_CIPHER_CTX_copy", copy, self.context)
        self.close()
        self.context = copy

    def read_iv(self, kind):
        iv = create_string_buffer(128)
        call(f"EVP_CIPHER_CTX_get_{kind}_iv", self.context, iv, c_size_t(len(iv)))
        return iv.raw

    def with_iv(self, work):
        """Each side would choose its own IV, so the second is given that of the first."""
        if self.lacks_iv and self.encrypts and self.chosen_iv:
            call("EVP_CipherInit_ex", self.context, None, None, None, self.chosen_iv, -1)
            self.lacks_iv = False
        return work()

    def note_iv(self):
        if self.lacks_iv:
            self.chosen_iv, self.lacks_iv = self.read_iv("original"), False

    def get_iv(self, kind):
        iv = self.with_iv(lambda: self.read_iv(kind))
        self.note_iv()
        return iv

    def aad(self):
        self.with_iv(
            lambda: call("EVP_CipherUpdate", self.context, None, byref(c_int()), AAD, len(AAD))
        )

    def step(self, function, *data):
        out, length = create_string_buffer(128), c_int()
        self.with_iv(lambda: call(function, self.context, out, byref(length), *data))
        self.note_iv()
        return out.raw[: length.value]

    def data(self):
        """After a failure, padded decryption gives nothing, and keeps the error for the end."""
        out = self.step("EVP_CipherUpdate", DATA, len(DATA))
        if not out:
            self.final()
            return "nothing, and no error"
        return out

    def final(self):
        return self.step("EVP_CipherFinal_ex")


class WithParams:
    """A parameter is a key, NAME=TEXT, NAME#NUMBER, NAME*LENGTH (bytes) or NAME& (a pointer)."""

    chosen_iv = None

    def __init__(self, library, name, key):
        self.keys = {"key": key, "ordinary": ORDINARY_KEY}
        algorithm = new(f"{self.KIND}_fetch", library, name.encode(), None)
        self.context = new(f"{self.KIND}_CTX_new", algorithm)

    def close(self):
        getattr(crypto, f"{self.KIND}_CTX_free")(self.context)

    def param(self, word):
        if word in self.keys:
            return "key", OCTETS, self.keys[word]
        mark = next(mark for mark in "=#*&" if mark in word)
        name, value = word.split(mark)
        if mark == "#":
            return name, UNSIGNED, int(value).to_bytes(8, sys.byteorder)
        if mark == "*":
            return name, OCTETS, b"x" * int(value)
        return (name, TEXT, value.encode()) if mark == "=" else (name, OCTET_POINTER, bytes(8))

    def params(self, words):
        params = [
            Param(name.encode(), kind, data, len(data))
            for name, kind, data in map(self.param, words)
        ]
        return (Param * (len(params) + 1))(*params)

    def set(self, *words):
        call(f"{self.KIND}_CTX_set_params", self.context, self.params(words))


class Mac(WithParams):
    KIND = "EVP_MAC"

    def init(self, *words):
        key = self.keys.get(words[0]) if words else None
        params = self.params(words[1:] if key else words)
        call("EVP_MAC_init", self.context, key, c_size_t(len(key or b"")), params)

    def data(self):
        call("EVP_MAC_update", self.context, DATA, c_size_t(len(DATA)))

    def final(self):
        tag, length = create_string_buffer(128), c_size_t()
        call("EVP_MAC_final", self.context, tag, byref(length), c_size_t(len(tag)))
        return tag.raw[: length.value]

    def dup(self):
        copy = new("EVP_MAC_CTX_dup", self.context)
        self.close()
        self.context = copy


class Kdf(WithParams):
    KIND = "EVP_KDF"

    def derive(self):
        out = create_string_buffer(32)
        call("EVP_KDF_derive", self.context, out, c_size_t(len(out)), None)
        return out.raw

    def reset(self):
        crypto.EVP_KDF_CTX_reset(self.context)


def attempt(side, line):
    method, *words = line.split()
    try:
        return getattr(side, method)(*words)
    except Refused:
        return Refused(last_error())


def new_side(library, name, key):
    return {"cipher": Cipher, "mac": Mac, "kdf": Kdf}[JOB["kind"]](library, name, key)


def first_difference(steps, chosen_iv):
    """Makes the calls again with OpenSSL's own code. `steps` has each with the provider's result.

    A refused call is left out, unless it is one that spoils the message and OpenSSL refuses it too.
    A refused init, tag or list of parameters may be half done, so nothing after it is compared.
    """
    with closing(new_side(STOCK, JOB["name"].removeprefix("SYMPHONY-"), REAL_KEY)) as stock:
        for at, (line, result) in enumerate(steps):
            refused = isinstance(result, Refused)
            stock.chosen_iv = None if refused else chosen_iv
            if not refused and attempt(stock, line) != result:
                return line
            if refused and line.split()[0] in ("init", "set", "set_tag"):
                break
            spoils = refused and line in ("aad", "data", "final")
            if spoils and not isinstance(attempt(stock, line), Refused):
                return first_difference(steps[:at] + steps[at + 1 :], chosen_iv)
    return None


def compare(order):
    with closing(new_side(None, JOB["name"], bytes.fromhex(JOB["reference"]))) as ours:
        steps = [(line, attempt(ours, line)) for line in order]
    refused = [(line, str(result)) for line, result in steps if isinstance(result, Refused)]
    return {"order": order, "differs": first_difference(steps, ours.chosen_iv), "refused": refused}


STOCK = new("OSSL_LIB_CTX_new")
with ThreadPoolExecutor(THREADS) as pool:
    json.dump(list(pool.map(compare, JOB["orders"])), sys.stdout)
