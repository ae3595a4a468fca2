#!/usr/bin/env python3
"""How long it takes to dump a heap, beside HotSpot."""

import re
import statistics
import sys
from pathlib import Path

import jdk

MEGABYTE = 1 << 20


def measure(home: Path, java_arguments: list[str]) -> dict[str, list[float]]:
    """For each kind of dump: megabytes of heap and of file, and seconds."""
    status, output, _ = jdk.run_measured(home, java_arguments)
    if status:
        sys.exit(f"{home} failed:\n{output}")
    results = {}
    for kind in ["live", "all"]:
        rounds = re.findall(rf"^result {kind} (\d+) (\d+) (\d+)$", output, re.M)
        heap, file, nanos = (statistics.median(map(int, column)) for column in zip(*rounds, strict=True))
        results[kind] = [heap / MEGABYTE, file / MEGABYTE, nanos / 1e9]
    return results


def main() -> int:
    parser = jdk.argument_parser(__doc__)
    parser.add_argument("--megabytes", type=int, default=2048, help="of live objects (%(default)s)")
    parser.add_argument("--runs", type=int, default=3, help="of which the median counts (%(default)s)")
    arguments = jdk.parse_arguments(parser)
    classes = jdk.scratch("heap-dumps")
    jdk.compile_java([jdk.ROOT / "bench/dumps/Hoard.java"], classes)
    print(f"{'':15}{'HotSpot':<26}under test\nshape    dump {'  heap MB  file MB seconds' * 2}   speed")
    for shape in ["objects", "arrays"]:
        words = [f"-Xmx{2 * arguments.megabytes}m", "-cp", classes, "Hoard", shape]
        command = jdk.as_words([*words, arguments.megabytes, arguments.runs])
        theirs = measure(jdk.reference_home(), command)
        ours = measure(arguments.vm_home, [*arguments.vm_options, *command])
        for kind in ours:
            columns = "".join("{:9.0f}{:9.0f}{:8.2f}".format(*each[kind]) for each in [theirs, ours])
            print(f"{shape:<9}{kind:<5}{columns}{theirs[kind][2] / ours[kind][2]:7.2f}x", flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
