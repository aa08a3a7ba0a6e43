"""The README's C++ programs: `extract README N FILE`, or `run README N PROGRAM`.

Each ```cpp block is a whole program, and the ```text block after it is what it prints.
"""

import re
import subprocess
import sys
from pathlib import Path

command, readme, number, path = sys.argv[1:]
text = Path(readme).read_text(encoding="utf-8")
programs = re.findall(r"^```cpp\n(.*?)^```\n.*?^```text\n(.*?)^```", text, re.S | re.M)
if len(programs) != text.count("```cpp"):
    sys.exit("a C++ block of the README has no text block with its output")
source, expected = programs[int(number)]

if command == "extract":
    Path(path).write_text(source, encoding="utf-8")
else:
    printed = subprocess.run([path], check=True, capture_output=True, text=True).stdout
    if printed != expected:
        sys.exit(f"the README says:\n{expected}\nthe program printed:\n{printed}")
