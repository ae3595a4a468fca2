#!/usr/bin/env python3
"""Runs carafe inspect, trace and layout, and compares their records with what is known to be true."""

import base64
import ctypes
import gzip
import json
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import jdk

Record = dict[str, Any]

TIMEOUT = 300
PR_SET_THP_DISABLE = 41
BATCH_SIZE = 64 * 1024
EXAMPLES = jdk.ROOT / "examples"
SUBJECTS = jdk.ROOT / "tests/recording/Subjects.java"
EXPORT = "--add-exports=java.base/jdk.internal.misc=ALL-UNNAMED"
COLLECTORS = ["Serial", "Parallel", "ConcMarkSweep", "G1"]
PART = re.compile(r'<script type="application/gzip" data-part="([a-z/0-9]+)">([A-Za-z0-9+/=]*)</script>\n')
# The members that hold ids, and the list that each counts in.
IDS = {
    **dict.fromkeys(["class", "super", "holder", "targetClass"], "classes"),
    **dict.fromkeys(["method", "targetMethod"], "methods"),
    **{name: f"{name}s" for name in ("loader", "thread", "stack", "object")},
}


class Page:
    """The parts of a page, in which every id is checked to name something."""

    def __init__(self, path: Path) -> None:
        self.text = path.read_text()
        self.parts = {
            name: json.loads(gzip.decompress(base64.b64decode(data)))
            for name, data in PART.findall(self.text)
        }
        self.main: Record = self.parts["main"]
        batches = [self.parts.pop(f"lists/{number}") for number in range(self.main["batches"])]
        for batch in reversed(batches):
            for name, records in batch.items():
                self.main[name][:0] = records
        self.check_ids(self.parts)

    def __getitem__(self, name: str) -> Any:  # noqa: ANN401
        return self.main[name]

    def check_ids(self, value: object) -> None:
        if isinstance(value, dict):
            for key, member in value.items():
                if key in IDS and isinstance(member, int):
                    assert 0 <= member < len(self[IDS[key]]), value
                self.check_ids(member)
        elif isinstance(value, list):
            for each in value:
                self.check_ids(each)

    def class_name(self, record: Record) -> str:
        return str(self["classes"][record["class"]]["name"])

    def method_name(self, record: Record) -> str:
        method = self["methods"][record["method"]]
        return f"{self.class_name(method)}.{method['name']}"

    def of_class(self, name: str, class_name: str) -> list[Record]:
        return [each for each in self[name] if "class" in each and self.class_name(each) == class_name]

    def steps(self) -> Iterator[Record]:
        """With all of the thread's frames, which each part must give by itself."""
        for number in range(len(self["stepParts"])):
            stacks: dict[int, list[Record]] = {}
            for step in self.parts[f"steps/{number}"]:
                kept = stacks.get(step["thread"], [])[: step["keep"]]
                assert len(kept) == step["keep"], step
                stacks[step["thread"]] = kept + step["frames"]
                yield {**step, "frames": kept + step["frames"]}

    def frames_of(self, method: str) -> list[Record]:
        return [step["frames"][-1] for step in self.steps() if self.method_name(step["frames"][-1]) == method]

    def states_of(self, class_name: str) -> list[Record]:
        """Each different state of that class's first object."""
        number = self["objects"].index(self.of_class("objects", class_name)[0])
        return [each for step in self.steps() for each in step.get("objects", []) if each["id"] == number]

    def left_out(self) -> list[str]:
        return [each["what"] for each in self["leftOut"]]


