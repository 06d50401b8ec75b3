"""LowMC in the clear, as its designers define it. Bit j of a number is entry j of a vector."""

from functools import cache
from itertools import chain, compress, islice

BLOCK_BITS, KEY_BITS, SBOXES = 256, 128, 49
TAPS, REGISTER = (0, 13, 23, 38, 51, 62), 80


def register_bits():
    """All that Grain's register ever holds, in ever longer runs of one byte for each bit.

    If a sequence obeys a recurrence, it also obeys that with all distances doubled."""
    known, spread = b"\x01" * REGISTER, 1
    yield known
    while True:
        if len(known) >= 2 * REGISTER * spread and spread < 1 << 12:
            spread *= 2
        known, length, fresh = known[-2 * REGISTER * spread :], (REGISTER - TAPS[-1]) * spread, 0
        for tap in TAPS:
            fresh ^= int.from_bytes(known[(tap - REGISTER) * spread :][:length], "big")
        yield (run := fresh.to_bytes(length, "big"))
        known += run


def kept_bits():
    """The register starts full, and runs idle for 160 steps. Then the first of each two bits says
    whether the second is kept. Every run has an even length."""
    runs = (compress(run[1::2], run[::2]) for run in after(register_bits(), 3 * REGISTER))
    return chain.from_iterable(runs)


def after(runs, skipped):
    for run in runs:
        yield run[skipped:]
        skipped = max(0, skipped - len(run))


def spans_all(rows, columns):
    basis = [0] * (columns + 1)
    for row in rows:
        while row and basis[row.bit_length()]:
            row ^= basis[row.bit_length()]
        basis[row.bit_length()] = row
    return all(basis[1:])


@cache
def instance(rounds):
    bits, digits = kept_bits(), bytes.maketrans(b"\0\1", b"01")

    def vector(length):
        return int(bytes(islice(bits, length)).translate(digits)[::-1], 2)

    def matrix(columns):
        while not spans_all(rows := [vector(columns) for _ in range(BLOCK_BITS)], columns):
            pass
        return rows

    layers = [matrix(BLOCK_BITS) for _ in range(rounds)]
    constants = [vector(BLOCK_BITS) for _ in range(rounds)]
    return layers, constants, [matrix(KEY_BITS) for _ in range(rounds + 1)]


def times(matrix, x):
    return int("".join("01"[(row & x).bit_count() % 2] for row in reversed(matrix)), 2)


@cache
def round_keys(rounds, key):
    return [times(matrix, key) for matrix in instance(rounds)[2]]


def substitute(x):
    lowest = sum(1 << 3 * box for box in range(SBOXES))
    a, b, c = x >> 2 & lowest, x >> 1 & lowest, x & lowest
    return x ^ (b & c) << 2 ^ (a ^ a & c) << 1 ^ (a ^ b ^ a & b)


def encipher(rounds, key, x):
    (layers, constants, _), keys = instance(rounds), round_keys(rounds, key)
    x ^= keys[0]
    for layer, constant, round_key in zip(layers, constants, keys[1:], strict=True):
        x = times(layer, substitute(x)) ^ constant ^ round_key
    return x
