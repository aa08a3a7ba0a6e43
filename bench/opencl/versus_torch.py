#!/usr/bin/env python3
"""Times the OpenCL back end and PyTorch in turn on one NVIDIA GPU, and prints a table."""

import argparse
import functools
import itertools
import statistics
import subprocess
import sys
import time
from typing import Callable, Iterator

import torch
from torch.nn import functional

# These and the inputs are as in speed.cpp.
RUNS_PER_BATCH = 20
BATCHES = 7
BYTES = 1 << 30
OPS = ["abs", "neg", "exp", "log", "sqrt", "rsqrt", "sin", "log1p", "log2", "log10"]
ACTIVATIONS: dict[str, Callable[[torch.Tensor], torch.Tensor]] = {
    "relu": torch.relu,
    "leaky_relu": functional.leaky_relu,
    "tanh": torch.tanh,
    "sigmoid": torch.sigmoid,
    "erf": torch.erf,
    "expm1": torch.expm1,
    "exp2": torch.exp2,
    "silu": functional.silu,
    "gelu": functional.gelu,
    "gelu_tanh": functools.partial(functional.gelu, approximate="tanh"),
    "softplus": functional.softplus,
    "elu": functional.elu,
    "hard_sigmoid": functional.hardsigmoid,
    "hard_swish": functional.hardswish,
}

Run = Callable[[], object]


def inputs(dtype: str, lowest: float = -8) -> torch.Tensor:
    x = torch.empty(BYTES, dtype=torch.uint8, device="cuda").view(getattr(torch, dtype))
    return x.random_() if dtype == "uint8" else x.uniform_(lowest, 8)


def packed(dtype: str) -> torch.Tensor:
    return inputs(dtype)[:64 * 1024 * 3072].view(64, 1024, 3072)


def copy_of(x: torch.Tensor) -> Run:
    return functools.partial(torch.empty(x.shape, dtype=x.dtype, device="cuda").copy_, x)


def unary_cases(dtype: str) -> Iterator[tuple[str, Run]]:
    x = inputs(dtype, 0.01)
    for op in OPS:
        yield op, functools.partial(getattr(torch, op), x)
    x = inputs(dtype)
    for op, function in ACTIVATIONS.items():
        yield op, functools.partial(function, x)
    yield "signed-log", functools.partial(torch.log, x)


def matrix_cases(dtype: str) -> Iterator[tuple[str, Run]]:
    def matrix(lowest: float = -8) -> torch.Tensor:
        return inputs(dtype, lowest)[:32768 * 4096].view(32768, 4096)

    x, y = matrix(), matrix()
    row, column = y[0].clone(), y[:, :1].clone()
    yield "add", lambda: x + y
    yield "bias-add", lambda: x + row
    yield "scale-rows", lambda: x * column
    yield "swiglu", lambda: functional.silu(x) * y
    yield "pow", functools.partial(torch.pow, matrix(0.01), matrix(0.01))
    yield "softmax", lambda: x.softmax(-1)
    yield "log_softmax", lambda: x.log_softmax(-1)
    yield "rms_norm", lambda: functional.rms_norm(x, [4096], row, 1e-5)
    yield "layer_norm", lambda: functional.layer_norm(x, [4096], row, row, 1e-5)
    yield "row-sums", lambda: x.sum(1)
    yield "column-sums", lambda: x.sum(0)
    yield "whole-sum", x.sum
    yield "argmax", lambda: x.argmax(1)
    yield "matrix-vector", lambda: x @ row
    yield "softmax-128", lambda: x.view(-1, 128).softmax(-1)
    yield "softmax-131072", lambda: x.view(-1, 131072).softmax(-1)
    yield "transpose", copy_of(x[:16384].view(8192, 8192).T)


def cases() -> Iterator[tuple[str, Run]]:
    """The name of each of our cases, with PyTorch's calls, whose outputs come from its pool."""
    yield "copy", copy_of(inputs("uint8"))
    for dtype in ["float32", "float16"]:
        for name, run in itertools.chain(unary_cases(dtype), matrix_cases(dtype)):
            yield f"{name} {dtype}", run
    # PyTorch has no quantized form of these ops on a GPU, so they stand beside its copy.
    for op in ["abs", "exp", "gelu"]:
        yield f"{op} int8", copy_of(inputs("uint8"))
    for dtype in ["float32", "float16", "uint8"]:
        yield f"third {dtype}", copy_of(packed(dtype)[..., 1024:2048])

    third = packed("float32")[..., 1024:2048]
    between = torch.empty(third.shape, device="cuda")
    half = torch.empty_like(between, dtype=torch.float16)
    yield "third-exp-half float32", lambda: half.copy_(torch.exp(third, out=between))
    yield "odd-third uint8", copy_of(packed("uint8")[..., 1023:2047])
    yield "rgb uint8", copy_of(inputs("uint8").view(-1, 4)[:, :3])


def time_torch(run: Run) -> float:
    run()
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(RUNS_PER_BATCH):
        run()
    torch.cuda.synchronize()
    return (time.perf_counter() - start) / RUNS_PER_BATCH


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the path of lanewise-opencl-bench")
    parser.add_argument("words", nargs="*", help="time only the cases whose names hold one")
    arguments = parser.parse_args()
    command = [arguments.program, "--serve"]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as ours:
        assert ours.stdin is not None and ours.stdout is not None
        device = ours.stdout.readline().strip()
        if device != torch.cuda.get_device_name():
            sys.exit(f"lanewise runs on '{device}', PyTorch on '{torch.cuda.get_device_name()}'")
        print(f"{device}, PyTorch {torch.__version__}; GB/s read plus written")
        print(f"{'case':24} {'lanewise':>9} {'PyTorch':>9} {'ratio':>6}")
        for name, run in cases():
            if arguments.words and not any(word in name for word in arguments.words):
                continue
            pairs = []
            for _ in range(BATCHES):
                print(name, file=ours.stdin, flush=True)
                answer = ours.stdout.readline()
                if not answer:
                    sys.exit(f"{command[0]} stopped at '{name}'")
                seconds, moved = map(float, answer.split())
                pairs.append((moved / seconds / 1e9, moved / time_torch(run) / 1e9))
            mine, theirs = map(statistics.median, zip(*pairs))
            ratio = statistics.median(a / b for a, b in pairs)
            print(f"{name:24} {mine:9.0f} {theirs:9.0f} {ratio:6.2f}", flush=True)


if __name__ == "__main__":
    main()
