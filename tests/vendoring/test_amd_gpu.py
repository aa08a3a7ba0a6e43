"""The OpenCL kernels, compiled for a GPU that need not be present."""

import re

from harness import HERE, ROOT, compile_cpp, run

# libclc comes with Mesa's OpenCL driver. Without it, each built-in function would be a call.
FOR_AMD = ["-cl-std=CL1.2", "-w", "-O3", "-target", "amdgcn-amd-amdhsa", "-mcpu=gfx90a",
           "-nogpulib", "-Xclang", "-mlink-builtin-bitcode",
           "-Xclang", "/usr/lib/clc/amdgcn--amdhsa.bc"]


def test_no_kernel_uses_scratch_memory(tmp_path):
    compile_cpp("clang++-19", "-DLANEWISE_SCALAR_ONLY", "-isystem", ROOT / "tests",
                HERE / "programs/kernel_sources.cpp", "-lOpenCL", "-o", tmp_path / "program")
    run(tmp_path / "program", cwd=tmp_path, env={"POCL_CACHE_DIR": str(tmp_path / "pocl")})
    sources = sorted(tmp_path.glob("*.cl"))
    assert len(sources) == 8
    for source in sources:
        assembly = run("clang-19", *FOR_AMD, "-S", "-o", "-", source)
        assert set(re.findall(r"; ScratchSize: (\d+)", assembly)) == {"0"}, source.name
