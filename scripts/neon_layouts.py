#!/usr/bin/env python3
"""Counts the AArch64 instructions that each layouts/ benchmark executes, beside its plain loop.

usage: neon_layouts.py PROGRAM [NAME]    (./dev neon-counts --layouts [NAME] builds and runs it)

The count comes from qemu's trace: each block's length times its runs. It is not a timing.
"""

import math
import subprocess
import sys
import tempfile
from collections import Counter
from typing import Iterable


def counts_between_markers(trace: Iterable[bytes]) -> list[int]:
    lengths: dict[bytes, int] = {}  # by the block's place in qemu's cache
    runs: Counter[bytes] = Counter()
    counts = []
    listed = 0
    counting = False
    for line in trace:
        if not line.startswith(b"Trace"):
            listed = 0 if line.startswith(b"IN:") else listed + line.startswith(b"0x")
            continue
        if listed:  # a block is listed just before its first run
            lengths[line] = listed
            listed = 0
        if line.endswith(b" count_marker\n"):
            if counting:
                counts.append(sum(lengths[block] * n for block, n in runs.items()))
                runs.clear()
            counting = not counting
        elif counting:
            runs[line] += 1
    return counts


def main() -> None:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    command = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", "-d", "in_asm,exec,nochain"]
    with tempfile.TemporaryFile("w+") as printed:
        with subprocess.Popen([*command, *sys.argv[1:]], stdout=printed,
                              stderr=subprocess.PIPE) as qemu:
            counts = counts_between_markers(qemu.stderr or [])
        printed.seek(0)
        names = printed.read().split()
    if qemu.returncode != 0 or not names or len(counts) != 2 * len(names):
        sys.exit(f"no benchmark matches, or the run failed (status {qemu.returncode})")
    print(f"{'executed instructions':<30}{'lanewise':>12}{'plain loop':>12}{'ratio':>8}")
    ratios = []
    for name, ours, loop in zip(names, counts[::2], counts[1::2]):
        ratios.append(ours / loop)
        print(f"{name:<30}{ours:>12,}{loop:>12,}{ratios[-1]:>8.2f}")
    print(f"{'geometric mean':<54}{math.prod(ratios) ** (1 / len(ratios)):>8.2f}")


if __name__ == "__main__":
    main()
