"""Files built with different -m flags, in one program, at -O0 where nothing is inlined unasked."""

import re

import pytest

from harness import HERE, ROOT, attempt, compile_cpp, cpu_has, include_dir, library_path, run

LEVELS = {"avx512": "-march=x86-64-v4", "avx2": "-march=x86-64-v3", "sse2": "-march=x86-64"}


def lanewise_functions(path):
    return set(re.findall(r" [TW] (_ZZ*N[KRO]*8lanewise\w+)", run("nm", path)))


def assert_no_shared_code(objects):
    functions = [lanewise_functions(path) for path in objects]
    assert all(functions)
    for index, wider in enumerate(functions[:-1]):
        shared = wider & set().union(*functions[index + 1:])
        assert not shared, run("c++filt", *sorted(shared))


@pytest.mark.parametrize("compiler", ["g++", "clang++-19"])
def test_typed_interface_with_the_widest_kernel_linked_first(tmp_path, compiler):
    kernels = [tmp_path / f"{name}.o" for name in LEVELS]
    for (name, flag), path in zip(LEVELS.items(), kernels):
        compile_cpp(compiler, flag, f"-DRUN=run_{name}", "-c", HERE / "programs/mixed_kernel.cpp",
                    "-o", path)
    assert_no_shared_code(kernels)
    program = tmp_path / "program"
    compile_cpp(compiler, HERE / "programs/mixed_main.cpp", *kernels, "-o", program)
    assert run("qemu-x86_64", "-cpu", "Nehalem", program, "sse2") == "sse2\n"
    assert run("qemu-x86_64", "-cpu", "Haswell", program, "sse2", "avx2") == "sse2\navx2\n"
    if cpu_has("avx512vl"):
        assert run(program, "avx512") == "avx512\n"
    # The emulated CPU does refuse newer instructions.
    assert attempt("qemu-x86_64", "-cpu", "Nehalem", program, "avx2", cwd=tmp_path).returncode < 0


def assert_picks_what_the_cpu_has(program):
    assert "sse2" in run("qemu-x86_64", "-cpu", "Nehalem", program)
    assert "sse2" in run("qemu-x86_64", "-cpu", "SandyBridge", program)
    assert "avx2" in run("qemu-x86_64", "-cpu", "Haswell", program)
    if cpu_has("avx512vl"):
        assert "avx512" in run(program)


def test_cmake_dispatch_example(tmp_path):
    run("cmake", "-GNinja", "-S", ROOT / "examples/dispatch", "-B", tmp_path,
        f"-DCMAKE_PREFIX_PATH={include_dir('xsimd').parent}")
    run("ninja", "-j1", "-C", tmp_path)
    assert_no_shared_code([tmp_path / f"CMakeFiles/typed_{name}.dir/typed.cpp.o"
                           for name in LEVELS])
    assert_picks_what_the_cpu_has(tmp_path / "typed")


def test_meson_dispatch_example(tmp_path):
    run("meson", "setup", tmp_path, ROOT, "-Doptimization=0", "-Dwerror=true", "-Dtests=false",
        "-Dbench=false", env={"PKG_CONFIG_PATH": library_path()})
    run("ninja", "-j1", "-C", tmp_path, "examples/dispatch/lanewise-dispatch")
    assert_no_shared_code([next(tmp_path.glob(f"examples/dispatch/liblayer-{name}.a.p/*.o"))
                           for name in LEVELS])
    assert_picks_what_the_cpu_has(tmp_path / "examples/dispatch/lanewise-dispatch")
