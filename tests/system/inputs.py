"""Lengths and splits that tests of many mechanisms have in common."""


def around(*boundaries):
    return sorted({n for at in boundaries for n in (at - 1, at, at + 1) if n >= 0})


def split(rng, data):
    """Up to four pieces, some of which may be empty."""
    cuts = sorted(rng.randint(0, len(data)) for _ in range(3))
    return [data[start:end] for start, end in zip([0, *cuts], [*cuts, len(data)])]


def flip(data, at=-1):
    changed = bytearray(data)
    changed[at] ^= 1
    return bytes(changed)
