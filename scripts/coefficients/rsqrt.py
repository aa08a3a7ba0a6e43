#!/usr/bin/env python3
"""Searches for the seed and the Newton constant of rsqrt.

The step y = seed * (c - x * seed^2) is a parabola in seed^2, and its ratio to 1 / sqrt(x) repeats
every two binades. So the constants that leave the least error on [1, 4) do so everywhere.

Rounding then decides whether the whole kernel stays below 1 ULP, so ops/rsqrt.hpp has neighbours of
those constants. To judge any, run: rsqrt.py SEED CONSTANT HALF, all in hexadecimal.
"""

import sys

import numpy as np

BITS = np.arange(0x3F800000, 0x40800000, 64, dtype=np.uint32)
ROOTS = np.sqrt(BITS.view(np.float32).astype(np.float64))


def tune(magic: int) -> tuple[float, float]:
    """The worst relative error after the step, and the c that balances it."""
    ratios = (magic - (BITS >> 1)).astype(np.uint32).view(np.float32) * ROOTS
    low, high = ratios.min(), ratios.max()
    constants = np.arange(1.88, 1.90, 2**-23)
    peak = 2 * (constants / 3) ** 1.5
    trough = np.minimum(low * (constants - low**2), high * (constants - high**2))
    errors = np.maximum(peak - 1, 1 - trough)
    return float(errors.min()), float(constants[errors.argmin()])


def worst_ulp(magic: int, constant: float, half: float) -> float:
    """The kernel on all of [1, 4). A product of two floats is exact in float64."""
    def single(values: np.ndarray) -> np.ndarray:
        return values.astype(np.float32).astype(np.float64)

    bits = np.arange(0x3F800000, 0x40800000, dtype=np.uint32)
    x = single(bits.view(np.float32))
    first = single((magic - (bits >> 1)).astype(np.uint32).view(np.float32))
    y = single(first * single(constant - single(x * first) * first))
    e = single(1 - single(x * y) * y)
    result = single(single(y * e) * single(0.375 * e + half) + y)
    return float(np.abs(result - 1 / np.sqrt(x)).max() * 2**24)


if __name__ == "__main__":
    if len(sys.argv) == 4:
        print(f"{worst_ulp(int(sys.argv[1], 16), *map(float.fromhex, sys.argv[2:])):.4f} ULP")
    else:
        seed = min(range(0x5F0A0000, 0x5F0C0000, 0x400), key=tune)
        error, best = tune(seed)
        print(f"seed {seed:#x}, constant {best.hex()}, relative error {error:.3g}")
