#!/usr/bin/env python3
"""Compare the compile time of one lw::apply with that of one xsimd::exp.

usage: compile_time.py [COMPILER [FLAG...]]    (default: c++ -O2 -march=native)
"""

import os
import resource
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ROUNDS = 5
SOURCES = {
    "xsimd::exp": """
        #include <xsimd/xsimd.hpp>
        void f(const float* x, float* y) {
          xsimd::exp(xsimd::load_unaligned(x)).store_unaligned(y);
        }""",
    "lw::apply": """
        #include <lanewise/lanewise.hpp>
        namespace lw = lanewise;
        bool f(const float* x, float* y, int n) {
          return lw::apply(lw::exp, lw::view(x, {n}), lw::view(y, {n})).ok();
        }""",
}


def xsimd_flags() -> list[str]:
    libraries = subprocess.check_output([ROOT / "dev", "deps"], text=True).strip()
    return subprocess.check_output(["pkg-config", "--cflags", "xsimd"], text=True,
                                   env={**os.environ, "PKG_CONFIG_PATH": libraries}).split()


def cpu_seconds(command: list[str], source: str) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, input=source, text=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    compiler = sys.argv[1:] or ["c++", "-O2", "-march=native"]
    command = [*compiler, "-std=c++20", f"-I{ROOT / 'include'}", *xsimd_flags(),
               "-xc++", "-c", "-", "-o", os.devnull]
    rounds = [[cpu_seconds(command, source) for source in SOURCES.values()] for _ in range(ROUNDS)]
    best = [min(times) for times in zip(*rounds)]
    print(f"{' '.join(compiler)}: CPU time, best of {ROUNDS} interleaved rounds")
    for name, seconds in zip(SOURCES, best):
        print(f"{name:<12}{seconds:6.2f} s")
    print(f"{'ratio':<12}{best[1] / best[0]:6.2f}")


if __name__ == "__main__":
    main()