class Room:
    """Where one test runs."""

    def __init__(self, home: Path, classes: Path, folder: Path) -> None:
        folder.mkdir()
        self.home, self.classes, self.folder = home, classes, folder
        self.path = folder / "run.html"
        self.environment = {**jdk.clean_environment(home), "CLASSPATH": str(classes)}
        self.last: subprocess.CompletedProcess[str]

    def run(self, tool: Path, *words: object, status: int = 0, given: str = "") -> str:
        self.last = subprocess.run(
            jdk.as_words([tool, *words]),
            env=self.environment,
            cwd=self.folder,
            input=given,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=TIMEOUT,
            check=False,
        )
        assert self.last.returncode == status, f"{self.last.returncode}: {self.last.stderr[-2000:]}"
        return self.last.stdout

    @contextmanager
    def start(self, *words: object) -> Iterator[subprocess.Popen[bytes]]:
        """Waits until the program is ready. A shell's background job would inherit an ignored SIGINT."""
        command = jdk.as_words(["env", "--default-signal=INT", *words])
        with subprocess.Popen(
            command, env=self.environment, cwd=self.folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        ) as process:
            try:
                assert process.stdout
                assert process.stdout.readline() == b"ready\n"
                yield process
            finally:
                process.kill()

    def carafe(self, *words: object, status: int = 0, given: str = "") -> str:
        return self.run(self.home / "bin/carafe", *words, status=status, given=given)

    def inspect(self, *words: object, status: int = 0) -> Page:
        self.carafe("inspect", *words, status=status)
        return Page(self.path)

    def example(self, name: str, *options: str, status: int = 0) -> Page:
        """With the command that its comment gives."""
        found = re.search(r"carafe inspect (.*)-cp build/examples", (EXAMPLES / f"{name}.java").read_text())
        assert found
        return self.inspect("--source-path", EXAMPLES, *found[1].split(), *options, name, status=status)


@contextmanager
def without_huge_pages() -> Iterator[None]:
    """For the processes that the block starts."""
    ctypes.CDLL(None).prctl(PR_SET_THP_DISABLE, *map(ctypes.c_ulong, (1, 0, 0, 0)))
    try:
        yield
    finally:
        ctypes.CDLL(None).prctl(PR_SET_THP_DISABLE, *map(ctypes.c_ulong, (0, 0, 0, 0)))


# The command


def test_streams_and_status_are_the_programs(room: Room) -> None:
    room.inspect("Subjects", "nothing")
    room.path.chmod(0o644)
    assert room.carafe("inspect", "Subjects", "echo", "--help", "-o", given="in\n", status=7) == "in\n"
    own, note = room.last.stderr.splitlines()
    assert own == "to standard error"
    assert "run.html. Only you can read it" in note
    assert room.path.stat().st_mode & 0o777 == 0o600
    assert list(room.folder.iterdir()) == [room.path]
    run = Page(room.path)["run"]
    assert (run["command"], run["status"]) == ("Subjects echo --help -o", 7)


def test_page_is_written_when_memory_runs_out(room: Room) -> None:
    page = room.example("OutOfMemory", status=1)
    assert [page.class_name(each) for each in page["run"]["uncaught"]] == ["java.lang.OutOfMemoryError"]
    largest = max(page["allocations"], key=lambda site: site["bytes"])
    assert page.method_name(page["stacks"][largest["stack"]]) == "OutOfMemory.main"
    assert room.example("OutOfMemory", "-XX:+ExitOnOutOfMemoryError", status=3)["run"]["status"] == 3


def test_page_is_written_after_an_interrupt(room: Room) -> None:
    with room.start(room.home / "bin/carafe", "inspect", "--steps", 100, "Subjects", "spin") as process:
        process.send_signal(signal.SIGINT)
        assert process.wait(TIMEOUT) == 130
    run = Page(room.path)["run"]
    assert (run["status"], run["exitedBy"]) == (130, "SIGINT handler")


def test_files_stay_where_they_were_asked_for(room: Room) -> None:
    (room.folder / "inner").mkdir()
    room.inspect("-XX:WarmCacheDir=warm", "-XX:-WarmCacheInBackground", "Subjects", "changeFolder")
    assert room.last.stdout == "0\n"
    assert list(room.folder.glob("warm/*.cache"))
    assert not list(room.folder.glob("inner/*"))


