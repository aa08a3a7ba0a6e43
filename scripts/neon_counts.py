#!/usr/bin/env python3
"""Counts the AArch64 instructions that jobs on narrow data execute, for each element.

Each job is one call of the public interface, with scales and zero points that the compiler cannot
see. It is cross-compiled and traced under qemu, and the count covers the whole call. The same
trace goes to llvm-mca, which estimates its cycles from a model of each core, with every load in
the cache and every branch predicted. Neither figure is a timing.
"""

import argparse
import random
import shlex
import struct
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from string import Template

from neon_probe import CPUS, ROOT, Probe, compiler_command, cycles, run

FLAGS = "-O2 -march=armv8.2-a+fp16+dotprod+bf16"
ELEMENTS = 16384


@dataclass(frozen=True)
class Job:
    name: str
    call: str  # in the words of PROBE
    peer: str = ""  # XNNPACK's count in August 2026, or with a * that of plain intrinsics
    elements: int = ELEMENTS


def flat(name: str, op: str, types: str, peer: str = "") -> Job:
    """An op on dense rows of these types, the output's last. A q in front means quantized, with
    parameters of its own, and an s with those of the first."""
    views = []
    for i, word in enumerate(types.split()):
        extra = {"q": f", q[{i}]", "s": ", q[0]"}.get(word[0], "")
        views.append(f"at<{word.lstrip('qs')}>({i}, {{n}}{extra})")
    return Job(name, f"lw::apply({op}, {', '.join(views)})", peer)


def fold(name: str, how: str, source: str, result: str, elements: int, peer: str = "") -> Job:
    return Job(name, f"lw::reduce(lw::{how}, {source}, {result})", peer, elements)


WITH_PEERS = (
    flat("quantized-add", "lw::add", "qi8 qi8 qi8", "2.3-2.5"),
    flat("quantized-mul", "lw::mul", "qi8 qi8 qi8", "2.3-2.5"),
    Job("quantized-gate", "lw::apply(lw::mul, at<i8>(0, {196, 96}, q[0]), at<i8>(1, {96}, q[1]), "
        "at<i8>(2, {196, 96}, q[2]))", "2.3-2.5", 196 * 96),
    flat("quantize", "lw::identity", "f32 qi8", "1.3"),
    flat("uint8-add", "lw::add", "u8 u8 u8", "0.41*"),
    flat("int16-add", "lw::add", "i16 i16 i16", "0.75*"),
    fold("int8-row-sums", "sum", "at<i8>(0, {16, 1024})", "at<i32>(1, {16, 1})", ELEMENTS, "0.21"),
    flat("quantized-maximum", "lw::maximum", "si8 si8 si8", "0.53"),
    fold("quantized-argmax", "argmax", "at<i8>(0, {200, 80}, q[0])", "at<i32>(1, {200, 1})",
         200 * 80, "0.34*"),
    fold("max-pooling", "maximum", "at<i8>(0, {8, 2, 8, 2, 64}, q[0])",
         "at<i8>(1, {8, 1, 8, 1, 64}, q[0])", ELEMENTS, "0.12*"),
    fold("quantized-column-means", "mean", "at<i8>(0, {49, 576}, q[0])",
         "at<i8>(1, {1, 576}, q[1])", 49 * 576, "0.38"),
    fold("float32-column-means", "mean", "at<f32>(0, {49, 576})", "at<f32>(1, {1, 576})",
         49 * 576, "0.60"),
    flat("float16-add", "lw::add", "f16 f16 f16", "0.50"),
    flat("float16-mul", "lw::mul", "f16 f16 f16", "0.50"),
    flat("float16-clamp", "lw::clamp(0, 6)", "f16 f16", "0.56"),
    flat("to-bfloat16", "lw::identity", "f32 b16", "0.81"),
    flat("float32-clamp", "lw::clamp(0, 6)", "f32 f32", "1.0"),
    Job("stereo-to-planes", "lw::copy(at<i16>(0, {480, 2}, q[0]), "
        "lw::permute(at<f32>(1, {2, 480}), {1, 0}))", "1.0*", 960),
    Job("complex-power", "lw::apply([](auto re, auto im) { return re * re + im * im; }, "
        "lw::strided_view(start<f32>(0), {257}, {2}), "
        "lw::strided_view(start<f32>(0) + 1, {257}, {2}), at<f32>(1, {257}))", "2.1*", 257),
    Job("rgba-to-rgb", "lw::apply([](auto v, auto mean, auto k) { return (v - mean) * k; }, "
        "lw::strided_view(start<u8>(0), {24, 224, 3}, {896, 4, 1}), at<f32>(1, {3}), "
        "at<f32>(2, {3}), at<i8>(3, {24, 224, 3}, q[0]))", "2.0*", 24 * 224 * 3),
)

