#!/usr/bin/env python3
"""Times short commands with the boot image, without it and on HotSpot. See docs/boot-image.md."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path

import jdk

SOURCES = jdk.ROOT / "bench/start"
COMMANDS = [
    ["java", "-cp", "classes", "Hello"],
    ["java", "-jar", "hello.jar"],
    ["java", "-cp", "hello.jar", "Everyday"],
    ["javac", "-d", "compiled", "Hello.java"],
]


@dataclass
class Run:
    milliseconds: float
    faults: int
    output: bytes


def run(home: Path, options: list[str], command: list[str]) -> Run:
    tool, *arguments = command
    words = [str(home / "bin" / tool), *(f"-J{each}" if tool == "javac" else each for each in options)]
    environment = jdk.clean_environment(home, Path("cache").absolute())
    to_file = (os.POSIX_SPAWN_OPEN, 1, "output", os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
    start = time.perf_counter()
    process = os.posix_spawn(words[0], [*words, *arguments], environment, file_actions=[to_file])
    _, status, usage = os.wait4(process, 0)
    elapsed = time.perf_counter() - start
    if status:
        sys.exit(f"{' '.join(words + arguments)} failed")
    return Run(elapsed * 1000, usage.ru_minflt, Path("output").read_bytes())


def median_time(runs: list[Run]) -> float:
    return statistics.median(each.milliseconds for each in runs)


def main() -> None:
    parser = jdk.argument_parser(__doc__)
    parser.add_argument("--runs", type=int, default=21, help="of each command on each VM")
    arguments = jdk.parse_arguments(parser)
    variants = {
        "image": (arguments.vm_home, arguments.vm_options),
        "-Xshare:off": (arguments.vm_home, [*arguments.vm_options, "-Xshare:off"]),
        "HotSpot": (jdk.reference_home(), []),
    }
    with tempfile.TemporaryDirectory(dir=jdk.scratch("start-up")) as folder, chdir(folder):
        jdk.compile_java(sorted(SOURCES.glob("*.java")), Path("classes").absolute())
        Path("Hello.java").write_text((SOURCES / "Hello.java").read_text())
        jar = jdk.reference_home() / "bin/jar"
        subprocess.check_call([jar, "cfe", "hello.jar", "Hello", "-C", "classes", "."])
        for command in COMMANDS:
            rounds = [[run(*each, command) for each in variants.values()] for _ in range(arguments.runs)]
            if len({each.output for turn in rounds for each in turn}) > 1:
                sys.exit(f"{' '.join(command)} does not print what it prints on HotSpot")
            print(" ".join(command))
            reference = median_time([turn[-1] for turn in rounds])
            for number, name in enumerate(variants):
                runs = [turn[number] for turn in rounds]
                print(
                    f"    {name:12} {median_time(runs):7.1f} ms {reference / median_time(runs):5.1f}x"
                    f" {runs[-1].faults:6} faults",
                    flush=True,
                )


if __name__ == "__main__":
    main()
