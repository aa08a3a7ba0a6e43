"""Instruction sets that lanewise has no lanes for. Neither build can see xsimd."""

import re

from harness import HERE, ROOT, WARNINGS, run

BUILD = ["-std=c++20", *WARNINGS, "-Wno-psabi", "-I", ROOT / "include", "-isystem", ROOT / "tests",
         HERE / "programs/digest.cpp"]


def test_riscv_gives_the_recorded_digest(tmp_path):
    run("riscv64-linux-gnu-g++", *BUILD, "-O1", "-static", "-o", tmp_path / "program")
    run("qemu-riscv64", tmp_path / "program")


def test_cortex_m_links_without_a_heap(tmp_path):
    # With no system calls to link against, newlib's allocator would lack _sbrk.
    run("arm-none-eabi-g++", *BUILD, "-DLANEWISE_SCALAR_ONLY", "-Os", "-mcpu=cortex-m4", "-mthumb",
        "-mfloat-abi=hard", "-mfpu=fpv4-sp-d16", "-fno-exceptions", "-fno-rtti", "-nostartfiles",
        "-Wl,--entry=main", "-o", tmp_path / "program")
    symbols = run("arm-none-eabi-nm", "-C", tmp_path / "program")
    assert "lanewise::" in symbols
    assert not re.search("malloc|sbrk|operator new", symbols)
