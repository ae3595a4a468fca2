#!/usr/bin/env python3
"""Runs frameworks from Maven Central on a VM and on HotSpot, and compares results, time and memory."""

import argparse
import json
import re
import shlex
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

import programs
import services
from programs import CaseError, Result, renew

import jdk

CASES = jdk.ROOT / "bench/ecosystem"
RESOLVER = "org.apache.maven.plugins:maven-dependency-plugin:3.11.0:build-classpath"
COLUMNS = {  # key among the figures: heading, decimals
    "ready_s": ("ready s", 2),
    "wall_s": ("total s", 2),
    "cpu_s": ("CPU s", 1),
    "rss_mib": ("MiB", 0),
    "per_s": ("a second", 0),
    "p99_ms": ("p99 ms", 1),
}
Figures = dict[str, float]


def pom(artifacts: list[str]) -> str:
    """A project that depends on each `GROUP:ARTIFACT:VERSION[:CLASSIFIER]`."""

    def elements(name: str) -> str:
        parts = zip(("groupId", "artifactId", "version", "classifier"), name.split(":"), strict=False)
        return "".join(f"<{tag}>{text}</{tag}>" for tag, text in parts)

    needs = "".join(f"<dependency>{elements(name)}</dependency>" for name in artifacts)
    head = f"<modelVersion>4.0.0</modelVersion>{elements('carafe:case:1')}"
    return f"<project>{head}<dependencies>{needs}</dependencies></project>"


class Framework(programs.Case):
    """A case whose jars Maven resolves, and which may be several processes: see docs/ecosystem.md."""

    def __init__(self, folder: Path, room: Path, arguments: argparse.Namespace) -> None:
        super().__init__(folder, room, arguments.timeout)
        self.load_seconds: int = 1 if arguments.check else arguments.load_seconds
        self.is_timed = not (arguments.check or arguments.soak)
        self.soak_minutes = 0

    def maven(self, folder: Path, *arguments: str) -> None:
        environment = jdk.clean_environment(self.reference) | {"MAVEN_OPTS": "-XX:TieredStopAtLevel=1"}
        command = ["mvn", "--batch-mode", "--quiet", *arguments]
        result = programs.execute(command, folder, environment, 1800)
        result.stderr = b""  # Maven reports on standard output.
        result.require_success("preparing (mvn)")

    def use_resolved_jars(self) -> None:
        if "artifacts" in self.spec:
            resolved = [Path(name) for name in (self.store / "classpath").read_text().split(":")]
            self.classpath = ["-cp", ":".join(map(str, self.jars + resolved))]
            self.values["jars"] = {jar.stem.replace(f"-{jar.parent.name}", ""): jar for jar in resolved}

    def build(self) -> None:
        if "artifacts" in self.spec:
            (self.store / "pom.xml").write_text(pom(self.spec["artifacts"]))
            self.maven(self.store, RESOLVER, "-Dmdep.outputFile=classpath")
            self.use_resolved_jars()
        if "maven" in self.spec:
            self.maven(renew(self.store / "project", self.folder / "project"), *self.spec["maven"])
        super().build()
        for name, *arguments in map(shlex.split, self.expand("tools")):
            self.tool(name, arguments, self.store / "measure")

    def prepare(self) -> None:
        super().prepare()
        self.use_resolved_jars()

    def launch(self, home: Path, options: list[str], variant: str, folder: Path) -> Result:
        for source in self.expand("copy"):
            shutil.copytree(source, folder, dirs_exist_ok=True)
        # Through the environment, the options also reach the VMs that a framework starts.
        environment = jdk.clean_environment(home, self.cache)
        if options:
            environment["JAVA_TOOL_OPTIONS"] = shlex.join(options)
        limit = self.limit + self.soak_minutes * 60
        run = services.Run(folder, environment, self.classpath, limit)
        self.values["java"] = home / "bin/java"
        arguments = self.expand("args", variant)
        # Leftovers are the builders of the warm cache.
        with jdk.no_leftovers(patience=70):
            try:
                start = time.perf_counter()
                output = self.play(run, arguments, home)
                wall = time.perf_counter() - start
            except BaseException:
                jdk.kill_children()
                raise
            finally:
                run.watch.done.set()
        cost = programs.Cost(wall, sum(run.watch.cpu_s.values()), run.watch.peak_mib)
        if "keep" in self.spec:
            output = "".join(line for line in output.splitlines(True) if re.search(self.spec["keep"], line))
        if self.spec.get("expect", "") not in output:
            raise CaseError(f"{home}: the output lacks `{self.spec['expect']}`\n{output[-1500:]}")
        return Result(0, output.encode(), b"", cost, figures=run.figures)

    def play(self, run: services.Run, arguments: list[str], home: Path) -> str:
        match self.spec.get("kind"):
            case "web":
                service = services.WebService(run, self.spec, arguments)
                if self.soak_minutes:
                    return service.soak(self.soak_minutes)
                more = self.spec.get("hotspot_warm_up", 0) if home == self.reference and self.is_timed else 0
                return service.serve(self.load_seconds + more, self.load_seconds)
            case "kafka":
                return services.kafka(run)
            case "spark":
                return services.spark(run, arguments)
            case "command":
                return services.Process(run, arguments[0], arguments).finish()
        return run.java("java", *arguments).finish()

    def figures(self, result: Result) -> Figures:
        figures = {"rss_mib": result.cost.rss_mib} | result.figures
        if self.spec.get("kind") != "web":  # whose load lasts as long as it is told to
            figures |= {"wall_s": result.cost.wall_s, "cpu_s": result.cost.cpu_s}
        return figures


