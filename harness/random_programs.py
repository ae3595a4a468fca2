#!/usr/bin/env python3
"""Compares seeded random methods with HotSpot, each as it goes from the interpreter through both gears."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import jdk

CHECKS = jdk.ROOT / "tests/checks"
# A batch of each generator in tests/checks/jit: its seeds, and the methods that each of them makes.
BATCHES = {
    "RandomPrograms": (100, 24),
    "RandomCounting": (50, 40),
    "RandomLoops": (10, 40),
    "RandomJumps": (200, 1),
}
# Compiling early keeps the runs short, and checks the graph after each pass.
VM_OPTIONS = ["-Xbatch", "-XX:Stress=jit", "-Xmn16m"]
REFERENCE_OPTIONS = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]


def batches(first_seed: int, methods: int) -> Iterator[tuple[str, int, int, int]]:
    """Each generator in turn: its name, first seed, number of seeds and number of methods."""
    seeds = dict.fromkeys(BATCHES, first_seed)
    while methods > 0:
        for name, (count, size) in BATCHES.items():
            yield name, seeds[name], count, count * size
            seeds[name] += count
            methods -= count * size


def run(home: Path, words: list[object], folder: str) -> list[str]:
    result = subprocess.run(
        jdk.as_words([home / "bin/java", *words]),
        cwd=folder,
        env=jdk.clean_environment(home, Path(folder)),
        stdout=subprocess.PIPE,
        text=True,
        check=False,
    )
    return [*result.stdout.splitlines(), f"exit status {result.returncode}"]


def main() -> int:
    parser = jdk.argument_parser(__doc__)
    parser.add_argument("--methods", type=int, default=100_000)
    parser.add_argument("--first-seed", type=int, default=1000)
    arguments = jdk.parse_arguments(parser)
    passed = failed = 0
    with tempfile.TemporaryDirectory(dir=jdk.scratch("random")) as classes:
        sources = [*CHECKS.glob("support/*.java"), *(CHECKS / f"jit/{name}.java" for name in BATCHES)]
        jdk.compile_java(sources, Path(classes))
        for name, first, count, methods in batches(arguments.first_seed, arguments.methods):
            program = ["-Dbrief=true", "-cp", classes, name, first, count]
            # The first run compiles the programs, for both.
            with tempfile.TemporaryDirectory(dir=classes) as folder:
                actual = run(arguments.vm_home, [*VM_OPTIONS, *arguments.vm_options, *program], folder)
                expected = run(jdk.reference_home(), [*REFERENCE_OPTIONS, *program], folder)
            if actual == expected and expected[-1] == "exit status 0":
                passed += methods
                print(f"ok   {name} {first} {count}", flush=True)
                continue
            failed += methods
            wrong = next((line for line in expected if line not in actual), expected[-1])
            print(f"FAIL {name} {first} {count}\n     expected {wrong[:100]}", flush=True)
    return jdk.conclude(passed, failed)


if __name__ == "__main__":
    sys.exit(main())
