"""What the Legendre PRFs and MiMC give in the clear, and the records and children made of them."""

from functools import cache
from hashlib import sha256, sha512

SMALL, LARGE = (1 << 127) + 45, (1 << 256) - 617

# For each type: the prime, the key's elements, and MiMC's rounds.
TYPES = {
    "legendre-bit": (LARGE, 1, None),
    "legendre-bit-paper": (SMALL, 1, None),
    "legendre": (LARGE, 256, None),
    "legendre-paper": (SMALL, 128, None),
    "legendre2": (LARGE, 512, None),
    "legendre2-paper": (SMALL, 256, None),
    "mimc": (SMALL, 1, 82),
    "mimc-paper": (SMALL, 1, 73),
    "mimc-256": (LARGE, 1, 162),
}
WITH_PURPOSES = ["mimc-256", "legendre", "legendre2"]


def integer(data):
    return int.from_bytes(data, "little")


def element_bytes(kind):
    return 16 if TYPES[kind][0] == SMALL else 32


def to_bytes(kind, numbers):
    return b"".join((n % TYPES[kind][0]).to_bytes(element_bytes(kind), "little") for n in numbers)


def to_numbers(data, each):
    return [integer(data[at : at + each]) for at in range(0, len(data), each)]


def random_key(kind, rng):
    prime, count, _ = TYPES[kind]
    return to_bytes(kind, [rng.randrange(prime) for _ in range(count)])


def jacobi(top, bottom):
    top, sign = top % bottom, 1
    while top > 1:
        if top & 1:
            sign = -sign if top & bottom & 2 else sign
            top, bottom = bottom % top, top
        else:
            sign = -sign if (bottom ^ bottom >> 1) & 2 else sign
            top >>= 1
    return sign * top


def number_of_symbols(arguments, prime):
    return int("".join("01"[jacobi(a, prime) == 1] for a in reversed(arguments)), 2) % prime


@cache
def round_constant(kind, i):
    return integer(sha512(b"symphony %s%c" % (kind.encode(), i)).digest()) if i else 0


def link(kind, key, c, x):
    prime, _, rounds = TYPES[kind]
    if kind.startswith("legendre2"):
        pairs = range(0, len(key), 2)
        return number_of_symbols([c + key[i] * x + 2 * key[i + 1] for i in pairs], prime)
    if kind.startswith("legendre"):
        return number_of_symbols([c + x + k for k in key], prime)
    x += c
    for i in range(rounds):
        x = (x + key[0] + round_constant(kind, i)) ** 3 % prime
    return (x + key[0]) % prime


def prf(kind, value, message):
    key, digest = to_numbers(value, element_bytes(kind)), sha256(message).digest()
    if kind.startswith("legendre-bit"):
        return bytes([link(kind, key, 0, integer(digest))])
    ended = message + b"\1" if len(message) < 256 else digest + b"\2"
    elements = to_numbers(ended, element_bytes(kind) - 1)
    c = len(elements) if kind.startswith("legendre2") else link(kind, key, 0, len(elements))
    for x in elements:
        c = link(kind, key, c, x)
    return to_bytes(kind, [c])


def record_of(kind, value, nonce, aad, elements):
    pads = (integer(prf(kind, value, b"\1%s%c" % (nonce, i))) for i in range(len(elements)))
    front = nonce + to_bytes(kind, map(sum, zip(elements, pads)))
    return front + prf(kind, value, b"\2" + sha256(sha256(aad).digest() + front).digest())


def record(kind, value, nonce, aad, plain):
    return record_of(kind, value, nonce, aad, to_numbers(plain + b"\1", 31))


def child(kind, value, length, label, context=b"", other=b""):
    purpose = sha256(sha256(label).digest() + context).digest()
    return prf(kind, value, b"%c%s%s" % (length, purpose, other))[:length]
