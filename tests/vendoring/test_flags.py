"""The user's compiler, flags and macros."""

import functools
import re

import pytest

from harness import HERE, ROOT, WASM, compile_cpp, include_dir, run, run_x86

PROGRAMS = HERE / "programs"
AARCH64 = "aarch64-linux-gnu-g++"
AVX2 = "-march=x86-64-v3"
AVX512_VBMI = "-march=x86-64-v4 -mavx512ifma -mavx512vbmi"


@pytest.mark.parametrize("compiler, flags", [
    ("g++", f"-std=gnu++23 {AVX2}"),
    ("clang++-16", "-std=c++20"),
])
def test_no_exceptions_no_rtti_and_common_macros(tmp_path, compiler, flags):
    compile_cpp(compiler, *flags.split(), "-fno-exceptions", "-fno-rtti",
                PROGRAMS / "everything.cpp", "-o", tmp_path / "program")
    run_x86(tmp_path / "program", flags)


@pytest.mark.parametrize("compiler, flags", [
    ("x86_64-w64-mingw32-g++", AVX512_VBMI),
    ("clang++-19", f"-std=c++23 {AVX512_VBMI}"),
    ("clang++-19", "--target=aarch64-linux-gnu -march=armv8.2-a+fp16+dotprod+bf16"),
    ("clang++-19", "--target=arm-linux-gnueabihf -mfpu=neon-vfpv4"),
    ("clang++-19", f"{WASM} -msimd128"),
])
def test_compiles_silently(compiler, flags):
    compile_cpp(compiler, *flags.split(), "-fsyntax-only", PROGRAMS / "everything.cpp")


def test_libcxx(tmp_path):
    compile_cpp("clang++-19", "-stdlib=libc++", "-include", "lanewise/opencl.hpp",
                "-include", "lanewise/dlpack.hpp", "-isystem", include_dir("dlpack"),
                PROGRAMS / "everything.cpp", "-o", tmp_path / "program")
    run(tmp_path / "program")


@pytest.mark.parametrize("compiler, flags, backend", [
    ("g++", "-mavx512f -mavx512bw -mavx512dq -mavx512vl -mfma", "avx512"),
    ("g++", "-mavx512vbmi2 -mavx512vnni -mavx512ifma -mavx512pf -mfma", "avx2"),
    ("clang++-19", "-march=x86-64-v4 -mavx512vbmi", "avx512"),
    ("clang++-19", "-march=sapphirerapids -mno-evex512", "avx2"),
])
def test_incomplete_avx512_gives_the_best_back_end_that_works(tmp_path, compiler, flags, backend):
    compile_cpp(compiler, *flags.split(), "-S", HERE / "consumer/main.cpp", "-o", tmp_path / "s")
    assert re.findall(r'"(scalar|sse2|avx2|avx512)"', (tmp_path / "s").read_text()) == [backend]


def namespace_under(command):
    return run(*command.split(), "-std=c++20", "-E", "-P", "-xc++", "-include",
               ROOT / "include/lanewise/core/config.hpp", "-", input="LANEWISE_ISA").split()[-1]


def test_targets_with_different_instructions_have_different_short_namespaces():
    x86 = ["x86-64", "core2", "x86-64-v2", "sandybridge", "bdver2", "x86-64-v3", "znver3",
           "alderlake", "x86-64-v4", "cascadelake", "cooperlake", "icelake-server",
           "sapphirerapids", "x86-64-v4 -mno-avx512cd", "x86-64-v3 -mno-bmi2",
           "x86-64 -ffast-math", "x86-64 -ffinite-math-only", "x86-64 -DLANEWISE_SCALAR_ONLY"]
    arm64 = ["8-a", "8-a+nosimd", "8.1-a", "8.2-a+fp16", "8.2-a+dotprod", "8.2-a+i8mm",
             "8.2-a+bf16", "8.3-a", "8.5-a", "8.2-a+sve", "8.2-a+sve -msve-vector-bits=256", "9-a"]
    arm = ["7-a+vfpv3", "7-a+neon", "7-a+neon-vfpv4", "7ve+neon-vfpv4", "8-a+simd"]
    names = [namespace_under(command + target) for command, targets in [
        ("g++ -march=", x86), (f"{AARCH64} -march=armv", arm64),
        ("arm-linux-gnueabihf-g++ -march=armv", arm),
        ("clang++-19 -march=x86-64-v4 ", ["-mapxf", "-mapxf -mno-evex512"]),
    ] for target in targets]
    assert len(set(names)) == len(names), names
    assert max(map(len, names)) < 36 and namespace_under(f"g++ {AVX2}") == "x86_v3"


@pytest.fixture(scope="module")
def judge_for(tmp_path_factory):
    """The judge is built once for each CPU."""
    @functools.cache
    def build(compiler):
        judge = tmp_path_factory.mktemp("judge") / "judge.o"
        compile_cpp(compiler, "-isystem", ROOT / "tests", "-DLANEWISE_SCALAR_ONLY", "-c",
                    PROGRAMS / "fast_math_judge.cpp", "-o", judge)
        return judge
    return lambda compiler: build(AARCH64 if compiler == AARCH64 else "g++")


@pytest.mark.parametrize("compiler, flags", [
    ("g++", AVX2),
    ("clang++-19", ""),
    ("clang++-19", "-DLANEWISE_SCALAR_ONLY"),
    ("clang++-19", "-DLANEWISE_SCALAR_ONLY -fno-finite-math-only"),
    (AARCH64, ""),
])
def test_fast_math_keeps_the_bounds(tmp_path, judge_for, compiler, flags):
    judge, user, program = judge_for(compiler), tmp_path / "user.o", tmp_path / "program"
    compile_cpp(compiler, "-isystem", ROOT / "tests", "-O2", "-ffast-math", *flags.split(), "-c",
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
    kernels = re.findall(r"^\w*pipeline\w*8run_loop[\w.]*:.*?\.cfi_endproc", assembly.read_text(),
                         re.MULTILINE | re.DOTALL)
    # The loop over single registers does not prefetch.
    by_block = [kernel for kernel in kernels if "narrowed" not in kernel.split(":")[0]]
    assert by_block and all("prefetcht0" in kernel for kernel in by_block)
