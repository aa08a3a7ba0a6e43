"""Misuse that types can catch must give one short compile error that says what to do.

usage: misuse.py COMPILER [ARG...]
"""

import re
import subprocess
import sys

PRELUDE = """
#include <lanewise/lanewise.hpp>
#include <cmath>
#include <vector>
namespace lw = lanewise;
struct pixel { char r, g, b; };
struct only_decodes { using storage = char; float decode(char) const; };
extern std::vector<float> x;
extern const std::vector<float> fixed;
extern std::vector<pixel> pixels;
extern std::vector<char> chars;
extern std::vector<bool> bits;
extern double* pointer;
"""

# An expression, and words that its error must hold.
MISUSES = [
    ("lw::apply(lw::exp, lw::view(x), lw::view(fixed))", "output view is const"),
    ("lw::copy(lw::view(fixed), lw::view(fixed))", "output view is const"),
    ("lw::apply([](float v) { return v; }, lw::view(x), lw::view(x))", "[](auto v)"),
    ("lw::apply([](auto) {}, lw::view(x), lw::view(x))", "[](auto v)"),
    ("lw::apply(lw::abs | [](float v) { return v; }, lw::view(x), lw::view(x))", "[](auto v)"),
    ("lw::apply(lw::abs, lw::view(pixels), lw::view(x))", "no decode()"),
    ("lw::apply(lw::abs, lw::view(x), lw::view(chars, only_decodes{}))", "no encode()"),
    ("lw::apply(lw::add, lw::view(x), lw::view(x))", "another number of inputs"),
    ("lw::apply(lw::exp, lw::view(x), lw::view(x), lw::view(x))", "another number of inputs"),
    ("lw::apply(lw::exp, lw::view(x), lw::outputs(lw::view(x), lw::view(x)))", "a std::pair"),
    ("lw::apply([](auto v) { return std::pair{v, v}; }, lw::view(x), lw::view(x))", "lw::outputs"),
    ("lw::apply([](auto v) { return v & 15; }, lw::view(x), lw::view(x))", "lw::convert<"),
    ("lw::apply(lw::bitwise_and, lw::view(x), lw::view(x), lw::view(x))",
     "integers and bool alone"),
    ("lw::fill(lw::view(fixed), 1)", "output view is const"),
    ("lw::reduce(lw::max, lw::view(x), lw::view(x))", "reduce starts with"),
    ("lw::reduce(lw::mul, lw::view(x), lw::view(x), lw::view(x))", "reduce starts with"),
    ("lw::reduce(lw::sum, lw::mul, lw::view(x), lw::view(x))", "another number of inputs"),
    ("lw::softmax(lw::neg, lw::view(x), lw::view(fixed))", "output view is const"),
    ("lw::view(std::vector<int>(3))", "temporary"),
    ("lw::view(std::vector<short>(4), {2, 2})", "temporary"),
    ("lw::view(bits)", "packs its bits"),
    ("lw::view(pointer)", "needs a shape"),
    ("lw::view(x, lw::quantization{0.5f})", "can be quantized"),
]
# A mistake in a lambda's body also gets the compiler's own error. Ours must name the remedy.
BODIES = [("v > 20 ? v : -v", "lw::select"), ("std::tanh(v)", "lw::tanh")]
MAX_LINES = 10
QUOTED_SOURCE = re.compile(r"^[ \d]+\|", re.MULTILINE)


def diagnostics(compiler, expressions):
    source = PRELUDE + "".join(
        f"void misuse_{i}() {{ (void){expression}; }}\n"
        for i, expression in enumerate(expressions))
    return subprocess.run(
        [*compiler, "-std=c++20", "-DLANEWISE_SCALAR_ONLY", "-fsyntax-only", "-xc++", "-"],
        input=source, capture_output=True, text=True, check=False).stderr


def main(compiler):
    # One compilation for all: each misuse must add exactly one error, and a few lines around it.
    output = diagnostics(compiler, [expression for expression, _ in MISUSES])
    errors = re.findall(r"\berror: .*", output)
    expected = [words for _, words in MISUSES]
    faults = [
        f"expected {expected.count(words)} error(s) with '{words}'" for words in set(expected)
        if sum(words in error for error in errors) != expected.count(words)]
    if len(errors) != len(MISUSES):
        faults.append(f"{len(MISUSES)} misuses gave {len(errors)} errors")
    if output.count("\n") - len(QUOTED_SOURCE.findall(output)) > MAX_LINES * len(MISUSES):
        faults.append(f"the errors average more than {MAX_LINES} lines")
    for body, words in BODIES:
        call = f"lw::apply([](auto v) {{ return {body}; }}, lw::view(x), lw::view(x))"
        if not re.search(rf"\berror: .*{words}", diagnostics(compiler, [call])):
            faults.append(f"no error for '{body}' names {words}")
    if faults:
        sys.exit("\n".join([output, *faults]))


if __name__ == "__main__":
    main(sys.argv[1:])
