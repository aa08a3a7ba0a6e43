"""Checks lanewise-transformer, given with its options, against the same model in float64."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[Any]

VOCABULARY, CONTEXT, LAYERS, HIDDEN, HEADS, HEAD_SIZE, PROMPT = 600, 80, 3, 512, 3, 64, 40
WIDTH = HEADS * HEAD_SIZE
# The logits reach about 4. Nearly all of the difference comes from the float16 cache, where a value
# that lies close to a tie rounds the other way than it does here.
TOLERANCE = 2e-3


def uniform() -> Iterator[float]:
    state = 1
    while True:
        state = (state * 1664525 + 1013904223) % 2**32
        yield (state >> 16) / 32768 - 1


def as_float16(x: Array) -> Array:
    return x.astype(np.float16).astype(np.float64)


def rms_norm(x: Array, weight: Array) -> Array:
    return np.asarray(x / np.sqrt((x * x).mean(-1, keepdims=True) + 1e-5) * weight)


def by_head(x: Array) -> Array:
    return x.reshape(CONTEXT, HEADS, HEAD_SIZE).transpose(1, 0, 2)


def rotated(x: Array) -> Array:
    angles = np.outer(np.arange(CONTEXT), 10000.0 ** (-np.arange(0, HEAD_SIZE, 2) / HEAD_SIZE))
    first, second = np.split(x, 2, axis=-1)
    turned = (first + 1j * second) * np.exp(1j * angles)
    return np.concatenate([turned.real, turned.imag], axis=-1)


def logits_of(tokens: list[int]) -> Array:
    numbers = uniform()

    def norm() -> Array:
        return 1 + 0.25 * np.fromiter(numbers, np.float64, WIDTH)

    def matrix(rows: int, columns: int, reach: float = 0.125) -> Array:
        drawn = np.fromiter(numbers, np.float64, rows * columns)
        return as_float16(reach * drawn).reshape(rows, columns)

    x = matrix(VOCABULARY, WIDTH, 1)[tokens]
    unembedding, last_norm = matrix(VOCABULARY, WIDTH), norm()
    for _ in range(LAYERS):
        attention_norm, mlp_norm = norm(), norm()
        query, key = matrix(WIDTH, WIDTH, 0.25), matrix(WIDTH, WIDTH, 0.25)
        value, output = matrix(WIDTH, WIDTH), matrix(WIDTH, WIDTH)
        gate, up, down = matrix(HIDDEN, WIDTH), matrix(HIDDEN, WIDTH), matrix(WIDTH, HIDDEN)

        y = rms_norm(x, attention_norm)
        keys = as_float16(rotated(by_head(y @ key.T)))
        scores = rotated(by_head(y @ query.T)) @ keys.transpose(0, 2, 1) / np.sqrt(HEAD_SIZE)
        powers = np.tril(np.exp(scores))
        attended = powers / powers.sum(-1, keepdims=True) @ as_float16(by_head(y @ value.T))
        x = x + attended.transpose(1, 0, 2).reshape(CONTEXT, WIDTH) @ output.T

        y = rms_norm(x, mlp_norm)
        gated = y @ gate.T
        x = x + (gated / (1 + np.exp(-gated)) * (y @ up.T)) @ down.T
    return np.asarray(rms_norm(x, last_norm) @ unembedding.T)


def sampled(logits: Array, seed: int) -> list[int]:
    """From the top 40, and of those the first 90%. RandomState is seeded as std::mt19937 is."""
    draws = np.random.RandomState(seed).randint(2**32, size=len(logits), dtype=np.uint32)
    tokens = []
    for row, draw in zip(logits.astype(np.float64), draws):
        candidates = np.argsort(-row, kind="stable")[:40]
        sums = np.cumsum(np.exp(row[candidates]))
        kept = sums[np.searchsorted(sums, 0.9 * sums[-1])]
        tokens.append(int(candidates[np.searchsorted(sums, (draw >> 8) / 2**24 * kept, "right")]))
    return tokens


def main() -> int:
    with tempfile.TemporaryDirectory() as directory:
        file = Path(directory) / "logits"
        printed = subprocess.check_output([*sys.argv[1:], "--logits", str(file)], text=True)
        found = np.fromfile(file, np.float32).reshape(CONTEXT, VOCABULARY)
    tokens = [int(word) for word in printed.splitlines()[0].split()[1:]]
    expected = logits_of(tokens[:CONTEXT])
    error = np.abs(found - expected).max()
    if "--seed" in sys.argv:
        wanted = sampled(found[PROMPT - 1:], int(sys.argv[sys.argv.index("--seed") + 1]))
    else:
        wanted = expected.argmax(-1)[PROMPT - 1:].tolist()
    same_tokens = wanted == tokens[PROMPT:]
    print(f"logits up to {np.abs(expected).max():.2f}, worst error {error:.2g}")
    print("the same tokens" if same_tokens else "other tokens")
    return 0 if error <= TOLERANCE and same_tokens else 1


if __name__ == "__main__":
    sys.exit(main())
