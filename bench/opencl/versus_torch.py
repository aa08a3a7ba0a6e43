#!/usr/bin/env python3
"""Times the OpenCL back end and PyTorch in turn on one NVIDIA GPU, and prints a table."""

import argparse
import functools
import statistics
import subprocess
import sys
import time
from typing import Callable, Iterator

import torch

# These and the inputs are as in speed.cpp.
RUNS_PER_BATCH = 20
BATCHES = 7
BYTES = 1 << 30
OPS = ["abs", "neg", "exp", "log", "sqrt", "rsqrt", "sin"]

Run = Callable[[], object]


def inputs(dtype: str, lowest: float = 0.01) -> torch.Tensor:
    x = torch.empty(BYTES, dtype=torch.uint8, device="cuda").view(getattr(torch, dtype))
    return x.random_() if dtype == "uint8" else x.uniform_(lowest, 8)


def packed(dtype: str) -> torch.Tensor:
    return inputs(dtype)[:64 * 1024 * 3072].view(64, 1024, 3072)


def copy_of(x: torch.Tensor) -> Run:
    return functools.partial(torch.empty(x.shape, dtype=x.dtype, device="cuda").copy_, x)


def cases() -> Iterator[tuple[str, Run]]:
    """The name of each of our cases, with PyTorch's calls. No output is allocated in a run."""
    yield "copy", copy_of(inputs("uint8"))
    for dtype in ["float32", "float16"]:
        x = inputs(dtype)
        y = torch.empty_like(x)
        for op in OPS:
            yield f"{op} {dtype}", functools.partial(getattr(torch, op), x, out=y)
        yield f"signed-log {dtype}", functools.partial(torch.log, inputs(dtype, -8), out=y)
    # PyTorch has no quantized form of these ops on a GPU, so they stand beside its copy.
    for op in OPS:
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
    command = [parser.parse_args().program, "--serve"]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as ours:
        assert ours.stdin is not None and ours.stdout is not None
        device = ours.stdout.readline().strip()
        if device != torch.cuda.get_device_name():
            sys.exit(f"lanewise runs on '{device}', PyTorch on '{torch.cuda.get_device_name()}'")
        print(f"{device}, PyTorch {torch.__version__}; GB/s read plus written")
        print(f"{'case':24} {'lanewise':>9} {'PyTorch':>9} {'ratio':>6}")
        for name, run in cases():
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