def test_how_a_run_ended(room: Room) -> None:
    run = room.inspect("Subjects", "halt", status=130)["run"]
    assert (run["status"], run["exitedBy"]) == (130, "main")
    page = room.inspect("Subjects$Broken", status=1)
    (uncaught,) = page["run"]["uncaught"]
    assert (page.class_name(uncaught), uncaught["main"]) == ("java.lang.ExceptionInInitializerError", True)
    page = room.inspect("--no-steps", "Subjects", "failEverywhere", status=1)
    assert "uncaught" in page.left_out()
    assert [each for each in page["run"]["uncaught"] if "main" in each] == page["run"]["uncaught"][-1:]


def test_a_trace_that_nobody_reads_can_be_ended(room: Room) -> None:
    command = [room.home / "bin/carafe", "trace", "Subjects", "spin"]
    with subprocess.Popen(jdk.as_words(command), env=room.environment, stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout
            assert process.stdout.readline()
            time.sleep(0.5)  # for the pipe to fill; sooner, it only tests less
            process.terminate()
            assert process.wait(TIMEOUT) == 143
        finally:
            process.kill()


def test_ended_threads_take_no_memory(room: Room) -> None:
    # A huge page would add 2 MiB at once, and the C library gives threads that overlap heaps of their own.
    room.environment["MALLOC_ARENA_MAX"] = "1"
    with without_huge_pages():
        room.inspect("--no-steps", "-Xint", "-Xms8m", "-Xmx8m", "-XX:+AlwaysPreTouch", "Subjects", "threads")
    before, after = map(int, room.last.stdout.split())
    assert after - before < 2048, (before, after)


def test_a_source_must_be_of_the_classs_package(room: Room) -> None:
    source = room.folder / "Main.java"
    source.write_text("package q;\nclass Main { public static void main(String[] arguments) {} }")
    jdk.compile_java([source], room.folder / "out")
    assert len(room.inspect("-cp", "out", "q.Main")["sources"]) == 1
    for other in ("class Main {}", "package q.r;\nclass Main {}"):
        source.write_text(other)
        assert room.inspect("-cp", "out", "q.Main")["sources"] == []


def test_a_running_vm_is_recorded_again_and_again(room: Room) -> None:
    with room.start(room.home / "bin/java", "-Xbatch", "Subjects", "spin") as process:
        for _ in range(2):
            for seconds in (1, 8, 64):  # until the program has had the processor
                command = ["Carafe.inspect", room.path, f"seconds={seconds}", "steps=500", "-overwrite"]
                room.run(room.home / "bin/jcmd", process.pid, *command)
                page = Page(room.path)
                if page["totals"]["steps"] >= 500:
                    break
            assert (page["run"]["ending"], page["totals"]["steps"]) == ("stopped", 500)
            assert page.frames_of("Subjects.mix")
            assert "it is being stepped" in [each["reason"] for each in page["invalidations"]]
            assert {page["threads"][step["thread"]]["name"] for step in page.steps()} == {"main"}


def test_bad_requests_are_refused_before_the_program_runs(room: Room) -> None:
    (room.folder / "kept").write_text("kept")
    (room.folder / "link").symlink_to("kept")
    (room.folder / "locked").touch(0o444)
    for words, status, cause in [
        (["inspect", "-o", "missing/run.html", "Interning"], 1, "No such file"),
        (["inspect", "-o", "link", "Interning"], 1, "not a plain file"),
        (["inspect", "-o", "kept", "Interning"], 1, "not an earlier page"),
        (["inspect", "-o", "locked", "Interning"], 1, "read-only"),
        (["inspect", "-o", "n" * 250, "Interning"], 1, "too long"),
        (["inspect", "-o", ".", "Interning"], 1, "not a plain file"),
        (["inspect", "--steps", "-1", "Interning"], 1, "outside the allowed range"),
        (["inspect", "--steps", "many", "Interning"], 1, "InspectSteps=many"),
        (["trace", "--step", "::", "Interning"], 1, "names no methods"),
        (["inspect", "-o"], 2, "a value must follow -o"),
        (["trace"], 2, "arguments are missing"),
        (["layout"], 2, "a class is missing"),
        (["layout", "Missing"], 1, "ClassNotFoundException: Missing"),
        (["layout", "java.util.List"], 1, "is an interface"),
    ]:
        assert room.carafe(*words, status=status) == ""
        assert cause in room.last.stderr, room.last.stderr
    assert sorted(each.name for each in room.folder.iterdir()) == ["kept", "link", "locked"]
    assert (room.folder / "link").read_text() == "kept"


def test_the_programs_text_stays_text(room: Room) -> None:
    text = '</script><!--RECORDING--><img src=x>"\\\0\x1b[2J\ud800 \U0001f377'
    page = room.inspect("Subjects", "markup")
    (uncaught,) = page["run"]["uncaught"]
    assert uncaught["message"] == page["threads"][uncaught["thread"]]["name"] == text
    template = (room.home / "lib/inspector.html").read_text()
    assert PART.sub("", page.text) == template.replace("<!--RECORDING-->", "")
    assert "\x1b" not in room.carafe("trace", "Subjects", "markup")
    assert '"\\u0000\\u009b\\ud800 \U0001f377\u00e9"' in room.carafe("trace", "Subjects", "controls")


def test_layout_agrees_with_unsafe(room: Room) -> None:
    offsets = room.run(room.home / "bin/java", EXPORT, "Subjects", "offsets").splitlines()
    output = room.carafe("layout", "-cp", room.classes, "Subjects$Derived")
    rows = re.findall(r"(?m)^ *(\d+) +(\d+)  (.*)", output)
    assert sorted(f"{what.rpartition('.')[2]} {at}" for at, _, what in rows if "." in what) == sorted(offsets)
    assert f"takes {sum(int(size) for _, size, _ in rows)} bytes" in output
    assert "initialized" not in output
    assert "takes 12 + 2n bytes" in room.carafe("layout", "char[]")


# Steps


def test_every_step_of_a_sum(room: Room) -> None:
    page = room.example("OperandStack")
    frames = page.frames_of("OperandStack.main")[:9]
    assert [(frame["bci"], frame["locals"][1:4], frame["stack"]) for frame in frames] == [
        (0, ["", "", ""], []),
        (1, ["", "", ""], ["1"]),
        (2, ["1", "", ""], []),
        (3, ["1", "", ""], ["2"]),
        (4, ["1", "2", ""], []),
        (5, ["1", "2", ""], ["1"]),
        (6, ["1", "2", ""], ["1", "2"]),
        (7, ["1", "2", ""], ["3"]),
        (8, ["1", "2", "3"], []),
    ]
    assert page.frames_of("OperandStack.scale")[0]["locals"] == ["@1", "1000000000000L", "^", "3"]
    assert page["sources"][0]["text"] == (EXAMPLES / "OperandStack.java").read_text()
    sentences = [step["says"] for step in page.steps()]
    assert sentences[6] == "Pops 1 and 2, and pushes their sum."
    assert re.findall(r"(?m)^ {30}(.*)", room.carafe("trace", "OperandStack")) == sentences


def test_kinds_of_values_and_listings(room: Room) -> None:
    page = room.inspect("Subjects", "kinds")
    frames = page.frames_of("Subjects.kinds")
    assert frames[-1]["locals"][:6] == ["true", "'x'", "0.1f", "1.0E100", "^", "501"]
    assert [frame["bci"] for frame in frames] == sorted({frame["bci"] for frame in frames})
    assert all("locked" in frame for frame in frames)
    assert len(page.frames_of("Subjects.nothing")) == 1
    javap = room.run(jdk.reference_home() / "bin/javap", "-c", "-p", "Subjects")
    code = javap.partition("int kinds()")[2].partition("Exception table")[0]
    expected = re.findall(r"(?m)^ +(\d+): ([a-z]\w*) *([^/{\n]*?) *(?:[/{].*)?$", code)
    (listing,) = (each for each in page["listings"] if page.method_name(each) == "Subjects.kinds")
    assert [
        (
            str(each["bci"]),
            each["op"].replace("wide", "iinc_w"),
            re.sub(r"^iinc |\{.*", "", each.get("operands", "")),
        )
        for each in listing["code"]
    ] == [(bci, name, " ".join(operands.split())) for bci, name, operands in expected]


def test_reals_are_written_as_java_does(room: Room) -> None:
    values = room.inspect("Subjects", "reals").frames_of("Subjects.reals")[-1]["locals"]
    assert [each for each in values if each != "^"] == room.last.stdout.split()


def test_a_store_is_seen_in_an_object_that_leaves_reach(room: Room) -> None:
    page = room.inspect("Subjects", "store")
    box = page.states_of("Subjects$Box")[-1]
    assert box["values"] == ["5"]
    in_reach: set[int] = set()
    for step in page.steps():
        in_reach ^= set(step.get("turned", []))
        assert in_reach >= {each["id"] for each in step.get("objects", [])}
    assert box["id"] not in in_reach


def test_each_part_names_its_threads_last_steps(room: Room) -> None:
    page = room.inspect("Subjects", "waitForWorker")
    assert len(page["stepParts"]) > 2
    for number, part in enumerate(page["stepParts"]):
        steps = enumerate(page.parts[f"steps/{number}"], part["first"])
        assert {each["thread"]: each["step"] for each in part["lastSteps"]} == {
            step["thread"]: index for index, step in steps
        }


def test_frames_of_deep_and_virtual_threads(room: Room) -> None:
    page = room.inspect("-XX:Stress=gc", "Subjects", "recursion")
    depths: dict[str, set[int]] = {"virtual": set(), "platform": set()}
    for step in page.steps():
        frames = [frame for frame in step["frames"] if page.method_name(frame) == "Subjects.descend"]
        for depth, frame in enumerate(frames):
            assert frame.get("locals", [str(300 - depth)]) == [str(300 - depth)], (depth, frame)
        if frames:
            depths[page["threads"][step["thread"]]["name"]].add(len(frames))
    assert depths["virtual"] == depths["platform"] == set(range(1, 302))
    page = room.example("StackOverflow")
    deepest = max(len(step["frames"]) for step in page.steps())
    assert deepest - 1 == int(page.of_class("statics", "StackOverflow")[-1]["value"])


def test_chosen_methods_and_budgets(room: Room) -> None:
    page = room.inspect(
        "--step", "java.util.Random::next", "--step", "*$Node", "--steps", 5000, "-Xbatch", "Subjects", "busy"
    )
    assert {page.method_name(step["frames"][-1]) for step in page.steps()} == {
        "java.util.Random.next",
        "Subjects$Node.insert",
        "Subjects$Node.<init>",
    }
    assert (
        any("class Random" in each["text"] for each in page["sources"])
        == (room.home / "lib/src.zip").exists()
    )
    assert page["totals"]["steps"] == sum(1 for _ in page.steps()) == 5000
    assert "steps" in page.left_out()
    compiled = [each for each in page["compilations"] if page.method_name(each) == "Subjects$Node.insert"]
    assert {each["step"] for each in compiled} == {5000}
    assert room.last.stdout == room.run(room.home / "bin/java", "Subjects", "busy")
    assert room.inspect("--no-steps", "Interning")["stepParts"] == []


def test_stepped_methods_are_never_taken_from_the_warm_cache(room: Room) -> None:
    cache = [f"-XX:WarmCacheDir={room.folder}/cache", "-XX:-WarmCacheInBackground", "-Xbatch"]
    room.run(room.home / "bin/java", *cache, "Subjects", "busy")
    warm = room.inspect("--no-steps", *cache, "Subjects", "busy")
    assert "Subjects$Node.insert" in [
        warm.method_name(each) for each in warm["compilations"] if "warm" in each
    ]
    page = room.inspect("--step", "*$Node::<init>", "--steps", 20_000, *cache, "Subjects", "busy")
    assert page["totals"]["steps"] == 20_000


# Classes


def test_initialization_order(room: Room) -> None:
    page = room.example("InitializationOrder")
    events = [(page.class_name(each).partition("$")[2], each) for each in page["classEvents"]]
    assert [
        (name, each["what"], each["why"])
        for name, each in events
        if name in ("Parent", "Child", "Plugin") and each["what"] in ("load", "initialize")
    ] == [
        ("Parent", "load", "supertype of InitializationOrder$Child"),
        ("Child", "load", "anewarray"),
        ("Parent", "initialize", "supertype of InitializationOrder$Child"),
        ("Child", "initialize", "getstatic"),
        ("Plugin", "load", "Class.forName"),
        ("Plugin", "initialize", "Class.forName"),
    ]
    statics = page.of_class("statics", "InitializationOrder$Child")
    assert [f"{each['name']} {each['why']} {each['value']}" for each in statics] == [
        *(f"{name} prepared 0" for name in ("CONSTANT", "early", "late")),
        *("CONSTANT constant 42", "early assigned 0", "late assigned 7"),
    ]
    steps = list(page.steps())
    assert any(frame.get("kind") == "native" for step in steps for frame in step["frames"])
    first = page["resolutions"][0]
    assert (first["to"], steps[first["step"] - 1]["frames"][-1]["bci"]) == ("the class java.lang.System", 0)


def test_delegation(room: Room) -> None:
    page = room.example("Delegation")
    paths = {
        each["name"]: ", ".join(
            f"{page['loaders'][hop['loader']]['name']} {hop['what']}" for hop in each["path"]
        )
        for each in page["requests"]
        if page["loaders"][each["path"][0]["loader"]]["name"] == "sandbox"
    }
    round_trip = "sandbox asked, platform asked, boot asked, boot not found, platform not found, sandbox "
    assert paths["Delegation$Guest"] == round_trip + "defined"
    assert paths["java.lang.Impostor"] == round_trip + "refused"
    assert paths["java.lang.String"] == "sandbox asked, platform asked, boot had it"
    assert [each["what"] for each in page.of_class("classEvents", "Delegation$Guest")] == [
        "load",
        "load",
        "unload",
    ]


def test_interning(room: Room) -> None:
    entries = [
        each for each in room.example("Interning")["interned"] if each["text"] in ("carafe", "decanter")
    ]
    assert [(each["by"], each["added"]) for each in entries] == [
        *[("literal", True), ("intern", False)],
        *[("intern", True), ("literal", False)],
    ]
    assert entries[0]["object"] == entries[1]["object"] != entries[2]["object"] == entries[3]["object"]


# Objects and the heap


def test_object_header(room: Room) -> None:
    page = room.example("ObjectHeader")
    states = page.states_of("ObjectHeader$Glass")
    assert list(dict.fromkeys((state["lock"], "hash" in state) for state in states)) == [
        *[("unlocked", False), ("unlocked", True), ("thin", True), ("inflated", True)]
    ]
    (layout,) = page.of_class("layouts", "ObjectHeader$Glass")
    offset = next(field["offset"] for field in layout["fields"] if field["name"] == "poured")
    assert states[-1]["bytes"][2 * offset :].startswith("8877665544332211")
    assert page.of_class("objects", "ObjectHeader$Glass")[0]["tlab"]


def test_ageing(room: Room) -> None:
    page = room.example("Ageing")
    kept = page["objects"].index(page.of_class("objects", "Ageing$Keepsake")[0])
    moves = [each for each in page["moves"] if each["object"] == kept]
    assert [(each["space"], each["age"]) for each in moves[:3]] == [("survivor", age) for age in (1, 2, 3)]
    assert [each["space"] for each in moves[3:]] == ["old"]
    region, offset = divmod(moves[3]["address"] + 8 - page["run"]["heapStart"], page["run"]["regionSize"])
    cards = [each for state in page["heaps"] for each in state["cards"] if each["region"] == region]
    assert any(offset // page["run"]["cardSize"] in each["dirty"] for each in cards)
    assert any(each["space"] == "freed" for each in page["moves"])


def test_totals_agree_with_the_logs(room: Room) -> None:
    for collector in COLLECTORS:
        options = [
            f"-XX:+Use{collector}GC",
            "-Xmx48m",
            "-XX:+ExplicitGCInvokesConcurrent",
            "-Xlog:gc,class+load",
        ]
        page = room.inspect("--no-steps", *options, "Subjects", "churn")
        log, totals = room.last.stdout, page["totals"]
        pauses = re.findall(r"GC\((\d+)\) Pause .* (\d+)M->(\d+)M\(\d+M\) ([\d.]+)ms", log)
        assert totals["pauses"] == len(pauses) == len(page["pauses"]) > 0
        for (number, before, after, millis), pause in zip(pauses, page["pauses"], strict=True):
            used = [
                sum(pause[key][space] for space in ("eden", "survivor", "old")) >> 20
                for key in ("before", "after")
            ]
            assert [int(number), int(before), int(after)] == [pause["gc"], *used], pause
            assert abs(float(millis) * 1000 - pause["duration"]) < 2
        loaded = [page.class_name(each) for each in page["classEvents"] if each["what"] == "load"]
        assert sorted(loaded) == sorted(re.findall(r"\] (\S+) source: ", log))
        assert totals["classesLoaded"] == len(loaded)
        assert totals["classesFromImage"] == log.count("source: shared objects file")

        exact = 600_000 * (16 + 8 * 60)
        assert (
            0.9 * exact < sum(each["bytes"] for each in page.of_class("allocations", "long[]")) < 1.1 * exact
        )
        assert exact < totals["allocated"] < 1.1 * exact
        assert any(each["diedOld"] for each in page.of_class("allocations", "long[]"))
        humongous = page.of_class("humongous", "short[]")
        assert [each["size"] for each in humongous] == [(2 << 20) + 16] * 6
        assert "freed" not in humongous[-1]
        if collector == "ConcMarkSweep":
            assert any(
                each["bytes"] >= each["holes"] * each["size"]
                for state in page["heaps"]
                for each in state["freeLists"]
            )
        if collector == "G1":
            check_collection_sets(page)


def check_collection_sets(page: Page) -> None:
    assert (
        [each["gc"] for each in page["collectionSets"]]
        == [each["gc"] for each in page["pauses"] if each["kind"] == "mixed"]
        != []
    )
    for chosen in page["collectionSets"]:
        before, after = (each for each in page["heaps"] if each.get("gc") == chosen["gc"])
        sizes = {each["group"]: each["cards"] for each in before["rememberedSets"]}
        assert chosen["groups"][0]["taken"]
        for group in chosen["groups"]:
            assert sizes[group["group"]] >= group["cards"]
            for region in group["regions"]:
                assert (before["roles"][region], before["groups"][region]) == ("O", group["group"])
                assert after["groups"][region] == (0 if group["taken"] else group["group"])


def test_collection_sets_span_several_batches(room: Room) -> None:
    heap = ["-XX:+UseG1GC", "-Xmx160m", "-Xmn8m", "-XX:G1HeapRegionSize=128k", "-XX:MaxTenuringThreshold=0"]
    page = room.inspect("--no-steps", *heap, "-XX:+ExplicitGCInvokesConcurrent", "Subjects", "fragment")
    assert len(json.dumps(page["collectionSets"])) > 2 * BATCH_SIZE


def test_allocation_samples_do_not_follow_a_loops_period(room: Room) -> None:
    page = room.inspect("--no-steps", "-XX:TieredStopAtLevel=1", "Subjects", "alternate")
    small, large = (
        sum(each["bytes"] for each in page.of_class("allocations", name)) for name in ("int[]", "long[]")
    )
    assert 0.1 < small / (small + large) < 0.4


def test_a_long_run_is_thinned_out_evenly(room: Room) -> None:
    page = room.inspect(
        "--no-steps", "-XX:+UseSerialGC", "-Xmn384k", "-XX:G1HeapRegionSize=128k", "Subjects", "litter"
    )
    count = page["totals"]["pauses"]
    assert (
        len(page["pauses"]) + sum(each["count"] for each in page["leftOut"] if each["what"] == "pauses")
        == count
    )
    assert len(page["pauses"]) < count
    assert min(page["pauses"][-1]["gc"], page["heaps"][-2]["gc"]) > count - 64


def test_barriers_save_the_lost_object(room: Room) -> None:
    options = [
        "-XX:InspectMarkingDelay=100000",
        "-XX:+ExplicitGCInvokesConcurrent",
        "-XX:MaxTenuringThreshold=0",
    ]
    for collector in ("G1", "ConcMarkSweep"):
        page = room.inspect(f"-XX:+Use{collector}GC", "-XX:ConcGCThreads=1", *options, "Subjects", "lose")
        start, middle, moved, dropped = (
            page["objects"].index(each) for each in page.of_class("objects", "Subjects$Link")
        )
        marks = [each for each in page["marks"] if each["gc"] == page["phases"][0]["gc"]]
        assert {node["colour"] for node in marks[0]["nodes"]} == {"white"}
        stores = [each for each in marks if each["what"] == "store"]
        colours = {node["object"]: node["colour"] for each in marks for node in each["nodes"]}
        assert colours == {start: "black", middle: "black", moved: "black", dropped: "white"}
        assert [each["object"] for each in marks if each["what"] == "barrier"] == (
            [moved] if collector == "G1" else []
        )
        assert stores
        assert all(("dirty" in each["nodes"][0]) == (collector != "G1") for each in stores)


# The compiler and locks


def test_compilations_agree_with_the_log(room: Room) -> None:
    page = room.example("Tiering", "-XX:+PrintCompilation")
    printed = re.findall(r"(?m)^ *\d+ +(\d+) [% ] +(\d) +(\S+)::(\S+) .*bytes\)$", room.last.stdout)
    compiled = [each for each in page["compilations"] if "failure" not in each]
    assert [(int(id), int(tier), f"{holder}.{name}") for id, tier, holder, name in printed] == [
        (each["id"], each["tier"], page.method_name(each)) for each in compiled
    ]
    full = next(each for each in compiled if (page.method_name(each), each["tier"]) == ("Tiering.total", 4))
    assert [page.method_name(each) for each in full["inlined"] if each["inlined"]] == ["Tiering$Square.area"]
    (code,) = (each for each in page.parts[f"code/{full['code']}"] if each["id"] == full["id"])
    assert any("mulsd" in line[1] for line in code["lines"])
    lines = page["sources"][0]["text"].splitlines()
    assert any("shape.area()" in lines[each["at"]["line"] - 1] for each in page["deoptimizations"])
    assert full["id"] in [each["id"] for each in page["invalidations"]]


def test_contended_locks(room: Room) -> None:
    page = room.inspect("--no-steps", "Subjects", "contend")
    for name in ("java.lang.StringBuilder", "java.util.concurrent.locks.ReentrantLock$NonfairSync"):
        (lock,) = page.of_class("locks", name)
        assert page.method_name(page["stacks"][lock["stack"]]).startswith("Subjects.lambda$contend")
        assert 20_000 <= lock["waited"] <= page["totals"]["lockWaitTime"]


def main() -> int:
    arguments = jdk.parse_test_arguments(__doc__)
    with tempfile.TemporaryDirectory(dir=jdk.scratch("recording")) as name:
        folder = Path(name)
        classes = folder / "classes"
        jdk.compile_java([*EXAMPLES.glob("*.java"), SUBJECTS], classes, "-g", EXPORT)
        tests = [test for name, test in globals().items() if name.startswith("test_")]
        return jdk.run_tests(
            tests, arguments.only, lambda test: test(Room(arguments.vm_home, classes, folder / test.__name__))
        )


if __name__ == "__main__":
    sys.exit(main())
