#!/usr/bin/env python3
"""Estimates the cycles per element of lanewise's AArch64 Neon loops with llvm-mca.

A small program that calls the public `apply` is cross-compiled and run under qemu. The trace shows
which instructions repeat on ordinary inputs, so rare and out-of-cache paths are left out. Those
instructions go to llvm-mca. Its figures come from a model of each core and are not timings.
"""

import argparse
import re
import shlex
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from string import Template

from neon_probe import CPUS, ROOT, Probe, compiler_command, cycles, run

# Cycles per element of XNNPACK's Neon loops on CPUS: Clang 19 at -O2, llvm-mca 19.
XNNPACK = {
    "exp": (7.4, 3.4, 1.9),
    "log": (9.9, 4.0, 2.2),
    "sin": (8.4, 3.7, 2.0),
    "rsqrt": (6.3, 2.2, 1.1),
    "sqrt": (4.0, 1.8, 1.1),
    "table": (0.75, 0.69, 0.34),
}


@dataclass(frozen=True)
class Case:
    name: str
    rival: str = ""  # the key in XNNPACK, if any, where sin stands in for cos
    op: str = ""  # if it is not the name
    arrays: str = "x y"  # the probe's, with the output last

    @property
    def element_bytes(self) -> int:
        return {"y": 4, "e": 8, "h": 2}.get(self.arrays.split()[-1], 1)

    @property
    def elements(self) -> int:
        return 32768 if self.name == "table" else 2048

    @property
    def statement(self) -> str:
        extra = ", format" if self.name == "table" else ""
        views = [f"lw::view(&{array}[0], {{count}}{extra})" for array in self.arrays.split()]
        return f"lw::apply(lw::{self.op or self.name}, {', '.join(views)}).ok()"


CASES = (
    Case("exp", "exp"),
    Case("log", "log"),
    Case("sin", "sin"),
    Case("cos", "sin"),
    Case("sqrt", "sqrt"),
    Case("rsqrt", "rsqrt"),
    Case("fast::exp", "exp"),
    Case("fast::log", "log"),
    Case("fast::sin", "sin"),
    Case("fast::cos", "sin"),
    Case("fast::sqrt", "sqrt"),
    Case("fast::rsqrt", "rsqrt"),
    Case("table", "table", op="exp", arrays="p q"),
    *map(Case, """exp2 expm1 log2 log10 log1p tanh erf sigmoid silu gelu gelu_tanh softplus
                  hard_sigmoid hard_swish fast::tanh fast::sigmoid
                  floor round reciprocal relu""".split()),
    Case("elu", op="elu(0.5)"),
    Case("leaky_relu", op="leaky_relu(0.5)"),
    Case("pow", arrays="x x y"),
    Case("exp-masked", op="exp", arrays="masked y"),
    Case("sin-nan", op="sin", arrays="masked y"),
    Case("to-float16", op="identity", arrays="x h"),
    Case("from-float16", op="identity", arrays="h y"),
    *(Case(f"to-{name}", op="identity", arrays=f"x {name}") for name in ("e4m3", "e5m2")),
    *(Case(f"from-{name}", op="identity", arrays=f"{name} y") for name in ("e4m3", "e5m2")),
    *(Case(f"double-{op}", op=op, arrays="d e") for op in ("exp", "log", "sin", "rsqrt")),
)

PROBE = Template("""
#include <lanewise/lanewise.hpp>
#include <cstdint>
#include <cstdlib>
namespace lw = lanewise;

alignas(64) float x[2048], masked[2048], y[2048];
alignas(64) double d[2048], e[2048];
alignas(64) lw::float16 h[2048];
alignas(64) lw::float8_e4m3 e4m3[2048];
alignas(64) lw::float8_e5m2 e5m2[2048];
alignas(64) std::uint8_t p[32768], q[32768];
const lw::quantization format{0.02F, 128};

extern "C" [[gnu::noinline]] bool probe(int which, int count) {
  switch (which) {
    $cases
  }
  return false;
}

int main(int, char** argv) {
  for (int i = 0; i < 2048; ++i) {
    d[i] = x[i] = 0.01F + 0.004F * static_cast<float>(i);
    masked[i] = i % 2 == 0 ? x[i] : -__builtin_inff();
  }
  return probe(std::atoi(argv[1]), std::atoi(argv[2])) ? 0 : 1;
}
""")

WRITES_NO_REGISTER = r"st|c?cm[pn]|tst|[ct]bn?z"
REGISTER_BYTES = {"q": 16, "d": 8, "x": 8, "s": 4, "w": 4, "h": 2, "b": 1}


@dataclass(frozen=True)
class Instruction:
    mnemonic: str
    operands: str
    uses_stack: bool = False

    def __str__(self) -> str:
        return f"{self.mnemonic:8} {self.operands}".rstrip()

    @property
    def is_scalar_float(self) -> bool:
        """Arithmetic on one float. Moves and reductions serve the test for rare lanes."""
        is_float = re.match(r"f(?!mov)|[su]cvtf", self.mnemonic) is not None
        return is_float and re.search(r"\bv\d+\.\d+[bhsd]", self.operands) is None

    @property
    def stored_bytes(self) -> int:
        if not self.mnemonic.startswith("st") or self.uses_stack:
            return 0
        if self.operands.startswith("{"):
            shapes = re.findall(r"v\d+\.(\d*)([bhsd])", self.operands)
            return sum(int(lanes or 1) * REGISTER_BYTES[kind] for lanes, kind in shapes)
        narrow = self.mnemonic[-1] in "bh"
        size = REGISTER_BYTES[self.mnemonic[-1] if narrow else self.operands[0]]
        return 2 * size if self.mnemonic in ("stp", "stnp") else size


