#!/usr/bin/env python3
"""Derives the polynomials of the activations, exp2, expm1, log2 and log10, lowest degree first.

Most of them matter more at one end of their range than at the other, so each fit has a weight:
how far the op's result moves, in units of its own size or spacing, when the polynomial is off by 1.
"""

import math

import numpy as np

LN2 = math.log(2)
erf = np.vectorize(math.erf)
erfc = np.vectorize(math.erfc)


def single(value: float) -> float:
    """Rounds to float32."""
    return float(np.float32(value))


def literal(value: float) -> str:
    """A float32 as a C++ hexadecimal literal."""
    mantissa, exponent = single(value).hex().split("p")
    return f"{mantissa.rstrip('0').rstrip('.')}p{int(exponent)}f"


def grid(low: float, high: float) -> np.ndarray:
    """Points that crowd towards the ends, as the extremes of a best fit's error do."""
    return (low + high) / 2 - (high - low) / 2 * np.cos(np.linspace(0, np.pi, 1000))


def minimax(columns: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Lawson's method: least squares, again and again, stressing the points that came out worst."""
    stress = np.ones(len(wanted))
    for _ in range(400):
        root = np.sqrt(stress)
        solution = np.linalg.lstsq(columns * root[:, None], wanted * root, rcond=None)[0]
        stress *= np.abs(columns @ solution - wanted)
        stress = stress / stress.max() + 1e-12
    return solution


def show_rounded(name: str, columns: np.ndarray, wanted: np.ndarray) -> None:
    """Prints the columns' factors. Each is rounded in turn, and the later ones make up for it."""
    found = []
    for k in range(columns.shape[1]):
        found.append(single(minimax(columns[:, k:], wanted)[0]))
        wanted = wanted - found[-1] * columns[:, k]
    error = np.abs(wanted).max() * 2**24
    print(f"{name}: {', '.join(map(literal, found))}  // error {error:.3f} * 2^-24")


def fit(name: str, x: np.ndarray, wanted: np.ndarray, weight: np.ndarray, terms: int) -> None:
    """Prints a polynomial in x."""
    show_rounded(name, np.vander(x, terms, increasing=True) * weight[:, None], wanted * weight)


def fit_ratio(name: str, x: np.ndarray, wanted: np.ndarray, weight: np.ndarray, terms: int) -> None:
    """Prints p and then q, less its last term of 1, for p / q with that many terms in each.

    The error of p - wanted * q is linear in both. Dividing it by the last round's q makes it the
    error of the ratio.
    """
    powers = np.vander(x, terms, increasing=True)
    columns = np.hstack([powers, -wanted[:, None] * powers[:, :-1]])
    last = wanted * powers[:, -1]
    scale = weight / (1 + x) ** (terms - 1)
    for _ in range(6):
        q = minimax(columns * scale[:, None], last * scale)[terms:]
        scale = weight / (powers @ np.append(q, 1))
    show_rounded(name, columns * scale[:, None], last * scale)


def split(name: str, value: float, bits: int = 24) -> None:
    """Prints a constant as a part of that many bits and the rest."""
    unit = 2.0 ** (math.frexp(value)[1] - bits)
    high = round(value / unit) * unit
    print(f"{name}: {literal(high)}, {literal(value - high)}")


def exponentials() -> None:
    """exp2, expm1, and the exponentials inside sigmoid, silu and gelu."""
    split("ln 2", LN2)
    r = grid(-0.5, 0.5)
    fit("exp2", r, np.expm1(r * LN2) / r, r / 2**r, 6)
    r = grid(-0.3466, 0.3466)
    fit("expm1", r, (np.expm1(r) - r - r * r / 2) / r**3, r**3 / np.expm1(r), 5)
    fit("logistic", r, (np.expm1(-r) + r) / r**2, r**2 * np.exp(r), 5)
    fit("fast logistic", r, np.expm1(-r) / r, r * np.exp(r), 5)


def logarithms() -> None:
    """log2, log10, and the logarithm inside softplus."""
    f = grid(-0.328125, 0.34375)
    for base in (2, 10):
        exact = np.log1p(f) / math.log(base)
        slope = single(1 / math.log(base))
        print(f"1 / ln {base}: {literal(slope)}")
        fit(f"log{base}", f, exact / f - slope, f / exact, 10)
    split("log10(2)", math.log10(2), 13)
    t = grid(1e-6, 1)
    fit("softplus", t, (np.log1p(t) - t) / t**2, t**2 / np.log1p(t), 10)


def sigmoids() -> None:
    """tanh and erf."""
    for name, end, terms in (("tanh", 1, 7), ("fast::tanh", 0.1733, 2)):
        a = grid(1e-3, end)
        fit(name, a * a, (np.tanh(a) - a) / a**3, a**3 / np.tanh(a), terms)
    split_at = 0.9375
    a = grid(1e-3, split_at)
    fit("erf near 0", a * a, erf(a) / a - 1, a / erf(a), 7)
    v = grid(1e-4, 4 - split_at)
    tail = erfc(split_at + v)
    fit("erf's exponent", v, np.log2(tail / erfc(split_at)) / v, v * tail * LN2, 6)
    r = grid(-0.5, 0.5)
    fit("erf's power", r, erfc(split_at) * 2**r, np.where(r < 0, 1, 0.5), 6)


def gelus() -> None:
    """gelu and gelu_tanh."""
    a = 1 / grid(1 / 15.4, 0.999) - 1
    divisor = np.exp(-a * a / 2) / erfc(a / math.sqrt(2))
    fit_ratio("gelu", a, (divisor - 1 - a) / a, a / divisor, 5)
    scale = 2 * math.sqrt(2 / math.pi)
    split("gelu_tanh's linear term", scale, 16)
    split("gelu_tanh's cubic term", scale * 0.044715)


if __name__ == "__main__":
    exponentials()
    logarithms()
    sigmoids()
    gelus()