def measure(case: Framework, arguments: argparse.Namespace) -> dict[str, Figures]:
    """The medians for each way to run. A warm run starts from the cache that two earlier runs left."""
    home, options = arguments.vm_home, arguments.vm_options
    samples: dict[str, list[Figures]] = {}

    def note(name: str, result: Result) -> None:
        result.require_same(expected, name)
        samples.setdefault(name, []).append(case.figures(result))

    for _ in range(arguments.runs):
        expected = case.expected()
        note("hotspot", expected)
        if "train" in case.spec:
            aot = [f"-XX:AOTCache={case.aot_cache()}", "-XX:AOTMode=on"]
            note("hotspot-aot", case.run(case.reference, aot, "train"))
        renew(case.cache)
        note("vm-first", case.run(home, options))
        case.run(home, options).require_same(expected, "the second run")
        note("vm-warm", case.run(home, options))
    return {
        name: {key: statistics.median(each[key] for each in runs) for key in runs[0]}
        for name, runs in samples.items()
    }


def table_rows(name: str, medians: dict[str, Figures]) -> str:
    """Each figure with its ratio to default HotSpot's."""

    def cell(way: str, key: str) -> str:
        if key not in medians[way]:
            return " " * 16
        ratio = "" if way == "hotspot" else f"{medians[way][key] / medians['hotspot'][key]:.2f}x"
        return f"{medians[way][key]:9.{COLUMNS[key][1]}f}{ratio:>7}"

    rows = (f"{name:20}{way:12}" + "".join(cell(way, key) for key in COLUMNS) for way in medians)
    return "\n".join(row.rstrip() for row in rows)


def soak(case: Framework, arguments: argparse.Namespace) -> None:
    if case.spec.get("kind") != "web":
        raise CaseError("--soak is for web services")
    expected = case.expected()
    case.soak_minutes = arguments.soak
    case.run(arguments.vm_home, arguments.vm_options).require_same(expected, "soak")


def main() -> int:
    parser = programs.case_parser(__doc__, CASES, runs=1, timeout=600)
    add = parser.add_argument
    add("--load-seconds", metavar="N", type=programs.positive, default=20, help="to warm up, and to measure")
    add("--soak", metavar="MINUTES", type=programs.positive, help="load a web service, and judge its memory")
    add("--keep", action="store_true", help="keep each case's folder, with the logs of its last run")
    arguments = jdk.parse_arguments(parser)
    folders = programs.chosen_cases(arguments)
    jdk.adopt_orphans()

    if not arguments.check and not arguments.soak:
        print((" " * 32 + "".join(f"{heading:>9}{'':7}" for heading, _ in COLUMNS.values())).rstrip())
    reports, failed = {}, 0
    for folder in folders:
        room = Path(tempfile.mkdtemp(prefix=f"{folder.name}-", dir=jdk.scratch("ecosystem")))
        line = f"ok   {folder.name}"
        try:
            case = Framework(folder, room, arguments)
            case.prepare()
            if arguments.soak:
                soak(case, arguments)
            elif arguments.check:
                programs.check(case, arguments.vm_home, arguments.vm_options)
            else:
                reports[folder.name] = measure(case, arguments)
                line = table_rows(folder.name, reports[folder.name])
        except CaseError as error:
            line, failed = f"FAIL {folder.name}: {error}", failed + 1
        finally:
            if arguments.keep:
                line += f"\nkept {room}"
            else:
                shutil.rmtree(room)
        print(line, flush=True)
    if arguments.json:
        arguments.json.write_text(json.dumps(reports, indent=1) + "\n")
    return jdk.conclude(len(folders) - failed, failed)


if __name__ == "__main__":
    sys.exit(main())
