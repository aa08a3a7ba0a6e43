"""Checks lanewise-mobilenet, whose path is the argument, against NumPy in float64.

Each step starts from the program's own inputs to it, so its result must be the nearest value that
the output's type has. The two networks must also agree with each other at the end.
"""

import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[Any]

SIDE, PATCH, CHANNELS = 16, 4, 24
# What float32 arithmetic may add to the half step of the output's rounding.
ARITHMETIC_ERROR = 4e-6
# How far a probability in int8 may lie from the one in float16: about five steps of its own.
QUANTIZATION_ERROR = 0.02


def hard_sigmoid(x: Array) -> Array:
    return np.asarray(np.clip(x + 3, 0, 6) / 6)


def by_channel(x: Array) -> Array:
    return x.reshape(-1, CHANNELS)


STEPS: dict[str, Callable[[dict[str, Array]], Array]] = {
    "input": lambda t: (
        (t["frame"].reshape(72, 96, 4)[4:68, 16:80, :3] - [123.7, 116.3, 103.5])
        / [58.4, 57.1, 57.4]),
    "stem": lambda t: np.einsum("yixj,ijc->yxc", t["input"].reshape(SIDE, PATCH, SIDE, -1),
                                t["stem_weights"].reshape(PATCH, -1, CHANNELS)),
    "features": lambda t: t["stem"] * hard_sigmoid(t["stem"]),
    "squeezed": lambda t: by_channel(t["features"]).mean(0),
    "excited": lambda t: by_channel(t["gate_weights"]) @ t["squeezed"],
    "gate": lambda t: hard_sigmoid(t["excited"]),
    "gated": lambda t: by_channel(t["features"]) * t["gate"],
    "residual": lambda t: t["gated"] + t["stem"],
    "pooled": lambda t: t["residual"].reshape(SIDE // 2, 2, SIDE // 2, 2, CHANNELS).max((1, 3)),
    "summary": lambda t: by_channel(t["pooled"]).mean(0),
    "logits": lambda t: by_channel(t["class_weights"]) @ t["summary"],
    "probabilities": lambda t: np.exp(t["logits"]) / np.exp(t["logits"]).sum(),
}


def check(kind: str, dumped: dict[str, Array]) -> tuple[bool, Array]:
    """Whether every step is right, and the probabilities."""
    values = {"frame": dumped["frame"][2:]}
    for name, line in dumped.items():
        if name.startswith(kind):
            values[name.split("/")[1]] = (line[2:] - line[1]) * line[0]
    right = True
    for name, step in STEPS.items():
        exact = step(values).ravel()
        if kind == "int8":
            spacing, zero = dumped[f"int8/{name}"][:2]
            exact = np.clip(exact, (-128 - zero) * spacing, (127 - zero) * spacing)
        else:
            spacing = np.spacing(np.abs(exact).astype(np.float16)).astype(np.float64)
        excess = (np.abs(values[name] - exact) - spacing / 2).max()
        print(f"{kind} {name}: from {exact.min():.2f} to {exact.max():.2f}, "
              f"{max(excess, 0):.1e} beyond half a step")
        right &= excess <= ARITHMETIC_ERROR
    return right, values["probabilities"]


def main() -> int:
    with tempfile.TemporaryDirectory() as directory:
        file = Path(directory) / "tensors"
        subprocess.run([*sys.argv[1:], "--dump", str(file)], check=True)
        lines = [line.split() for line in file.read_text(encoding="ascii").splitlines()]
    dumped = {name: np.array(numbers, np.float64) for name, *numbers in lines}
    int8_is_right, in_int8 = check("int8", dumped)
    float16_is_right, in_float16 = check("float16", dumped)
    apart = np.abs(in_int8 - in_float16).max()
    print(f"the probabilities lie up to {apart:.3f} apart")
    return 0 if int8_is_right and float16_is_right and apart <= QUANTIZATION_ERROR else 1


if __name__ == "__main__":
    sys.exit(main())