OTHERS = (
    flat("int8-sub", "lw::sub", "i8 i8 i8"),
    flat("int8-mul", "lw::mul", "i8 i8 i8"),
    flat("int8-abs", "lw::abs", "i8 i8"),
    flat("int8-add-relu", "lw::add | lw::relu", "i8 i8 i8"),
    flat("int8-where", "lw::where", "bool i8 i8 i8"),
    flat("uint8-less", "lw::less", "u8 u8 bool"),
    flat("uint8-distance", "lw::sub | lw::abs", "u8 u8 u8"),
    flat("uint8-squared-difference", "lw::squared_difference", "u8 u8 u16"),
    flat("uint8-and", "lw::bitwise_and", "u8 u8 u8"),
    flat("uint8-to-int16", "lw::identity", "u8 i16"),
    flat("uint8-to-float32", "lw::identity", "u8 f32"),
    flat("int16-mul", "lw::mul", "i16 i16 i16"),
    flat("int16-mul-to-int32", "lw::mul", "i16 i16 i32"),
    flat("int16-clamp", "lw::clamp(-99, 99)", "i16 i16"),
    flat("int16-to-uint8", "lw::identity", "i16 u8"),
    flat("uint16-equal", "lw::equal", "u16 u16 bool"),
    flat("int32-add", "lw::add", "i32 i32 i32"),
    flat("float32-to-uint8", "lw::identity", "f32 u8"),
    flat("dequantize", "lw::identity", "qi8 f32"),
    Job("requantize-int32", "lw::copy(at<i32>(0, {n}, lw::quantization{q[0].scale}), "
        "at<i8>(1, {n}, q[1]))"),
    flat("quantize-int16", "lw::identity", "f32 qi16"),
    flat("quantized-int16-add", "lw::add", "qi16 qi16 qi16"),
    flat("quantized-add-relu", "lw::add | lw::relu", "qu8 qu8 qu8"),
    flat("quantized-less", "lw::less", "si8 si8 bool"),
    flat("quantized-hard-swish", "lw::hard_swish", "qi8 qi8"),
    flat("float16-div", "lw::div", "f16 f16 f16"),
    flat("float16-add-relu", "lw::add | lw::relu", "f16 f16 f16"),
    flat("float16-greater", "lw::greater", "f16 f16 bool"),
    flat("float16-hard-swish", "lw::hard_swish", "f16 f16"),
    flat("bfloat16-add", "lw::add", "b16 b16 b16"),
    flat("from-bfloat16", "lw::identity", "b16 f32"),
    Job("float16-bias", "lw::apply(lw::add, at<f16>(0, {196, 72}), at<f16>(1, {72}), "
        "at<f16>(2, {196, 72}))", elements=196 * 72),
    Job("float16-row-scales", "lw::apply(lw::mul, at<f16>(0, {72, 196}), at<f16>(1, {72, 1}), "
        "at<f16>(2, {72, 196}))", elements=196 * 72),
    Job("uint8-add-number", "lw::apply(lw::add, at<u8>(0, {n}), at<u8>(1, {1}), at<u8>(2, {n}))"),
)

PROBE = Template("""
#include <lanewise/lanewise.hpp>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
namespace lw = lanewise;
using i8 = std::int8_t; using u8 = std::uint8_t; using i16 = std::int16_t;
using u16 = std::uint16_t; using i32 = std::int32_t;
using f32 = float; using f16 = lw::float16; using b16 = lw::bfloat16;

// Aligned as malloc leaves them, each at another offset from a cache line.
alignas(64) char memory[4][$bytes];
lw::quantization q[] = {{0.021F, 3}, {0.037F, 11}, {0.052F, 7}};
int n = $elements;
template <class T> T* start(int i) { return reinterpret_cast<T*>(memory[i] + 16); }
template <class T> auto at(int i, const lw::shape& extents, const auto&... format) {
  return lw::view(start<T>(i), extents, format...);
}

extern "C" [[gnu::noinline]] bool probe(bool (*call)(const void*), const void* closure) {
  return call(closure);
}
// The arguments are made before the count starts.
bool counted(const auto& function, const auto&... arguments) {
  const auto call = [&] { return function(arguments...).ok(); };
  bool (*erased)(const void*) = [](const void* f) { return (*static_cast<decltype(&call)>(f))(); };
  __asm__("" : "+r"(erased));
  bool ok = probe(erased, &call);
  __asm__("" : "+r"(ok));
  return ok;
}
bool (*jobs[])() = {$jobs};

int main(int, char** argv) {
  if (std::fread(memory, sizeof(memory), 1, std::fopen(argv[2], "rb")) != 1) return 2;
  return jobs[std::atoi(argv[1])]() ? 0 : 1;
}
""")
BUFFER_BYTES = 4 * 49 * 576 + 80


