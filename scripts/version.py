#!/usr/bin/env python3
"""Print the version held by the header named on the command line, for meson.build."""

import re
import sys
from pathlib import Path

header = Path(sys.argv[1]).read_text(encoding="utf-8")
print(".".join(re.findall(r"#define LANEWISE_VERSION_(?:MAJOR|MINOR|PATCH) (\d+)", header)))
