#!/usr/bin/env python3
"""Runs a plan of test commands and adds up their results. See docs/testing.md."""

import argparse
import os
import re
import subprocess
import sys
import tomllib
from collections import Counter
from pathlib import Path

import jdk

PLANS = jdk.ROOT / "tests/plans.toml"
TOTALS = re.compile(r"(\d+) passed, (\d+) failed$")
CMOCKA_PASSED = re.compile(r"\[  PASSED  \] (\d+) test")
CMOCKA_FAILED = re.compile(r"\[  FAILED  \] (\d+) test")
ROUTINE = re.compile(r"ok   |bundle |compile |link |tidy |\[( RUN      |       OK |==========)\]")


def run_step(command: str, build: Path) -> Counter[str]:
    """Shows only what is out of the ordinary. A command that counts nothing is one test."""
    print(f"== {command}", flush=True)
    counts: Counter[str] = Counter()
    environment = os.environ | {"BUILD": str(build)}
    with subprocess.Popen(
        command,
        shell=True,
        close_fds=False,  # make shares its job slots through descriptors
        cwd=jdk.ROOT,
        env=environment,
        errors="replace",
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as process:
        for line in process.stdout or ():
            if found := TOTALS.match(line):
                counts.update(passed=int(found[1]), failed=int(found[2]))
            elif found := CMOCKA_PASSED.match(line):
                counts["passed"] += int(found[1])
            elif found := CMOCKA_FAILED.match(line):
                counts["failed"] += int(found[1])
            elif not ROUTINE.match(line):
                print(line, end="", flush=True)
    if process.returncode and not counts["failed"]:
        print(f"FAIL: exit status {process.returncode}")
        counts["failed"] = 1
    return counts or Counter(passed=1)


def main() -> int:
    plans: dict[str, list[str]] = tomllib.loads(PLANS.read_text())
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", metavar="BUILD", type=Path, help="the folder that holds jdk/ and unit/")
    parser.add_argument("plans", nargs="+", choices=plans)
    arguments = parser.parse_args()
    totals: Counter[str] = Counter()
    for name in arguments.plans:
        for command in plans[name]:
            totals += run_step(command, arguments.build)
    return jdk.conclude(totals["passed"], totals["failed"])


if __name__ == "__main__":
    sys.exit(main())
