#!/usr/bin/env python3
"""Runs the behaviour checks on a VM and compares each with the reference JDK. See docs/testing.md."""

import hashlib
import json
import os
import re
import shlex
import signal
import subprocess
import sys
import tempfile
import zipfile
from concurrent.futures import ProcessPoolExecutor
from operator import methodcaller
from pathlib import Path
from typing import NamedTuple

import jdk

CHECKS = jdk.ROOT / "tests/checks"
REFERENCE = jdk.reference_home()
SUPPORT = sorted(CHECKS.glob("support/*.java"))
REFERENCE_TIMEOUT = 120.0
MOST_AT_ONCE = 4


class BrokenCheck(Exception):
    """The check is at fault, not the VM under test."""


class Outcome(NamedTuple):
    status: int | None  # None: timed out
    stdout: str
    stderr: str


def execute(command: list[str], home: Path, timeout: float, cache: Path | None = None) -> Outcome:
    """Runs `command` in an empty folder and awaits what it leaves behind; on timeout ends all."""
    with tempfile.TemporaryDirectory(dir=jdk.scratch("checks")) as folder, jdk.no_leftovers(timeout):
        process = subprocess.Popen(
            command,
            cwd=folder,
            env=jdk.clean_environment(home, cache),
            start_new_session=True,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
        status = None
        try:
            streams = process.communicate(timeout=timeout)
            status = process.returncode
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            streams = process.communicate()
    return Outcome(status, *(stream.decode(errors="backslashreplace") for stream in streams))


class Check:
    def __init__(self, source: Path) -> None:
        self.source = source
        self.name = f"{source.parent.name}/{source.stem}"
        pattern = r"^// (options|javac|stderr|exit|native|agent): (.+)$"
        self.header: dict[str, str] = dict(re.findall(pattern, source.read_text(), re.M))
        self.natives = [source.parent / name for name in self.header.get("native", "").split()]
        inputs = [source, *self.natives, *SUPPORT, REFERENCE / "release"]
        digest = hashlib.sha256(b"\0".join(path.read_bytes() for path in inputs)).hexdigest()
        self.built = jdk.scratch("checks") / digest[:20]

    def build(self, folder: Path) -> None:
        commands: list[list[object]] = [
            [
                REFERENCE / "bin/javac",
                "-J-XX:TieredStopAtLevel=1",
                "-J-XX:+UseSerialGC",
                "-g",
                "-parameters",
                "-proc:none",
                "-implicit:class",
                *shlex.split(self.header.get("javac", "")),
                "-sourcepath",
                CHECKS,
                "-d",
                folder,
                self.source,
            ],
            *(jdk.library_command(native, folder) for native in self.natives),
        ]
        for command in commands:
            outcome = execute(jdk.as_words(command), REFERENCE, REFERENCE_TIMEOUT)
            if outcome.status != 0:
                raise BrokenCheck(f"does not compile\n{outcome.stderr}")
        if agent := self.header.get("agent"):
            with zipfile.ZipFile(folder / "agent.jar", "w") as jar:
                jar.writestr(
                    "META-INF/MANIFEST.MF",
                    f"Premain-Class: {agent}\nCan-Redefine-Classes: true\nCan-Retransform-Classes: true\n",
                )

    def command(self, home: Path, folder: Path, vm_options: list[str]) -> list[str]:
        options = [*vm_options, *shlex.split(self.header.get("options", "").replace("{folder}", str(folder)))]
        if self.natives:
            options += [f"-Djava.library.path={folder}", "--enable-native-access=ALL-UNNAMED"]
        if "agent" in self.header:
            options.append(f"-javaagent:{folder}/agent.jar")
        return [str(home / "bin/java"), *options, "-cp", str(folder), self.source.stem]

    def expected(self) -> Outcome:
        """The reference JDK's outcome; compiles and runs the check the first time only."""
        if not self.built.is_dir():
            with tempfile.TemporaryDirectory(dir=self.built.parent) as staging:
                folder = Path(staging, "built")
                folder.mkdir()
                self.build(folder)
                command = self.command(REFERENCE, folder, [])
                outcome = execute(command, REFERENCE, REFERENCE_TIMEOUT)
                if outcome.status != int(self.header.get("exit", 0)) or not outcome.stdout:
                    raise BrokenCheck(
                        f"the reference run {ending(outcome)} after "
                        f"{len(outcome.stdout.splitlines())} lines\n{outcome.stderr}"
                    )
                (folder / "expected.json").write_text(json.dumps(outcome))
                try:
                    folder.rename(self.built)
                except OSError:
                    if not self.built.is_dir():  # else another runner was first
                        raise
        return Outcome(*json.loads((self.built / "expected.json").read_text()))

    def failure(self, home: Path, vm_options: list[str], repeat: int, timeout: float) -> str | None:
        """Why the VM at `home` fails this check, or None where it passes."""
        try:
            expected = self.expected()
        except BrokenCheck as error:
            return f"error of the check: {error}"
        command = self.command(home, self.built, vm_options)
        with tempfile.TemporaryDirectory(dir=self.built.parent) as cache:
            for number in range(1, repeat + 1):
                actual = execute(command, home, timeout, Path(cache) if repeat > 1 else None)
                problems = first_difference("stdout", expected.stdout, actual.stdout)
                if self.header.get("stderr") == "compare":
                    problems += first_difference("stderr", expected.stderr, actual.stderr)
                if actual.status != expected.status:
                    problems.append(f"{ending(actual)}; the reference {ending(expected)}")
                if problems:
                    stderr = [f"stderr: {line[:200]}" for line in actual.stderr.splitlines()[:5]]
                    return "\n".join([f"run {number}: {shlex.join(command)}", *problems, *stderr])
        return None


def ending(outcome: Outcome) -> str:
    return "timed out" if outcome.status is None else f"exited with {outcome.status}"


def first_difference(stream: str, expected: str, actual: str) -> list[str]:
    wanted, got = ([*map(repr, text.splitlines(True)), "(end)"] for text in (expected, actual))
    for number, (left, right) in enumerate(zip(wanted, got, strict=False), 1):
        if left != right:
            return [f"{stream} line {number}", f"  expected {left}", f"  actual   {right}"]
    return []


def select(words: list[str]) -> list[Check]:
    names = {
        path: {path.parent.name, path.stem, f"{path.parent.name}/{path.stem}"}
        for path in sorted(CHECKS.glob("*/*.java"))
        if path.parent.name != "support"
    }
    if unknown := set(words).difference(*names.values()):
        sys.exit(f"no such group or check: {' '.join(sorted(unknown))}")
    return [Check(path) for path in names if not words or names[path].intersection(words)]


def main() -> int:
    parser = jdk.argument_parser(__doc__)
    parser.add_argument("only", metavar="GROUP_OR_NAME", nargs="*", default=[])
    parser.add_argument("--repeat", metavar="N", type=int, default=1, help="the later runs are warm")
    parser.add_argument("--timeout", metavar="S", type=float, default=120, help="of one run")
    arguments = jdk.parse_arguments(parser)
    if arguments.repeat < 1:
        parser.error("--repeat must be at least 1")

    checks = select(arguments.only)
    run = methodcaller(
        "failure", arguments.vm_home, arguments.vm_options, arguments.repeat, arguments.timeout
    )
    with ProcessPoolExecutor(min(len(os.sched_getaffinity(0)), MOST_AT_ONCE)) as pool:
        return jdk.report(zip((check.name for check in checks), pool.map(run, checks), strict=True))


if __name__ == "__main__":
    sys.exit(main())
