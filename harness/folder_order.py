#!/usr/bin/env python3
"""Checks that each folder of src/ includes only itself and the folders before it."""

import re
import sys

import jdk

# The order is read from the table that documents it, so the two cannot disagree.
ARCHITECTURE = jdk.ROOT / "docs/architecture.md"
FOLDER_ROW = re.compile(r"^\| `(\w+)/` \|", re.M)
INCLUDE = re.compile(r'\s*#\s*include "([^/"]*)')


def main() -> int:
    order = FOLDER_ROW.findall(ARCHITECTURE.read_text())
    faults = []
    for path in sorted((jdk.ROOT / "src").rglob("*.[ch]")):
        name = path.relative_to(jdk.ROOT)
        folder = name.parts[1]
        if folder not in order:
            faults.append(f"{name}: {ARCHITECTURE.name} does not list {folder}/")
            continue
        allowed = order[: order.index(folder) + 1]
        for number, line in enumerate(path.read_text().splitlines(), 1):
            if (found := INCLUDE.match(line)) and found[1] not in allowed:
                faults.append(f"{name}:{number}: {folder}/ may not include {found[1]}")
    print(*faults, sep="\n", end="\n" * bool(faults))
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
