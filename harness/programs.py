#!/usr/bin/env python3
"""Runs real Java programs on a VM and on HotSpot, and compares results, time and memory."""

import argparse
import fcntl
import hashlib
import os
import re
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
import tomllib
import zipfile
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import jdk

CASES = jdk.ROOT / "bench/programs"
JARS = Path("/usr/share/java")
TRAINING_RUNS = 3
TUNINGS = {
    "aot": [],
    "aot+serial": ["-XX:+UseSerialGC"],
    "aot+serial+c1": ["-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"],
}
RATIOS = {  # key in the summary: numerator, denominator, quantity
    "first_vs_default": ("hotspot", "vm-first", "wall_s"),
    "first_rss_vs_default": ("vm-first", "hotspot", "rss_mib"),
    "rss_vs_default": ("vm-warm", "hotspot", "rss_mib"),
    "warm_vs_default": ("hotspot", "vm-warm", "wall_s"),
    "warm_vs_tuned": ("hotspot-tuned", "vm-warm", "wall_s"),
}
# Linux counts the memory a process had before exec in its peak RSS, so a direct child could never
# measure smaller than this script. The program is instead forked from a tiny one, and adopted.
# It tells its id, then waits for the end of its input, which is when the clock starts.
LAUNCHER = ["setsid", "--fork", "sh", "-c", 'echo $$; read _; exec "$@"', "sh"]


class CaseError(Exception):
    """A case could not be run, or gave a wrong result."""


@dataclass
class Cost:
    """What one run took. `after_` is for the processes it left behind."""

    wall_s: float
    cpu_s: float
    rss_mib: float
    after_cpu_s: float = 0
    after_rss_mib: float = 0


@dataclass
class Result:
    status: int
    stdout: bytes
    stderr: bytes
    cost: Cost
    files: dict[str, str] = field(default_factory=dict)
    figures: dict[str, float] = field(default_factory=dict)  # what a server has besides its cost

    def require_success(self, what: str) -> None:
        if self.status != 0:
            said = (self.stderr or self.stdout).decode(errors="replace")[-1500:]
            raise CaseError(f"{what}: exit status {self.status}\n{said}".rstrip())

    def require_same(self, expected: "Result", what: str) -> None:
        self.require_success(what)
        if self.stdout != expected.stdout:
            start = len(os.path.commonprefix([self.stdout, expected.stdout]))
            got, want = (each.stdout[max(0, start - 30) : start + 50] for each in (self, expected))
            raise CaseError(f"{what}: stdout differs at byte {start}: {got!r}, expected {want!r}")
        if wrong := sorted({name for name, _ in self.files.items() ^ expected.files.items()}):
            raise CaseError(f"{what}: {len(wrong)} output files differ, first {wrong[0]}")


