"""The C++ of the README and of the recipes: `extract PAGE N FILE`, or `run PAGE N PROGRAM`.

The ```text block after a ```cpp block is what it prints. With a number, that block is a whole
program. With `all`, the first block is the top of one, and the others are run in its main().
"""

import re
import subprocess
import sys
from pathlib import Path

command, page, number, path = sys.argv[1:]
text = Path(page).read_text(encoding="utf-8")
if number == "all":
    top, text = text.split("```cpp\n", 1)[1].split("```\n", 1)
programs = re.findall(r"^```cpp\n(.*?)^```\n.*?^```text\n(.*?)^```", text, re.S | re.M)
if len(programs) != text.count("```cpp"):
    sys.exit(f"a C++ block of {page} has no text block with its output")
if number == "all":
    blocks = "".join(f"{{\n{code}if (!s.ok()) std::cout << s;\n}}\n" for code, _ in programs)
    source, expected = f"{top}int main() {{\n{blocks}}}\n", "".join(out for _, out in programs)
else:
    source, expected = programs[int(number)]

if command == "extract":
    Path(path).write_text(source, encoding="utf-8")
else:
    printed = subprocess.run([path], check=True, capture_output=True, text=True).stdout
    if printed != expected:
        sys.exit(f"{page} says:\n{expected}\nthe program printed:\n{printed}")
