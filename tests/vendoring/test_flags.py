"""The user's compiler, flags and macros."""

import re

import pytest

from harness import HERE, ROOT, compile_cpp, run, run_x86

PROGRAMS = HERE / "programs"
AARCH64 = "aarch64-linux-gnu-g++"
AVX2 = "-march=x86-64-v3"
AVX512_VBMI = "-march=x86-64-v4 -mavx512ifma -mavx512vbmi"


@pytest.mark.parametrize("compiler, flags", [
    ("g++", f"-std=c++23 {AVX2}"),
    ("clang++-16", "-std=c++20"),
])
def test_no_exceptions_no_rtti_and_min_max_macros(tmp_path, compiler, flags):
    compile_cpp(compiler, *flags.split(), "-fno-exceptions", "-fno-rtti",
                PROGRAMS / "everything.cpp", "-o", tmp_path / "program")
    run_x86(tmp_path / "program", flags)


@pytest.mark.parametrize("compiler, flags", [
    ("x86_64-w64-mingw32-g++", AVX512_VBMI),
    ("clang++-19", f"-std=c++23 {AVX512_VBMI}"),
    ("clang++-19", "--target=aarch64-linux-gnu"),
    ("clang++-19", "--target=arm-linux-gnueabihf -mfpu=neon-vfpv4"),
])
def test_compiles_silently(compiler, flags):
    compile_cpp(compiler, *flags.split(), "-fsyntax-only", PROGRAMS / "everything.cpp")


@pytest.mark.parametrize("compiler, flags", [
    ("g++", AVX2),
    ("clang++-19", ""),
    ("clang++-19", "-DLANEWISE_SCALAR_ONLY"),
    ("clang++-19", "-DLANEWISE_SCALAR_ONLY -fno-finite-math-only"),
    (AARCH64, ""),
])
def test_fast_math_keeps_the_bounds(tmp_path, compiler, flags):
    judge, user, program = tmp_path / "judge.o", tmp_path / "user.o", tmp_path / "program"
    support = ["-isystem", ROOT / "tests"]
    compile_cpp(compiler, *support, "-DLANEWISE_SCALAR_ONLY", "-c",
                PROGRAMS / "fast_math_judge.cpp", "-o", judge)
    compile_cpp(compiler, *support, "-O2", "-ffast-math", *flags.split(), "-c",
                PROGRAMS / "fast_math_user.cpp", "-o", user)
    # Linking with the flag also makes the process flush subnormals.
    run(compiler, "-ffast-math", "-static", judge, user, "-o", program)
    if compiler == AARCH64:
        run("qemu-aarch64", program)
    else:
        run_x86(program, flags)


@pytest.mark.parametrize("compiler", ["g++", "clang++-19"])
def test_the_optimiser_keeps_a_kernels_prefetches(tmp_path, compiler):
    source, assembly = tmp_path / "user.cpp", tmp_path / "user.s"
    source.write_text("""
        #include <lanewise/lanewise.hpp>
        namespace lw = lanewise;
        bool f(const float* x, float* y, int n) {
          return lw::apply(lw::exp, lw::view(x, {n}), lw::view(y, {n})).ok();
        }""")
    compile_cpp(compiler, "-O2", AVX2, "-S", source, "-o", assembly)
    kernel = re.search(r"^\w*transform_blocks[\w.]*:.*?\.cfi_endproc", assembly.read_text(),
                       re.MULTILINE | re.DOTALL)
    assert "prefetcht0" in kernel[0]
