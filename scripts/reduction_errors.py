#!/usr/bin/env python3
"""Prints the errors of sums, softmax and the norms against NumPy's float64, as a table."""

import argparse
import subprocess
import tempfile
from pathlib import Path
from typing import Callable

import numpy as np

LENGTHS = [100, 10**4, 10**6, 10**8]

Exact = Callable[[np.ndarray], np.ndarray]


def total(x: np.ndarray) -> np.ndarray:
    return x.sum(1)


def softmax(x: np.ndarray) -> np.ndarray:
    x = np.exp(x - x.max(1, keepdims=True))
    return x / x.sum(1, keepdims=True)


def rms_norm(x: np.ndarray) -> np.ndarray:
    return x / np.sqrt((x * x).mean(1, keepdims=True))


def layer_norm(x: np.ndarray) -> np.ndarray:
    return rms_norm(x - x.mean(1, keepdims=True))


# The tool's op, the same in NumPy, and the inputs' type and lowest value.
CASES: list[tuple[str, Exact, str, float]] = [
    ("sum(1)", total, "float32", 0),
    ("sum(1)", total, "float32", 10000),
    ("sum(1)", total, "float16", 0),
    ("softmax", softmax, "float32", 0),
    ("softmax", softmax, "float16", 0),
    ("rms_norm(1,0)", rms_norm, "float32", 0),
    ("layer_norm(1,0,0)", layer_norm, "float32", 0),
    ("layer_norm(1,0,0)", layer_norm, "float32", 10000),
    ("layer_norm(1,0,0)", layer_norm, "float16", 0),
]


def worst_error(program: str, op: str, exact: Exact, x: np.ndarray) -> float:
    """Relative, in units of 2^-24. A layer_norm's results near 0 count as of size 1."""
    with tempfile.TemporaryDirectory() as folder:
        files = [str(Path(folder) / name) for name in ["in.npy", "out.npy"]]
        np.save(files[0], x)
        subprocess.run([program, *files, "--ops", op, "--out-type", "float32"], check=True,
                       stdout=subprocess.DEVNULL)
        found = np.load(files[1])
    expected = exact(x.astype(np.float64))
    size = np.maximum(np.abs(expected), 1 if exact is layer_norm else 1e-30)
    return float((np.abs(found - expected) / size).max() * 2**24)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the path of lanewise-npy")
    program = parser.parse_args().program
    rng = np.random.default_rng(1)
    print("| Of | Values |", " | ".join(f"{n:,}" for n in LENGTHS), "|")
    print("|---" * (2 + len(LENGTHS)) + "|")
    for op, exact, dtype, lowest in CASES:
        errors = []
        for length in LENGTHS:
            x = rng.uniform(lowest, lowest + 8, (max(1, 10**7 // length), length)).astype(dtype)
            errors.append(f"{worst_error(program, op, exact, x):.1f}")
        print(f"| `{op.split('(')[0]}` | {dtype} from {lowest:,} |", " | ".join(errors), "|")


if __name__ == "__main__":
    main()
