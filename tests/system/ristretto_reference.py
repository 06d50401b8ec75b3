"""The group ristretto255, by the formulas of RFC 9496. A point is (x, y, z, t)."""

P = 2**255 - 19
ORDER = 2**252 + 27742317777372353535851937790883648493
D = -121665 * pow(121666, -1, P) % P
SQRT_M1 = pow(2, (P - 1) // 4, P)


def is_negative(x):
    return x % P % 2 == 1


def absolute(x):
    return (-x if is_negative(x) else x) % P


def sqrt_ratio_m1(u, v):
    """Section 4.2."""
    r = u * v**3 * pow(u * v**7, (P - 5) // 8, P) % P
    check = v * r * r % P
    if check in (-u % P, -u * SQRT_M1 % P):
        r *= SQRT_M1
    return check in (u % P, -u % P), absolute(r)


SQRT_AD_MINUS_ONE = -sqrt_ratio_m1(-D - 1, 1)[1] % P
INVSQRT_A_MINUS_D = sqrt_ratio_m1(1, -1 - D)[1]


def encode(point):
    """Section 4.3.2."""
    x, y, z, t = point
    u1, u2 = (z + y) * (z - y) % P, x * y % P
    root = sqrt_ratio_m1(1, u1 * u2**2 % P)[1]
    z_inverse, denominator = root * u1 * root * u2 * t % P, root * u2
    if is_negative(t * z_inverse):
        x, y, denominator = y * SQRT_M1, x * SQRT_M1, root * u1 * INVSQRT_A_MINUS_D
    if is_negative(x * z_inverse):
        y = -y
    return absolute(denominator * (z - y)).to_bytes(32, "little")


def element_of(half):
    """MAP, of section 4.3.4."""
    t = int.from_bytes(half, "little") % 2**255
    r = SQRT_M1 * t * t % P
    v = (-1 - r * D) * (r + D) % P
    was_square, s = sqrt_ratio_m1((r + 1) * (1 - D * D) % P, v)
    s, c = (s, -1) if was_square else (-absolute(s * t), r)
    w0, w1 = 2 * s * v, (c * (r - 1) * (D - 1) ** 2 - v) * SQRT_AD_MINUS_ONE
    w2, w3 = 1 - s * s, 1 + s * s
    return w0 * w3 % P, w2 * w1 % P, w1 * w3 % P, w0 * w2 % P


def from_uniform(data):
    return add(element_of(data[:32]), element_of(data[32:]))


def add(first, second):
    """RFC 8032, section 5.1.4."""
    (x1, y1, z1, t1), (x2, y2, z2, t2) = first, second
    a, b = (y1 - x1) * (y2 - x2) % P, (y1 + x1) * (y2 + x2) % P
    c, d = 2 * D * t1 * t2 % P, 2 * z1 * z2 % P
    e, f, g, h = b - a, d - c, d + c, b + a
    return e * f % P, g * h % P, f * g % P, e * h % P


def multiple(scalar, point):
    total = (0, 1, 1, 0)
    while scalar:
        if scalar % 2:
            total = add(total, point)
        scalar, point = scalar // 2, add(point, point)
    return total