def execute(command: list[str], folder: Path, environment: dict[str, str], limit: float) -> Result:
    """Run a command, then wait until no process it started is left."""
    expired = False

    def expire(*_: object) -> None:
        nonlocal expired
        expired = True
        jdk.kill_children()

    pipe = subprocess.PIPE
    launcher = subprocess.Popen(
        LAUNCHER + command, cwd=folder, env=environment, stdin=pipe, stdout=pipe, stderr=pipe
    )
    assert launcher.stdout
    pid = int(os.read(launcher.stdout.fileno(), 32))
    launcher.wait()
    signal.signal(signal.SIGALRM, expire)
    signal.setitimer(signal.ITIMER_REAL, limit, 0.1)
    try:
        start = time.perf_counter()
        stdout, stderr = launcher.communicate()
        _, status, used = os.wait4(pid, 0)
        wall = time.perf_counter() - start
        cost = Cost(wall, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
        with suppress(ChildProcessError):
            while True:
                _, _, used = os.wait4(-1, 0)
                cost.after_cpu_s += used.ru_utime + used.ru_stime
                cost.after_rss_mib = max(cost.after_rss_mib, used.ru_maxrss / 1024)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
    if expired:
        raise CaseError(f"{command[0]}, or a process it left, still ran after {limit:g} s")
    return Result(os.waitstatus_to_exitcode(status), stdout, stderr, cost)


def renew(folder: Path, copy_of: Path | None = None) -> Path:
    """Make `folder` empty, or a copy of another."""
    shutil.rmtree(folder, ignore_errors=True)
    if copy_of:
        shutil.copytree(copy_of, folder, symlinks=True)
    else:
        folder.mkdir(parents=True)
    return folder


def files_under(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file())


class Case:
    """One workload. `store` keeps what was prepared for it; `room` is where it runs."""

    def __init__(self, folder: Path, room: Path, limit: float) -> None:
        self.folder, self.room, self.limit = folder, room, limit
        self.spec: dict[str, Any] = tomllib.loads((folder / "case.toml").read_text())
        self.reference = jdk.reference_home()
        self.cache = room / "cache"
        self.jars = [JARS / name for name in self.spec.get("classpath", [])]
        stamp = hashlib.sha256()
        for path in files_under(folder):
            stamp.update(bytes(path) + path.read_bytes())
        for path in [self.reference / "lib/modules", *self.jars]:
            if not path.exists():
                raise CaseError(f"{path} is missing")
            stamp.update(f"{path} {path.stat().st_size} {path.stat().st_mtime}".encode())
        self.store = jdk.scratch(f"programs/{folder.name}-{stamp.hexdigest()[:12]}")
        self.drivers = sorted(folder.glob("src/*.java"))
        if self.drivers:
            self.jars.insert(0, self.store / "driver.jar")
        self.classpath = ["-cp", ":".join(map(str, self.jars))] if self.jars else []
        self.values: dict[str, object] = {"case": folder, "store": self.store}

    def expand(self, key: str, variant: str = "measure") -> list[str]:
        values = {"input": self.store / variant, **self.values, **self.spec.get(variant, {})}
        return [word.format_map(values) for word in self.spec.get(key, [])]

    def tool(self, name: str, arguments: list[str], folder: Path) -> None:
        command = [str(self.reference / "bin" / name), *arguments]
        environment = jdk.clean_environment(self.reference)
        execute(command, folder, environment, self.limit).require_success(f"preparing ({name})")

    def prepare(self) -> None:
        """Build, unless already done."""
        renew(self.cache)
        with (self.store / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not (self.store / "ready").exists():
                self.build()
                (self.store / "ready").touch()

    def build(self) -> None:
        """Make the driver jar and both inputs with the reference JDK."""
        if self.drivers:
            classes = renew(self.room / "classes")
            options = [*self.classpath, *self.expand("javac"), "-d", "."]
            self.tool("javac", [*options, *map(str, self.drivers)], classes)
            self.tool("jar", ["cf", str(self.jars[0]), "."], classes)
        for variant in ("train", "measure"):
            inputs = renew(self.store / variant)
            if prefixes := tuple(self.expand("unpack", variant)):
                with zipfile.ZipFile(self.reference / "lib/src.zip") as sources:
                    wanted = [name for name in sources.namelist() if name.startswith(prefixes)]
                    sources.extractall(inputs, wanted)
            if arguments := self.expand("prepare", variant):
                self.tool("java", self.classpath + arguments, inputs)

    def launch(self, home: Path, options: list[str], variant: str, folder: Path) -> Result:
        command = [str(home / "bin/java"), *options, *self.classpath, *self.expand("args", variant)]
        return execute(command, folder, jdk.clean_environment(home, self.cache), self.limit)

    def run(self, home: Path, options: list[str], variant: str = "measure") -> Result:
        """Run in an empty folder, with the cache folder as it stands."""
        folder = renew(self.room / "run")
        result = self.launch(home, options, variant, folder)
        if "ignore" in self.spec:
            result.stdout = re.sub(self.spec["ignore"].encode(), b"", result.stdout)
        for pattern in self.spec.get("outputs", []):
            for path in filter(Path.is_file, folder.glob(pattern)):
                digest = hashlib.sha256(path.read_bytes()).hexdigest()
                result.files[str(path.relative_to(folder))] = digest
        return result

    def expected(self, variant: str = "measure") -> Result:
        result = self.run(self.reference, [], variant)
        result.require_success("reference JDK")
        if self.spec.get("outputs") and not result.files:
            raise CaseError("reference JDK: no output files")
        return result

    def aot_cache(self) -> Path:
        """HotSpot's AOT cache, trained on the training input."""
        kept, new = self.store / "hotspot.aot", self.room / "hotspot.aot"
        if not kept.exists():
            trained = self.run(self.reference, [f"-XX:AOTCacheOutput={new}"], "train")
            trained.require_success("AOT training")
            if not new.exists():
                raise CaseError(f"AOT training wrote no cache: {trained.stdout[-500:]!r}")
            new.replace(kept)
        return kept


def check(case: Case, home: Path, options: list[str]) -> dict[str, Any]:
    expected = case.expected()
    renew(case.cache)
    case.run(home, options).require_same(expected, "vm-first")
    if any(case.cache.iterdir()):
        case.run(home, options).require_same(expected, "vm-warm")
    return {}


# How to run one column: the JDK home, its options, and the cache folder to start from.
Setup = tuple[Path, list[str], Path | None]


def trained_setups(case: Case, home: Path, options: list[str]) -> dict[str, Setup]:
    """Both VMs after they have seen the training input, and never the measured one."""
    # AOTMode=on makes HotSpot fail, not quietly run untuned, where it cannot use the cache.
    aot = [f"-XX:AOTCache={case.aot_cache()}", "-XX:AOTMode=on"]
    expected = case.expected("train")
    renew(case.cache)
    for number in range(1, TRAINING_RUNS + 1):
        case.run(home, options, "train").require_same(expected, f"training run {number}")
    setups: dict[str, Setup] = {name: (case.reference, aot + more, None) for name, more in TUNINGS.items()}
    return setups | {"vm-warm": (home, options, renew(case.room / "trained", case.cache))}


def measure(case: Case, arguments: argparse.Namespace) -> dict[str, Any]:
    home, options = arguments.vm_home, arguments.vm_options
    expected = case.expected()
    setups: dict[str, Setup] = {"hotspot": (case.reference, [], None), "vm-first": (home, options, None)}
    if arguments.trained:
        setups |= trained_setups(case, home, options)
    samples: dict[str, list[dict[str, float]]] = {name: [] for name in setups}
    for _ in range(arguments.runs):
        for name, (java_home, flags, cache) in setups.items():
            renew(case.cache, cache)
            result = case.run(java_home, flags)
            result.require_same(expected, name)
            samples[name].append(asdict(result.cost))
    medians = {
        name: {key: statistics.median(cost[key] for cost in costs) for key in costs[0]}
        for name, costs in samples.items()
    }
    if arguments.trained:
        medians["hotspot-tuned"] = min((medians[name] for name in TUNINGS), key=lambda cost: cost["wall_s"])
    ratios = {
        key: medians[a][of] / medians[b][of] for key, (a, b, of) in RATIOS.items() if {a, b} <= set(medians)
    }
    return {"ratios": ratios, "medians": medians, "samples": samples}


def print_heading(columns: list[str]) -> None:
    print(f"{'':16}" + "".join(f"{name:>22}" for name in columns))
    print(f"{'case':16}" + f"{'wall s':>9}{'CPU s':>7}{'MiB':>6}" * len(columns), flush=True)


def table_row(name: str, report: dict[str, Any], columns: list[str]) -> str:
    costs = [Cost(**report["medians"][column]) for column in columns]
    return f"{name:16}" + "".join(f"{cost.wall_s:9.3f}{cost.cpu_s:7.2f}{cost.rss_mib:6.0f}" for cost in costs)


def install_packages(folders: list[Path]) -> None:
    specs = [tomllib.loads((folder / "case.toml").read_text()) for folder in folders]
    needed = sorted({package for spec in specs for package in spec.get("packages", [])})
    if needed and subprocess.call([jdk.ROOT / "scripts/install-packages", *needed]):
        sys.exit(1)


def case_parser(description: str | None, cases: Path, runs: int, timeout: int) -> argparse.ArgumentParser:
    parser = jdk.argument_parser(description)
    add = parser.add_argument
    add("names", metavar="NAME", nargs="*", default=[], help="cases to run (default: all)")
    add("--cases", metavar="DIR", type=Path, default=cases, help="folder of cases")
    add("--runs", metavar="N", type=positive, default=runs, help=f"timed runs of each (default: {runs})")
    add("--check", action="store_true", help="run each case cold and warm, and only compare results")
    add("--json", metavar="FILE", type=Path, help="write every figure to FILE")
    add("--timeout", metavar="SECONDS", type=positive, default=timeout, help=f"per run (default: {timeout})")
    return parser


def positive(word: str) -> int:
    if int(word) < 1:
        raise ValueError(word)
    return int(word)


def chosen_cases(arguments: argparse.Namespace) -> list[Path]:
    """The folders of the cases to run, with their Debian packages installed."""
    found = {path.parent.name: path.parent for path in arguments.cases.glob("*/case.toml")}
    if not found:
        sys.exit(f"no cases in {arguments.cases}")
    folders = [found[name].resolve() for name in jdk.choose(arguments.names, sorted(found))]
    install_packages(folders)
    return folders


def run_case(folder: Path, arguments: argparse.Namespace, columns: list[str]) -> dict[str, Any]:
    with tempfile.TemporaryDirectory(dir=jdk.scratch("programs")) as room:
        try:
            case = Case(folder, Path(room), arguments.timeout)
            case.prepare()
            if arguments.check:
                report, line = check(case, arguments.vm_home, arguments.vm_options), f"ok   {folder.name}"
            else:
                report = measure(case, arguments)
                line = table_row(folder.name, report, columns)
        except CaseError as error:
            report, line = {"error": str(error)}, f"FAIL {folder.name}: {error}"
        finally:
            jdk.kill_children()
    print(line, flush=True)
    return report


def main() -> int:
    parser = case_parser(__doc__, CASES, runs=5, timeout=120)
    parser.add_argument("--trained", action="store_true", help="also time both VMs after training runs")
    arguments = jdk.parse_arguments(parser)
    folders = chosen_cases(arguments)
    jdk.adopt_orphans()

    columns = ["hotspot", "vm-first", *(["hotspot-tuned", "vm-warm"] if arguments.trained else [])]
    if not arguments.check:
        print_heading(columns)
    reports = {folder.name: run_case(folder, arguments, columns) for folder in folders}

    failed = sum("error" in report for report in reports.values())
    summary: dict[str, float] = {"failed": failed}
    if ratios := [report["ratios"] for report in reports.values() if "ratios" in report]:
        print(f"\ngeometric means over {len(ratios)} cases")
        for key in ratios[0]:
            above, below, quantity = RATIOS[key]
            summary[key] = mean = statistics.geometric_mean(each[key] for each in ratios)
            print(f"  {key:22}{mean:6.2f}  {above} / {below}, {quantity}")
    about = {"vm": str(arguments.vm_home), "vm_options": arguments.vm_options}
    jdk.write_json(arguments.json, {**about, "summary": summary, "cases": reports})
    return jdk.conclude(len(reports) - failed, failed)


if __name__ == "__main__":
    sys.exit(main())
