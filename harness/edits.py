#!/usr/bin/env python3
"""Measures how warm a program stays after an edit: one class of a large jar, and the loop of `mvn test`."""

import random
import re
import statistics
import sys
import tempfile
import zipfile
from pathlib import Path

import programs

import jdk

PROGRAM = "ecj"
EDITED_CLASSES = 8
RUNS = 5
PROJECT = jdk.ROOT / "bench/everyday"


def copy_with_edit(jar: Path, entry: str | None, copy: Path) -> Path:
    """The edit changes the name of the class's source file, and so its bytes but not what it does."""
    with zipfile.ZipFile(jar) as source, zipfile.ZipFile(copy, "w", zipfile.ZIP_DEFLATED) as target:
        for name in source.namelist():
            data = source.read(name)
            target.writestr(name, data.replace(b".java", b".JAVA") if name == entry else data)
    return copy


def loaded_entries(case: programs.Case, home: Path, jar: Path) -> list[str]:
    names = re.findall(r"\] (\S+) source: ", case.run(home, ["-verbose:class"]).stdout.decode())
    with zipfile.ZipFile(jar) as archive:
        entries = {f"{name.replace('.', '/')}.class" for name in names} & set(archive.namelist())
        return sorted(entry for entry in entries if b".java" in archive.read(entry))


def edit_one_class(home: Path, options: list[str], room: Path) -> None:
    programs.install_packages([programs.CASES / PROGRAM])
    case = programs.Case(programs.CASES / PROGRAM, room, 120)
    case.prepare()
    (jar,) = case.jars
    entries = random.Random(1).sample(loaded_entries(case, home, jar), EDITED_CLASSES)
    original = copy_with_edit(jar, None, room / "original.jar")
    case.classpath = ["-cp", str(original)]
    empty = programs.renew(room / "empty")
    programs.renew(case.cache)
    for _ in range(programs.TRAINING_RUNS):
        case.run(home, options).require_success("training")
    trained = programs.renew(room / "trained", case.cache)

    setups = {"cold": (original, empty), "warm": (original, trained)}
    for number, entry in enumerate(entries):
        setups[entry] = (copy_with_edit(jar, entry, room / f"edited{number}.jar"), trained)
    samples: dict[str, list[float]] = {name: [] for name in setups}
    order = random.Random(1)
    for _ in range(RUNS):
        # What follows a cold run is slowed by the writing of its cache.
        for name, (path, cache) in order.sample(list(setups.items()), len(setups)):
            case.classpath = ["-cp", str(path)]
            programs.renew(case.cache, cache)
            result = case.run(home, options)
            result.require_success(name)
            samples[name].append(result.cost.wall_s)
    cold, warm, *edited = (statistics.median(times) for times in samples.values())
    print(f"{PROGRAM}: cold {cold:.3f} s, warm {warm:.3f} s; the first run after an edit of")
    kept = [(cold - time) / (cold - warm) for time in edited]
    for entry, time, share in zip(entries, edited, kept, strict=True):
        print(f"  {Path(entry).stem:40}{time:7.3f} s, {share:4.0%} of the gain")
    print(f"  median {statistics.median(kept):.0%}\n", flush=True)


def edit_and_test(home: Path, room: Path, revisions: int) -> list[float]:
    project = programs.renew(room / "project", PROJECT)
    environment = jdk.clean_environment(home, programs.renew(room / "cache"))
    source = project / "src/main/java/shop/Basket.java"
    times = []
    for revision in range(revisions):
        source.write_text(re.sub(r"REVISION = \d+", f"REVISION = {revision}", source.read_text()))
        result = programs.execute(["mvn", "--batch-mode", "test"], project, environment, 600)
        result.require_success(f"mvn test on {home}")
        times.append(result.cost.wall_s)
    return times


def main() -> None:
    arguments = jdk.parse_arguments(jdk.argument_parser(__doc__))
    jdk.adopt_orphans()
    with tempfile.TemporaryDirectory(dir=jdk.scratch("programs")) as folder:
        room = Path(folder)
        edit_one_class(arguments.vm_home, arguments.vm_options, room)
        edit_and_test(arguments.vm_home, room, 1)  # Maven downloads what it needs.
        print("seconds for `mvn test`, each time after an edit")
        for name, home in {"HotSpot": jdk.reference_home(), "VM": arguments.vm_home}.items():
            print(f"  {name:10}" + "".join(f"{time:7.2f}" for time in edit_and_test(home, room, RUNS)))


if __name__ == "__main__":
    try:
        main()
    except programs.CaseError as error:
        sys.exit(str(error))
