"""What LowMC, Naor-Reingold and the OPRF give in the clear, for a key and a message."""

import math
from functools import partial
from hashlib import sha256, sha512

import lowmc_reference
import ristretto_reference as ristretto
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

P256_ORDER = 0xFFFFFFFF_00000000_FFFFFFFF_FFFFFFFF_BCE6FAAD_A7179E84_F3B9CAC2_FC632551


def integer(data):
    return int.from_bytes(data, "little")


def lowmc(rounds, key, message):
    block = lowmc_reference.encipher(rounds, integer(key), integer(sha256(message).digest()))
    return block.to_bytes(32, "little")


def naor_reingold(key, message):
    chosen = integer(sha256(message).digest()) << 1 | 1
    factors = (integer(key[32 * i :][:32]) for i in range(len(key) // 32) if chosen >> i & 1)
    point = ec.derive_private_key(math.prod(factors) % P256_ORDER, ec.SECP256R1()).public_key()
    return sha256(point.public_bytes(Encoding.X962, PublicFormat.CompressedPoint)).digest()


def with_length(data):
    return len(data).to_bytes(2, "big") + data


def oprf(key, message):
    """Evaluate, of RFC 9497's section 3.3.1."""
    tag = b"HashToGroup-" + b"OPRFV1-\0-ristretto255-SHA512"
    tag += bytes([len(tag)])
    b_0 = sha512(bytes(sha512().block_size) + message + bytes([0, 64, 0]) + tag).digest()
    point = ristretto.from_uniform(sha512(b_0 + bytes([1]) + tag).digest())
    evaluated = ristretto.encode(ristretto.multiple(integer(key), point))
    return sha512(with_length(message) + with_length(evaluated) + b"Finalize").digest()


FUNCTIONS = {
    "lowmc": partial(lowmc, 20),
    "lowmc-paper": partial(lowmc, 13),
    "naor-reingold": naor_reingold,
    "naor-reingold-paper": naor_reingold,
    "oprf": oprf,
}

# How many elements a key has, and the order of their group.
ELEMENTS = {
    "naor-reingold": (257, P256_ORDER),
    "naor-reingold-paper": (129, P256_ORDER),
    "oprf": (1, ristretto.ORDER),
}


def random_key(kind, rng):
    if kind not in ELEMENTS:
        return rng.randbytes(16)
    count, order = ELEMENTS[kind]
    return b"".join(rng.randrange(1, order).to_bytes(32, "little") for _ in range(count))
