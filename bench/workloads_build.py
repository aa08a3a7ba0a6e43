#!/usr/bin/env python3
"""Measure what a file pays for using workloads: compile time and code size.

usage: workloads_build.py [COMPILER [FLAG...]]    (default: c++ -O2 -march=native)
"""

import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.dont_write_bytecode = True
sys.path.insert(0, str(ROOT / "scripts"))
from compile_time import SOURCES, cpu_seconds, xsimd_flags  # noqa: E402

ROUNDS = 3
WORKLOAD = """
    #include <lanewise/workload.hpp>
    namespace lw = lanewise;
    bool f(const lw::descriptor& what, const lw::tensor_info& in, const lw::tensor_info& out,
           std::span<const std::byte> x, std::span<std::byte> y) {
      return lw::workload{what, in, out}.execute(x, y).ok();
    }"""


def main() -> None:
    compiler = sys.argv[1:] or ["c++", "-O2", "-march=native"]
    with tempfile.TemporaryDirectory() as folder:
        target = f"{folder}/workload.o"
        command = [*compiler, "-std=c++20", f"-I{ROOT / 'include'}", *xsimd_flags(),
                   "-xc++", "-c", "-", "-o", target]
        rounds = [[cpu_seconds(command, source) for source in (SOURCES["xsimd::exp"], WORKLOAD)]
                  for _ in range(ROUNDS)]
        code = int(subprocess.check_output(["size", target], text=True).splitlines()[1].split()[0])
    yardstick, seconds = (min(times) for times in zip(*rounds))
    print(f"{' '.join(compiler)}: CPU time, best of {ROUNDS} interleaved rounds")
    print(f"one xsimd::exp {yardstick:6.1f} s")
    print(f"a workload     {seconds:6.1f} s")
    print(f"its code       {code / 1024:6.0f} KiB")


if __name__ == "__main__":
    main()
