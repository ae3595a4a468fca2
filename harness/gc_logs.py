#!/usr/bin/env python3
"""Has GCToolKit read each collector's logs, and compares the pauses it finds with the VM's own count."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

import jdk

SOURCES = jdk.ROOT / "tests/logs"
STOPPING = ["Serial", "Parallel"]
ALL = [*STOPPING, "ConcMarkSweep", "G1"]
# The reader needs details in concurrent collectors' classic logs, and in every unified log, HotSpot's too.
# It has no rules for the date stamps inside Serial's entries.
CASES = [
    f"-XX:+Use{collector}GC {options}"
    for collectors, options in [
        (STOPPING, "-Xloggc:gc.log"),
        (ALL[1:], "-Xloggc:gc.log -XX:+PrintGCDetails -XX:+PrintGCDateStamps"),
        (ALL, "-Xloggc:gc.log -XX:+PrintGCDetails -XX:+PrintTenuringDistribution"),
        (ALL, "-Xlog:gc*,gc+age=trace:gc.log:time,uptime,level,tags"),
    ]
    for collector in collectors
]
# GCToolKit's events that are not pauses.
NOT_A_PAUSE = re.compile("Concurrent(?!Mode)|JVMTermination|SurvivorRecord")
# It has no rule for one line of Serial's summary at exit.
COMPLAINT = re.compile("^(?:WARNING|SEVERE): (?!Missed: tenured generation).*", re.MULTILINE)


def fetch_reader() -> str:
    """The class path of ReadLog."""
    folder = jdk.fetch_jars(SOURCES, "gc-logs")
    class_path = f"{folder}:{folder}/*"
    sources = [SOURCES / "ReadLog.java", jdk.ROOT / "tests/launcher/classes/Garbage.java"]
    jdk.compile_java(sources, folder, "-cp", class_path)
    return class_path


def java(home: Path, folder: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    environment = jdk.clean_environment(home)
    command = jdk.as_words([home / "bin/java", *arguments])
    return subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, check=True, timeout=120
    )


def failure(home: Path, class_path: str, options: list[str]) -> str | None:
    with tempfile.TemporaryDirectory(dir=jdk.scratch("gc-logs")) as room:
        # The first count loads the beans, and the full collection ends any cycle: nothing follows the last.
        actions = ["counts", "young", "old", "gc", "counts"]
        # Everything fits, so timing cannot make a promotion fail: for Serial's the reader has no rule.
        counts = java(home, Path(room), "-Xmx1g", *options, "-cp", class_path, "Garbage", *actions).stdout
        counted = sum(map(int, dict(re.findall(r"(.*): (\d+)", counts)).values()))
        read = java(jdk.reference_home(), Path(room), "-cp", class_path, "ReadLog", "gc.log")
    found = sum(not NOT_A_PAUSE.search(event) for event in read.stdout.split())
    complaints = COMPLAINT.findall(read.stderr)
    if found != counted or complaints:
        return "\n".join([f"the VM counted {counted} pauses and the reader found {found}", *complaints[:5]])
    return None


def main() -> int:
    arguments = jdk.parse_arguments(jdk.argument_parser(__doc__))
    class_path = fetch_reader()
    return jdk.report(
        (options, failure(arguments.vm_home, class_path, [*options.split(), *arguments.vm_options]))
        for options in CASES
    )


if __name__ == "__main__":
    sys.exit(main())
