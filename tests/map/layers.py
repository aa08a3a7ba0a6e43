"""Each layer includes only itself and the layers that docs/architecture.md lists above it.

usage: layers.py INCLUDE_FOLDER
"""

import pathlib
import re
import sys

BELOW = {"core": set()}
BELOW["lanes"] = {"core"}
BELOW["ops"] = BELOW["codecs"] = {"core", "lanes"}
BELOW["views"] = {"core", "lanes", "codecs"}
BELOW["move"] = {"core", "lanes"}
BELOW["call"] = {"core", "lanes", "ops", "codecs", "views"}
BELOW["map"] = BELOW["call"] | {"call", "move"}
BELOW["reduce"] = BELOW["map"] | {"map"}
BELOW["index"] = BELOW["reduce"] | {"reduce"}
BELOW["runtime"] = BELOW["index"] | {"index"}
BELOW["profile"] = BELOW["opencl"] = BELOW["runtime"] | {"runtime"}


def main(root):
    faults = []
    headers = sorted(root.glob("*/**/*.hpp"))
    for header in headers:
        layer = header.relative_to(root).parts[0]
        for name in re.findall(r'^#include (?:"|<lanewise/)(.*)[">]', header.read_text(), re.M):
            used = (header.parent / name).resolve().relative_to(root).parts[0]
            if used not in BELOW[layer] | {layer, "version.hpp"}:
                faults.append(f"{header.relative_to(root)} includes {name}")
    if faults or not headers:
        sys.exit("\n".join(faults) or "no headers")


if __name__ == "__main__":
    main(pathlib.Path(sys.argv[1]).resolve())