@dataclass(frozen=True)
class Loop:
    instructions: list[Instruction]
    elements: int  # for each iteration, from the bytes stored
    makes_the_output: bool  # whether its iterations add up to the whole tensor

    @property
    def assembly(self) -> str:
        return "loop:\n" + "".join(f"    {instruction}\n" for instruction in self.instructions)


class LoopProbe(Probe):
    """A probe of these cases, which finds each one's inner loop."""

    def __init__(self, folder: Path, command: list[str], cases: list[Case]) -> None:
        switch = "\n".join(f"case {i}: return {case.statement};" for i, case in enumerate(cases))
        super().__init__(folder, command, PROBE.substitute(cases=switch))
        self.cases = cases

    def stack_accesses(self, trace: list[int]) -> dict[int, bool]:
        """Whether each instruction touched the stack, through sp or a pointer made from it."""
        pointers = {"sp"}
        touched = {}
        for address in trace:
            instruction = Instruction(*self.code[address])
            base = re.search(r"\[(sp|x\d+)", instruction.operands)
            touched[address] = base is not None and base[1] in pointers
            written = re.match(r"[xw](\d+), (\w+)?", instruction.operands)
            if written is None or re.match(WRITES_NO_REGISTER, instruction.mnemonic):
                continue
            if instruction.mnemonic in ("add", "sub", "mov", "and") and written[2] in pointers:
                pointers.add(f"x{written[1]}")
            else:
                pointers.discard(f"x{written[1]}")
                if instruction.mnemonic == "ldp":
                    pointers.discard(written[2])
        return touched

    def hot_loop(self, case: Case) -> Loop:
        """The repeating sequence that accounts for the most instructions."""
        trace = self.trace([str(self.cases.index(case)), str(case.elements)])
        cycle, repeats = max(repeated_cycles(trace), key=lambda c: len(c[0]) * c[1])
        top = cycle.index(min(cycle))
        on_stack = self.stack_accesses(trace[:len(trace) // 2])  # which ends amid the loop
        body = [Instruction(*self.code[a], on_stack[a]) for a in cycle[top:] + cycle[:top]]
        elements = sum(i.stored_bytes for i in body) // case.element_bytes
        return Loop(body, elements, 0.9 <= elements * repeats / case.elements <= 1)


def repeated_cycles(trace: list[int]) -> list[tuple[tuple[int, ...], int]]:
    """For recurring instructions: the commonest way back to each, and how often it was taken."""
    visits: dict[int, list[int]] = {}
    for position, address in enumerate(trace):
        visits.setdefault(address, []).append(position)
    # The instructions of one loop run equally often, and one of them can stand for all.
    by_count = {len(times): times for times in visits.values() if len(times) > 16}
    return [
        Counter(tuple(trace[a:b]) for a, b in zip(times, times[1:])).most_common(1)[0]
        for times in by_count.values()
    ]


def cycles_per_element(loop: Loop, cpu: str) -> float:
    iterations = 200
    return cycles(loop.assembly, cpu, iterations) / iterations / loop.elements


def table_row(case: Case, loop: Loop) -> str:
    body = loop.instructions
    row = (f"{case.name:14}{loop.elements:6}{len(body):7}{sum(i.uses_stack for i in body):7}"
           f"{sum(i.is_scalar_float for i in body):7}")
    if not loop.makes_the_output:
        return row + "    no estimate: this loop's stores do not add up to the output; see --asm"
    for i, cpu in enumerate(CPUS):
        ours = cycles_per_element(loop, cpu)
        if not case.rival:
            row += f"{ours:8.2f}{'':15}"
            continue
        theirs = XNNPACK[case.rival][i]
        row += f"{ours:8.2f} /{theirs:5.2f} ={ours / theirs:5.2f} "
    if any(i.mnemonic in ("bl", "blr") for i in body):
        row += " (has a call, which llvm-mca prices at 100 cycles)"
    return row.rstrip()


def parse_arguments() -> argparse.Namespace:
    names = [case.name for case in CASES]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="any of: " + " ".join(names))
    parser.add_argument("--xsimd-include", required=True, metavar="DIR")
    parser.add_argument("--asm", metavar="NAME", help="print this loop's instructions too")
    parser.add_argument("--compiler", choices=("gcc", "clang"), help="default: both")
    parser.add_argument("--flags", default="-O2", help="as in --flags='-O3 -mcpu=cortex-a55'")
    arguments = parser.parse_args()
    if arguments.asm:
        arguments.names.append(arguments.asm)
    for name in arguments.names:
        if name not in names:
            parser.error(f"unknown loop '{name}'; the loops are {' '.join(names)}")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    cases = [case for case in CASES if case.name in arguments.names or not arguments.names]
    print("Estimates from llvm-mca, not timings. Each core: our cycles per element / XNNPACK's.\n"
          "cos is set beside XNNPACK's sin. In one iteration:\n"
          "elements, instructions, stack loads and stores, scalar floating-point instructions.")
    for compiler in [arguments.compiler] if arguments.compiler else ["gcc", "clang"]:
        command = compiler_command(compiler)
        print(f"\n{run([*command, '--version']).splitlines()[0]}, {arguments.flags}", flush=True)
        command += ["-std=c++20", *shlex.split(arguments.flags), "-I", str(ROOT / "include"),
                    "-isystem", arguments.xsimd_include]
        with tempfile.TemporaryDirectory() as folder:
            probe = LoopProbe(Path(folder), command, cases)
            print(f"{'':14} elems  instr  stack scalar    "
                  + "".join(f"{cpu:23}" for cpu in CPUS).rstrip())
            for case in cases:
                loop = probe.hot_loop(case)
                print(table_row(case, loop), flush=True)
                if case.name == arguments.asm:
                    print(loop.assembly)


if __name__ == "__main__":
    main()
