#!/usr/bin/env python3
"""Runs the command lines of tests/launcher/cases.toml, most of them beside HotSpot. See docs/testing.md."""

import difflib
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import jdk

LAUNCHER = jdk.ROOT / "tests/launcher"
TIMEOUT = 120


@dataclass
class Case:
    name: str
    run: str
    # With any of these the case is judged by them alone; without, it must behave as on HotSpot.
    status: int | None = None
    stdout: str | None = None
    stderr: str | None = None
    only_differs_in: str = "$^"  # removed from both outputs before they are compared


def execute(script: str, home: Path, folder: Path) -> subprocess.CompletedProcess[str]:
    environment = jdk.clean_environment(home)
    environment["PATH"] = f"{home}/bin:{environment['PATH']}"
    # timeout ends the whole process group, and not just the shell.
    command = ["timeout", "--signal=KILL", str(TIMEOUT), "sh", "-ec", script]
    return subprocess.run(
        command,
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        errors="replace",
        check=False,
    )


def transcript(result: subprocess.CompletedProcess[str], without: str = "$^") -> list[str]:
    text = f"status {result.returncode}\nstdout:\n{result.stdout}stderr:\n{result.stderr}"
    return re.sub(without, "", text).splitlines()


def failure(case: Case, home: Path, folder: Path) -> list[str]:
    """The lines that say why the case fails; none if it passes."""
    actual = execute(case.run, home, folder)
    patterns = [(case.stdout, actual.stdout), (case.stderr, actual.stderr)]
    if case.status is None and all(pattern is None for pattern, _ in patterns):
        expected = execute(case.run, jdk.reference_home(), folder)
        texts = [transcript(result, case.only_differs_in) for result in (expected, actual)]
        return list(difflib.unified_diff(texts[0], texts[1], "HotSpot", "VM", lineterm=""))
    missed = [
        f"no match for {pattern!r}" for pattern, text in patterns if pattern and not re.search(pattern, text)
    ]
    if actual.returncode != (case.status or 0):
        missed.append(f"expected status {case.status or 0}")
    return missed and missed + transcript(actual)


def main() -> int:
    parser = jdk.argument_parser(__doc__, takes_options=False)
    parser.add_argument("names", metavar="NAME", nargs="*", default=[])
    arguments = jdk.parse_arguments(parser)
    table = tomllib.loads((LAUNCHER / "cases.toml").read_text())
    cases = [Case(name, **table[name]) for name in jdk.choose(arguments.names, table)]
    with tempfile.TemporaryDirectory(dir=jdk.scratch("launcher")) as room, ThreadPoolExecutor(2) as pool:
        folder = Path(shutil.copytree(LAUNCHER, Path(room, "files")))
        prepared = execute("./prepare", jdk.reference_home(), folder)
        if prepared.returncode:
            sys.exit(f"cannot prepare the files:\n{prepared.stderr}")
        failures = pool.map(lambda case: failure(case, arguments.vm_home, folder), cases)
        return jdk.report(
            (case.name, "\n".join(line[:300] for line in lines[:40]))
            for case, lines in zip(cases, failures, strict=True)
        )


if __name__ == "__main__":
    sys.exit(main())
