#!/usr/bin/env python3
"""Measures what recording costs javac with stepping off, and the time and size of a million steps."""

import statistics
import sys
import tempfile
from pathlib import Path

import programs

import jdk

PROGRAM = "javac-module"
RUNS = 21
STEPS = 1_000_000


def compare(case: programs.Case, home: Path, options: list[str], page: Path) -> None:
    """The two take turns, so that a change in the machine's speed meets both."""
    setups = {"plain": options, "recorded": [*options, f"-XX:Inspect={page}", "-XX:InspectSteps=0"]}
    costs: dict[str, list[programs.Cost]] = {name: [] for name in setups}
    for _ in range(RUNS):
        for name, words in setups.items():
            result = case.run(home, words)
            result.require_success(name)
            costs[name].append(result.cost)
    for measure in ("wall_s", "cpu_s", "rss_mib"):
        plain, recorded = (
            statistics.median(getattr(cost, measure) for cost in each) for each in costs.values()
        )
        print(f"  {measure:8}{plain:9.3f}{recorded:9.3f}{recorded / plain:8.3f}x")
    print(f"  the page has {page.stat().st_size / 1e6:.1f} MB")


def main() -> None:
    arguments = jdk.parse_arguments(jdk.argument_parser(__doc__))
    home, options = arguments.vm_home, arguments.vm_options
    jdk.adopt_orphans()
    with tempfile.TemporaryDirectory(dir=jdk.scratch("programs")) as folder:
        case, page = programs.Case(programs.CASES / PROGRAM, Path(folder), 120), Path(folder) / "run.html"
        case.prepare()
        print(f"{PROGRAM} without the warm cache, plain and recorded (medians of {RUNS})")
        compare(case, home, [*options, "-XX:-WarmCache"], page)
        for _ in range(programs.TRAINING_RUNS):
            case.run(home, options).require_success("training")
        print("and warm")
        compare(case, home, options, page)
        stepping = [
            f"-XX:Inspect={page}",
            "-XX:InspectMethods=com.sun.tools.javac.*",
            f"-XX:InspectSteps={STEPS}",
        ]
        result = case.run(home, [*options, *stepping])
        result.require_success("stepping")
        print(f"with {STEPS} steps: {result.cost.wall_s:.1f} s, a page of {page.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    try:
        main()
    except programs.CaseError as error:
        sys.exit(str(error))