def data() -> bytes:
    """Bytes that are ordinary values of every type: floats from -8 to 8, in whose lower half a
    float16 is finite too."""
    rng = random.Random(1)
    floats = struct.pack(f"<{BUFFER_BYTES}f", *(rng.uniform(-8, 8) for _ in range(BUFFER_BYTES)))
    return bytes(byte & 0xbf if i % 4 == 1 else byte for i, byte in enumerate(floats))


def source(jobs: list[Job]) -> str:
    def closure(job: Job) -> str:
        function, arguments = job.call.split("(", 1)
        forward = f"[](const auto&... a) {{ return {function}(a...); }}"
        return f"[] {{ return counted({forward}, {arguments}; }}"

    return PROBE.substitute(bytes=BUFFER_BYTES, elements=ELEMENTS,
                            jobs=",\n".join(map(closure, jobs)))


def estimates(probe: Probe, trace: list[int]) -> list[int]:
    # A call costs 100 cycles in llvm-mca, and the trace has what it runs. So it becomes a jump.
    jumps = {"bl": "b", "blr": "br"}
    executed = (probe.code[address] for address in trace)
    lines = (f"{jumps.get(name, name)} {operands}\n" for name, operands in executed)
    assembly = ".arch armv8.6-a+fp16\nloop:\n" + "".join(lines)
    return [cycles(assembly, cpu, 1) for cpu in CPUS]


def print_hot_instructions(probe: Probe, trace: list[int]) -> None:
    runs = Counter(trace)
    for address in sorted(runs):
        if runs[address] * 20 > max(runs.values()):
            print(f"{runs[address]:8}  {address:x}  {'  '.join(probe.code[address])}")


def parse_arguments() -> argparse.Namespace:
    names = [job.name for job in WITH_PEERS + OTHERS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME",
                        help="by default, the jobs that have a peer; any of: " + " ".join(names))
    parser.add_argument("--others", action="store_true", help="the jobs that have no peer")
    parser.add_argument("--compiler", choices=("gcc", "clang"), help="default: both")
    parser.add_argument("--flags", default=FLAGS, help=f"default: --flags='{FLAGS}'")
    parser.add_argument("--no-estimates", action="store_true", help="skip llvm-mca, which is slow")
    parser.add_argument("--asm", action="store_true", help="print the instructions that ran most")
    parser.add_argument("--include", default=str(ROOT / "include"), metavar="DIR",
                        help="another version's headers, to compare with")
    parser.add_argument("--xsimd-include", required=True, metavar="DIR")
    arguments = parser.parse_args()
    for name in arguments.names:
        if name not in names:
            parser.error(f"unknown job '{name}'; the jobs are {' '.join(names)}")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    jobs = [job for job in WITH_PEERS + OTHERS if job.name in arguments.names]
    jobs = jobs or list(OTHERS if arguments.others else WITH_PEERS)
    cpus = () if arguments.no_estimates else CPUS
    print("For each element: executed instructions, the peer's, and llvm-mca's estimated cycles.")
    for compiler in [arguments.compiler] if arguments.compiler else ["gcc", "clang"]:
        command = compiler_command(compiler)
        print(f"\n{run([*command, '--version']).splitlines()[0]}, {arguments.flags}", flush=True)
        command += ["-std=c++20", *shlex.split(arguments.flags), "-I", arguments.include,
                    "-isystem", arguments.xsimd_include]
        with tempfile.TemporaryDirectory() as folder:
            probe = Probe(Path(folder), command, source(jobs))
            inputs = Path(folder) / "inputs"
            inputs.write_bytes(data())
            print(f"{'':26}{'count':>6}{'peer':>9}" + "".join(f"{cpu:>13}" for cpu in cpus))
            for index, job in enumerate(jobs):
                trace = probe.trace([str(index), str(inputs)])
                row = f"{job.name:26}{len(trace) / job.elements:6.2f}{job.peer:>9}"
                for total in estimates(probe, trace) if cpus else []:
                    row += f"{total / job.elements:13.2f}"
                print(row, flush=True)
                if arguments.asm:
                    print_hot_instructions(probe, trace)


if __name__ == "__main__":
    main()
