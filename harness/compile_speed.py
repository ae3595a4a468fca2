#!/usr/bin/env python3
"""Bytecodes compiled a second, by the VM's compiler and by HotSpot's C1, while javac compiles the kernels."""

import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import jdk

RUNS = 3
# On HotSpot tier 3 is C1 with full profiling; here it is the quick gear, which does the same work.
OPTIONS = ["-XX:+CITime", "-XX:TieredStopAtLevel=3"]
C1_SPEED = re.compile(r"C1 \{speed: *([\d.]+) bytes/s")
CARAFE_SPEED = re.compile(
    r"Quick gear: Compiled \d+ methods, \d+ bytecodes in [\d.]+ s: ([\d.]+) bytecodes/s"
)


def speed(home: Path, options: list[str]) -> float:
    sources = sorted(
        path for path in (jdk.ROOT / "bench/kernels").rglob("*.java") if "unseen" not in path.parts
    )
    with tempfile.TemporaryDirectory(dir=jdk.scratch("compile-speed")) as folder:
        flags = [f"-J{option}" for option in [*OPTIONS, *options]]
        output = subprocess.check_output(
            jdk.as_words([home / "bin/javac", *flags, "-d", folder, *sources]),
            env=jdk.clean_environment(home),
            stderr=subprocess.STDOUT,
            text=True,
        )
    found = (C1_SPEED if home == jdk.reference_home() else CARAFE_SPEED).search(output)
    if not found:
        sys.exit(f"{home} did not report its compiler's speed:\n{output}")
    return float(found[1])


def main() -> None:
    arguments = jdk.parse_arguments(jdk.argument_parser(__doc__))
    reference = statistics.median(speed(jdk.reference_home(), []) for _ in range(RUNS))
    vm = statistics.median(speed(arguments.vm_home, arguments.vm_options) for _ in range(RUNS))
    print(f"bytecodes a second: C1 {reference:,.0f}, VM {vm:,.0f}, ratio {vm / reference:.2f}")


if __name__ == "__main__":
    main()
