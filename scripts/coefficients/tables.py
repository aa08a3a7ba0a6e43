#!/usr/bin/env python3
"""Derives the 32-entry tables of fast::exp and fast::log."""

import math
import struct

ENTRIES = 32


def single(value: float) -> float:
    """Rounds to float32."""
    return float(struct.unpack("f", struct.pack("f", value))[0])


def log_entry(index: int) -> tuple[float, float]:
    """Picks a reciprocal near the middle of an interval, whose logarithm is almost a float32."""
    ln2 = single(math.log(2))
    # Both ends border on x = 1, where only an exact entry keeps the relative error small.
    if index == 0:
        return 1.0, 0.0
    if index == ENTRIES - 1:
        return 0.5, ln2
    # Just below x = 1 the entry cancels against the rounded ln 2, so it carries the same error.
    bias = ln2 - math.log(2) if index >= ENTRIES // 2 else 0.0
    middle = single(1 / (1 + (index + 0.5) / ENTRIES))

    def logarithm(reciprocal: float) -> float:
        return bias - math.log(reciprocal)

    best = min(
        (middle + step * 2**-24 for step in range(-2000, 2001)),
        key=lambda reciprocal: abs(single(logarithm(reciprocal)) - logarithm(reciprocal)),
    )
    return best, single(logarithm(best))


def show(name: str, values: list[float]) -> None:
    """Prints a table as C++ hexadecimal floats."""
    literals = (value.hex().replace("0000000p", "p") + "f" for value in values)
    print(f"{name}: {', '.join(literals)}")


if __name__ == "__main__":
    show("powers", [single(2 ** (index / ENTRIES)) for index in range(ENTRIES)])
    entries = [log_entry(index) for index in range(ENTRIES)]
    show("reciprocals", [reciprocal for reciprocal, _ in entries])
    show("logarithms", [logarithm for _, logarithm in entries])
