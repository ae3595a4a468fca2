#!/usr/bin/env python3
"""How time and memory grow with the number of classes, threads and interned strings, beside HotSpot."""

import re
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import jdk

SMALLER_SIZES = {
    "classes": 10_000,
    "loaders": 10_000,
    "threads": 1_000,
    "stack-traces": 1_000,
    "thread-bean": 1_000,
    "strings": 1_000_000,
    "dropped-strings": 1_000_000,
}
RESULT = re.compile(r"^result (\d+) (\d+)$", re.M)
HEADING = f"{'case':<16}{'size':>12}{'VM s':>9}{'HotSpot s':>11}{'speed':>8}{'VM MB':>8}{'HotSpot MB':>12}"


class Run(NamedTuple):
    seconds: float
    checksum: int
    megabytes: int


def measure(home: Path, java_arguments: list[str]) -> Run:
    status, output, rss_kb = jdk.run_measured(home, ["-Xmx2g", *java_arguments])
    found = RESULT.search(output)
    if status or not found:
        sys.exit(f"{home}: {java_arguments[-2:]} {jdk.describe_failure(status, output)}")
    return Run(int(found[1]) / 1e9, int(found[2]), rss_kb // 1024)


def main() -> int:
    parser = jdk.argument_parser(__doc__)
    parser.add_argument("names", metavar="NAME", nargs="*", default=[], help="the cases (default: all)")
    arguments = jdk.parse_arguments(parser)
    agreements = []
    with tempfile.TemporaryDirectory(dir=jdk.scratch("scaling")) as classes:
        jdk.compile_java([jdk.ROOT / "bench/scaling/Scaling.java"], Path(classes))
        print(HEADING)
        for name in jdk.choose(arguments.names, SMALLER_SIZES):
            pairs = []
            for size in (SMALLER_SIZES[name], 10 * SMALLER_SIZES[name]):
                job = ["-cp", classes, "Scaling", name, str(size)]
                vm = measure(arguments.vm_home, [*arguments.vm_options, *job])
                reference = measure(jdk.reference_home(), job)
                pairs.append((vm, reference))
                agreements.append(vm.checksum == reference.checksum)
                print(
                    f"{name:<16}{size:>12,}{vm.seconds:>9.2f}{reference.seconds:>11.2f}"
                    f"{reference.seconds / vm.seconds:>7.2f}x{vm.megabytes:>8}{reference.megabytes:>12}"
                    + ("" if agreements[-1] else "  FAILED: another checksum"),
                    flush=True,
                )
            vm_growth, reference_growth = (b.seconds / a.seconds for a, b in zip(*pairs, strict=True))
            print(f"{'':<16}{'growth':>12}{vm_growth:>8.1f}x{reference_growth:>10.1f}x")
    return jdk.conclude(sum(agreements), agreements.count(False))


if __name__ == "__main__":
    sys.exit(main())
