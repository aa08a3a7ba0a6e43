"""bits.cpp on each target and toolchain that has no test suite of its own, and the code's size."""

import functools
import re
from pathlib import Path

import pytest

from harness import ROOT, WARNINGS, WASM, compile_cpp, run, run_x86

HERE = Path(__file__).resolve().parent
BITS = ["-Wno-psabi", "-isystem", ROOT / "tests", HERE / "bits.cpp"]
AVX2 = "-march=x86-64-v3"
NODE = ["node", "--no-warnings", ROOT / "scripts/wasi.mjs"]
CORTEX_M = "-Os -mthumb -fno-exceptions -fno-rtti"
M4 = f"{CORTEX_M} -mcpu=cortex-m4 -mfloat-abi=hard -mfpu=fpv4-sp-d16"


def assert_passed(output, backend):
    assert re.fullmatch(rf"{backend}: 0 of \d+ checks failed\n", output), output


def compile_without_xsimd(compiler, *arguments):
    run(compiler, "-std=c++20", *WARNINGS, "-I", ROOT / "include", *arguments)


@functools.cache
def newest(compiler):
    """The newest GCC or Clang on conda-forge."""
    prefix = ROOT / "build/ci/newest"
    if not (prefix / "bin/clang++").exists():
        run("micromamba", "create", "-y", "-q", "-p", prefix, "--override-channels",
            "-c", "conda-forge", "gxx_impl_linux-64", "clangxx")
    return prefix / "bin" / {"gcc": "x86_64-conda-linux-gnu-g++", "clang": "clang++"}[compiler]


def test_webassembly(tmp_path):
    compile_cpp("clang++-19", *WASM.split(), "-msimd128", "-O1", *BITS, "-o", tmp_path / "program")
    assert_passed(run(*NODE, tmp_path / "program"), "wasm")


@pytest.mark.parametrize("board, flags", [("an386", M4), ("an385", f"{CORTEX_M} -mcpu=cortex-m3")],
                         ids=["m4", "m3"])
def test_cortex_m(tmp_path, board, flags):
    start, program = tmp_path / "start.o", tmp_path / "program"
    run("arm-none-eabi-g++", *flags.split(), "-c", HERE / "cortex_m.S", "-o", start)
    compile_without_xsimd("arm-none-eabi-g++", *flags.split(), *BITS, start,
                          "--specs=rdimon.specs", "-Wl,--gc-sections,--section-start=.vectors=0",
                          "-Wl,--undefined=vectors", "-o", program)
    assert not re.search(r" fmaf?\n", run("arm-none-eabi-nm", program))
    assert_passed(run("timeout", "300", "qemu-system-arm", "-M", f"mps2-{board}", "-semihosting",
                      "-nic", "none", "-display", "none", "-kernel", program), "scalar")


@pytest.mark.parametrize("calls, kib", [("-DONE_CALL", 10), ("-DALL_CALLS", 55)])
def test_cortex_m_code_is_small_and_needs_no_heap(tmp_path, calls, kib):
    # With no system calls to link against, newlib's allocator would lack _sbrk.
    compile_without_xsimd("arm-none-eabi-g++", *M4.split(), calls, HERE / "calls.cpp",
                          "-Wno-psabi", "-ffunction-sections", "-fdata-sections", "-nostartfiles",
                          "-Wl,--gc-sections,--entry=main", "-o", tmp_path / "program")
    assert not re.search("malloc|sbrk|operator new",
                         run("arm-none-eabi-nm", "-C", tmp_path / "program"))
    text = run("arm-none-eabi-size", tmp_path / "program").splitlines()[1].split()[0]
    assert int(text) <= kib * 1024


@pytest.mark.parametrize("compiler, flags, qemu", [
    ("riscv64-linux-gnu-g++", "-O1", "qemu-riscv64"),
    ("clang++-19", "-O1 --target=riscv64-linux-gnu", "qemu-riscv64"),
    ("arm-linux-gnueabihf-g++", "-O1 -mfpu=neon", "qemu-arm -cpu cortex-a9"),
], ids=["riscv-gcc", "riscv-clang", "armv7-without-vfpv4"])
def test_scalar_under_qemu(tmp_path, compiler, flags, qemu):
    compile_without_xsimd(compiler, *flags.split(), "-static", *BITS, "-o", tmp_path / "program")
    assert_passed(run(*qemu.split(), tmp_path / "program"), "scalar")


def test_clang_for_armv8_2(tmp_path):
    compile_cpp("clang++-19", "--target=aarch64-linux-gnu", "-march=armv8.2-a+fp16+dotprod+bf16",
                "-O1", "-static", *BITS, "-o", tmp_path / "program")
    assert_passed(run("qemu-aarch64", tmp_path / "program"), "neon64")


def test_mingw_under_wine(tmp_path):
    program = tmp_path / "program.exe"
    compile_cpp("x86_64-w64-mingw32-g++", "-O1", AVX2, "-static", *BITS, "-o", program)
    env = {"WINEPREFIX": str(tmp_path / "wine"), "WINEDEBUG": "-all",
           "WINEDLLOVERRIDES": "mscoree,mshtml="}
    try:
        assert_passed(run("wine", program, env=env), "avx2")
    finally:
        run("wineserver", "--wait", env=env)


@pytest.mark.parametrize("compiler, flags, backend", [
    ("g++", f"-Os {AVX2}", "avx2"),
    # As Clang for Windows. libstdc++ cannot do without GCC's macros.
    ("clang++-19", "-O0 -fgnuc-version=0 -stdlib=libc++", "sse2"),
    ("newest gcc", f"-O1 {AVX2} -static", "avx2"),
    ("newest clang", f"-O1 {AVX2} -static", "avx2"),
])
def test_on_this_cpu(tmp_path, compiler, flags, backend):
    command = newest(compiler.split()[1]) if " " in compiler else compiler
    compile_cpp(command, *flags.split(), *BITS, "-o", tmp_path / "program")
    assert_passed(run_x86(tmp_path / "program", flags), backend)


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("flags, backend, lanes", [
    ("", "sse2", 4), ("-march=x86-64-v4", "avx512", 16),
    ("-mavx10.1", "avx512", 16), ("-march=x86-64-v4 -mno-avx512dq", "avx2", 16),
])
def test_the_newest_compilers_pick_the_back_end(tmp_path, compiler, flags, backend, lanes):
    (tmp_path / "user.cpp").write_text(f"""
        #include <lanewise/lanes/native.hpp>
        static_assert(__builtin_strcmp(lanewise::native::name, "{backend}") == 0);
        static_assert(xsimd::batch<float>::size == {lanes});""")
    compile_cpp(newest(compiler), *flags.split(), "-fsyntax-only", tmp_path / "user.cpp")


@pytest.mark.parametrize("compiler", ["g++", "clang++-19"])
def test_integers_reductions_and_workloads_under_fast_math(tmp_path, compiler):
    # Linking with the flag also makes the process flush subnormals.
    compile_cpp(compiler, "-O2", "-ffast-math", AVX2, "-isystem", ROOT / "tests",
                HERE / "results.cpp", "-o", tmp_path / "program")
    assert_passed(run_x86(tmp_path / "program", AVX2), "avx2")
