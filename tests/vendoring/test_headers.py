"""Each header compiles alone, with no warning."""

import functools
import re

import pytest

from harness import ROOT, WASM, compile_cpp, include_dir

INCLUDE = ROOT / "include/lanewise"
HEADERS = sorted(str(path.relative_to(INCLUDE)) for path in INCLUDE.rglob("*.hpp")
                 if not path.name.endswith("_macros.hpp"))  # those come as a pair

# To save time, a header starts from the first of these that it includes anyway.
PRECOMPILED = ["opencl/context.hpp", "opencl/record/source.hpp", "runtime/job.hpp",
               "codecs/format.hpp", "core/status.hpp"]

# These are empty without their instruction set. The others compile quickest without xsimd.
ISA_FLAGS = {
    "lanes/xsimd.hpp": "",
    "lanes/xsimd_config.hpp": "",
    "lanes/x86.hpp": "",
    "lanes/sse2.hpp": "",
    "lanes/avx2.hpp": "-march=x86-64-v3",
    "lanes/avx512.hpp": "-march=x86-64-v4 -mavx512ifma -mavx512vbmi",
    "lanes/arm.hpp": "--target=aarch64-linux-gnu",
    "lanes/neon64.hpp": "--target=aarch64-linux-gnu",
    "lanes/halves.hpp": "--target=aarch64-linux-gnu -march=armv8.2-a+fp16",
    "lanes/neon.hpp": "--target=arm-linux-gnueabihf -mfpu=neon-vfpv4",
    "lanes/wasm.hpp": f"{WASM} -msimd128",
}


@functools.cache
def included_by(header):
    """The library's headers that a scalar build of `header` reads."""
    path = INCLUDE / header
    names = re.findall(r'^#include "(.*)"', path.read_text(), re.MULTILINE)
    direct = {str((path.parent / name).resolve().relative_to(INCLUDE)) for name in names}
    direct -= ISA_FLAGS.keys()
    return direct.union(*map(included_by, direct))


def compile_alone(folder, header, *flags):
    source = folder / header.replace("/", "-")
    source.write_text(f"#include <lanewise/{header}>\n")
    compile_cpp("clang++-19", *ISA_FLAGS.get(header, "-DLANEWISE_SCALAR_ONLY").split(),
                "-isystem", include_dir("dlpack"), source, *flags)


@pytest.fixture(scope="module")
def precompiled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("headers")
    for index, header in enumerate(PRECOMPILED):
        compile_alone(folder, header, "-o", folder / f"{index}.pch")
    return {header: folder / f"{index}.pch" for index, header in enumerate(PRECOMPILED)}


@pytest.mark.parametrize("header", HEADERS)
def test_header_compiles_alone(tmp_path, precompiled, header):
    usable = [] if header in ISA_FLAGS else [h for h in PRECOMPILED if h in included_by(header)]
    shortcut = ["-include-pch", precompiled[usable[0]]] if usable else []
    compile_alone(tmp_path, header, "-fsyntax-only", *shortcut)


@pytest.mark.parametrize("compiler", ["g++", "clang++-19"])
def test_no_local_name_shadows_an_op_in_another_order(tmp_path, compiler):
    source = tmp_path / "user.cpp"
    source.write_text("".join(f"#include <lanewise/{header}.hpp>\n" for header in [
        "reduce/kinds", "ops/list", "opencl", "workload", "lanewise"]))
    compile_cpp(compiler, "-fsyntax-only", source)
