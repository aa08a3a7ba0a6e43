"""Other libraries' headers, before or after ours."""

import re

import pytest

from harness import ROOT, compile_cpp, include_dir, run

INCLUDE = ROOT / "include/lanewise"
NOT_CODE = r'R"(\w*)\(.*?\)\1"|//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|#include[^\n]*'

SYSTEM_HEADERS = {
    "g++": "complex.h elf.h fcntl.h netdb.h signal.h sys/ioctl.h sys/mman.h sys/param.h "
           "sys/stat.h sys/sysmacros.h syslog.h termios.h tgmath.h unistd.h",
    "x86_64-w64-mingw32-g++": "windows.h",
}
# From headers that the tests do not install: Xlib, Qt, and Apple's ConditionalMacros.h.
OTHER_MACROS = set("""Above Always Below Bool Complex Convex CurrentTime False None Status Success
    True Unsorted emit foreach forever signals slots FALSE TRUE nil Nil""".split())


def names_in(folder):
    """Those that a user's header may define: none starts with an underscore."""
    code = "".join(re.sub(NOT_CODE, "", path.read_text(), flags=re.DOTALL)
                   for path in folder.rglob("*.hpp"))
    return set(re.findall(r"\b[A-Za-z]\w*", code))


def macros_of(compiler, headers):
    text = run(compiler, "-std=gnu++20", "-dM", "-E", "-xc++", "-",
               input="".join(f"#include <{header}>\n" for header in headers.split()))
    return {name for name, body in re.findall(r"#define (\w+) ?(.*)", text) if body != name}


def test_no_name_of_ours_is_a_common_macro_unless_that_is_hidden():
    macros = OTHER_MACROS.union(*(
        macros_of(compiler, headers) - macros_of(compiler, "cfloat climits cmath cstddef cstdint")
        for compiler, headers in SYSTEM_HEADERS.items()))
    hidden = set(re.findall(r"#undef (\w+)", (INCLUDE / "core/hide_macros.hpp").read_text()))
    restored = re.findall(r'pop_macro\("(\w+)"', (INCLUDE / "core/restore_macros.hpp").read_text())
    assert hidden == set(restored) and {"I", "B0", "near"} <= macros
    # That is a member of DLPack's, and the macro takes arguments.
    assert macros & names_in(INCLUDE) - hidden == {"major"}
    assert macros & names_in(include_dir("xsimd") / "xsimd") <= hidden | {"AT_HWCAP", "AT_HWCAP2"}


@pytest.mark.parametrize("order", [1, -1])
def test_opencls_cpp_bindings(tmp_path, order):
    headers = ["#include <lanewise/opencl/context.hpp>\n",
               "#define CL_HPP_TARGET_OPENCL_VERSION 300\n#include <CL/opencl.hpp>\n"]
    source = tmp_path / "user.cpp"
    source.write_text("".join(headers[::order]))
    # Clang takes the headers' messages for warnings.
    compile_cpp("clang++-19", "-DLANEWISE_SCALAR_ONLY", "-fsyntax-only", source)
