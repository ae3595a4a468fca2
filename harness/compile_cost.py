#!/usr/bin/env python3
"""What the full gear spends on each kernel, beside HotSpot's C2. Below 1, it spends less."""

import argparse
import re
import statistics
import sys
import tempfile
from dataclasses import asdict, dataclass

import kernels

import jdk

TIMES = ["-XX:+CITime"]
MEMORY = ["-XX:NativeMemoryTracking=summary", "-XX:+UnlockDiagnosticVMOptions", "-XX:+PrintNMTStatistics"]
# Each pattern captures seconds, whose sum is the time, and last the peak memory.
C2_COST = re.compile(
    r"C2 \{speed:[^;]*; standard: +([\d.]+) s[^;]*; osr: +([\d.]+) s"
    r".*?^- +Compiler \(.*?\(arena=(?:\d+ #\d+\) \(peak=)?(\d+)",
    re.S | re.M,
)
CARAFE_COST = re.compile(r"Full gear: .* in ([\d.]+) s: .* at most (\d+) KiB")
# Neither VM reports a shorter time.
LEAST_SECONDS = 0.001


@dataclass
class Cost:
    milliseconds: float
    kibibytes: float


def read_cost(who: str, output: str, pattern: re.Pattern[str], unit: float) -> Cost:
    found = pattern.search(output)
    if not found:
        raise kernels.CaseFailed(f"{who} did not report what its optimizing compiler spent")
    *seconds, memory = map(float, found.groups())
    return Cost(1000 * max(sum(seconds), LEAST_SECONDS), memory * unit)


def compare(name: str, classes: str, arguments: argparse.Namespace) -> tuple[Cost, Cost]:
    case, limit = kernels.command_of(name, classes, arguments)
    _, expected, output = kernels.measure(
        "the reference", jdk.reference_home(), TIMES + MEMORY + arguments.reference_options + case, limit
    )
    reference = read_cost("the reference", output, C2_COST, 1 / 1024)
    is_hotspot = arguments.vm_home == jdk.reference_home()
    options = TIMES + (MEMORY if is_hotspot else []) + arguments.vm_options
    _, checksum, output = kernels.measure("the VM", arguments.vm_home, options + case, limit)
    if checksum != expected:
        raise kernels.CaseFailed(f"checksum {checksum}, the reference's is {expected}")
    pattern, unit = (C2_COST, 1 / 1024) if is_hotspot else (CARAFE_COST, 1)
    return reference, read_cost("the VM", output, pattern, unit)


def print_row(name: str, reference: Cost, vm: Cost) -> None:
    pairs = [(reference.milliseconds, vm.milliseconds), (reference.kibibytes, vm.kibibytes)]
    print(
        f"{name:<20}" + "".join(f"{c2:>10.0f}{ours:>10.0f}{ours / c2:>8.3f}" for c2, ours in pairs),
        flush=True,
    )


def mean_of(costs: tuple[Cost, ...]) -> Cost:
    return Cost(
        statistics.geometric_mean(cost.milliseconds for cost in costs),
        statistics.geometric_mean(cost.kibibytes for cost in costs),
    )


def main() -> int:
    arguments = kernels.parse_arguments(__doc__)
    rows: dict[str, tuple[Cost, Cost]] = {}
    with tempfile.TemporaryDirectory(dir=jdk.scratch("kernels")) as classes:
        kernels.build(classes, arguments)
        print(f"{'case':<20}{'C2 ms':>10}{'VM ms':>10}{'ratio':>8}{'C2 KiB':>10}{'VM KiB':>10}{'ratio':>8}")
        for name in arguments.names:
            try:
                rows[name] = compare(name, classes, arguments)
                print_row(name, *rows[name])
            except kernels.CaseFailed as failure:
                print(f"{name:<20}FAILED: {failure}", flush=True)
    if rows:
        print_row("geometric mean", *map(mean_of, zip(*rows.values(), strict=True)))
    report = {name: {"reference": asdict(c2), "vm": asdict(ours)} for name, (c2, ours) in rows.items()}
    jdk.write_json(arguments.json, report)
    return jdk.conclude(len(rows), len(arguments.names) - len(rows))


if __name__ == "__main__":
    sys.exit(main())
