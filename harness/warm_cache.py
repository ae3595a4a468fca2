#!/usr/bin/env python3
"""Tries to make the warm cache change a result, and sees that it is used where it should be."""

import fcntl
import os
import random
import re
import resource
import shutil
import signal
import struct
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import jdk

SOURCE = jdk.ROOT / "tests/cache/Shop.java"
TIMEOUT = 300
NOBODY = 65534
FOREGROUND = "-XX:-WarmCacheInBackground"
# Each replaces one text of the source, and names the classes that change.
EDITS = {
    "callee": ("amount / 5", "amount / 4", ["Tax"]),
    "superclass": ("/* more fields */", "long volume = 9;", ["Goods"]),
    "order": ("static int on(", "static int other() { return 1; } static int on(", ["Tax"]),
    "access": ("static int on(", "private static int on(", ["Tax"]),
    # Which only the verification of Shop can notice.
    "hierarchy": ("class Gift extends Item {\n    @Override", "class Gift {", ["Gift"]),
}


def write_jar(path: Path, *folders: Path) -> Path:
    """Of equal names the last folder's stays. Classes are stored plain, so that edits keep the size."""
    files = {each.name: each for folder in folders for each in sorted(folder.glob("*.class"))}
    with zipfile.ZipFile(path, "w") as jar:
        jar.writestr(zipfile.ZipInfo("META-INF/MANIFEST.MF"), "Main-Class: Shop\n")
        for name, file in files.items():
            method = zipfile.ZIP_STORED if name == "Tax.class" else zipfile.ZIP_DEFLATED
            jar.writestr(zipfile.ZipInfo(name), file.read_bytes(), method)
    return path


def without_details(errors: str) -> str:
    """A VerifyError's first line is HotSpot's, and the rest is not."""
    return errors.partition("Exception Details")[0]


def builders() -> list[int]:
    return [child for child in jdk.children() if Path(f"/proc/{child}/comm").read_text() == "carafe-cache\n"]


def end_builders() -> None:
    for builder in builders():
        os.kill(builder, signal.SIGKILL)
        os.waitpid(builder, 0)


def wait_until(holds: Callable[[], bool], what: str) -> None:
    deadline = time.monotonic() + TIMEOUT
    while not holds():
        assert time.monotonic() < deadline, f"waited in vain until {what}"
        time.sleep(0.02)


class Program:
    """Shop, compiled as it is and with each edit, and a cache that has seen one run of it."""

    def __init__(self, home: Path, folder: Path) -> None:
        self.home, self.classes = home, folder / "classes"
        jdk.compile_java([SOURCE], self.classes)
        self.edited = {name: self.compile_edit(folder / name, *edit) for name, edit in EDITS.items()}
        self.jar = write_jar(folder / "shop.jar", self.classes)
        self.trained = folder / "trained"
        room = Room(self, folder / "training")
        room.run(FOREGROUND)
        shutil.copytree(room.cache, self.trained)

    def compile_edit(self, folder: Path, old: str, new: str, names: list[str]) -> Path:
        folder.mkdir()
        text = SOURCE.read_text().replace(old, new)
        chosen = [found[0] for name in names for found in re.finditer(rf"(?ms)^class {name} .*?^}}", text)]
        (folder / "Shop.java").write_text("\n".join(chosen))
        jdk.compile_java([folder / "Shop.java"], folder)
        return folder


class Room:
    """Where one test runs, with a cache folder of its own."""

    def __init__(self, program: Program, folder: Path) -> None:
        folder.mkdir()
        self.program, self.folder, self.cache = program, folder, folder / "home/carafe"
        self.environment = jdk.clean_environment(program.home, self.cache.parent)
        self.class_path = str(program.jar)
        self.log = ""

    def warm(self) -> Path:
        """Takes the trained cache, and gives its store."""
        shutil.copytree(self.program.trained, self.cache, dirs_exist_ok=True)
        return self.store()

    def store(self) -> Path:
        (store,) = self.cache.glob("*.cache")
        return store

    def command(self, home: Path, *options: str) -> list[str]:
        start = [] if "-jar" in options else ["-cp", self.class_path, "Shop"]
        return [str(home / "bin/java"), *options, *start]

    def start(self, *options: str, before: Callable[[], object] | None = None) -> subprocess.Popen[str]:
        pipe = subprocess.PIPE
        return subprocess.Popen(
            self.command(self.program.home, *options),
            cwd=self.folder,
            env=self.environment,
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            text=True,
            preexec_fn=before,  # noqa: PLW1509
        )

    def expected(self, *options: str) -> tuple[int, str, str]:
        command = self.command(jdk.reference_home(), *(each for each in options if each[:2] != "-X"))
        result = subprocess.run(command, input="", capture_output=True, text=True, check=False)
        return result.returncode, result.stdout, without_details(result.stderr)

    def finish(self, process: subprocess.Popen[str], expected: tuple[int, str, str]) -> None:
        output, errors = process.communicate(timeout=TIMEOUT)
        actual = (process.returncode, output, without_details(errors))
        assert actual == expected, (actual, expected)

    def run(self, *options: str, before: Callable[[], object] | None = None) -> None:
        """The status and both streams must be HotSpot's. Keeps the cache's log."""
        log = self.folder / "log"
        log.unlink(missing_ok=True)
        logging = [] if before else [f"-Xlog:cache=trace:file={log}"]
        # Waiting for the compiler makes it certain which methods get hot.
        self.finish(self.start("-Xbatch", *logging, *options, before=before), self.expected(*options))
        self.log = log.read_text() if logging else ""
        end_builders()  # or one in the background would race the test's next step

    def hit(self, method: str) -> bool:
        return bool(re.search(rf"Hit: \S+ {re.escape(method)}\(", self.log))

    def require_warm(self) -> None:
        assert all(map(self.hit, ["Shop.price", "Shop.taxed", "Plugin.applyAsInt"])), self.log[-2000:]

    def require_cold(self) -> None:
        assert not self.hit("Shop.price")

    def carafe(self, *words: str, status: int = 0) -> str:
        command = [str(self.program.home / "bin/carafe"), *words]
        result = subprocess.run(
            command, env=self.environment, capture_output=True, text=True, timeout=TIMEOUT, check=False
        )
        assert result.returncode == status, result
        return result.stdout + result.stderr


def the_second_run_is_warm_without_an_option(room: Room) -> None:
    room.finish(room.start("-Xbatch"), room.expected())
    assert "Shop" in room.carafe("cache", "build")
    assert room.cache.stat().st_mode & 0o077 == 0
    room.run()
    room.require_warm()
    assert "A builder" not in room.log
    assert re.search(
        r" 0 of \d\d? classes were verified anew, 0 of [1-9]\d* parsed, and 0 of [1-9]", room.log
    )


def the_jdk_is_warm_at_its_first_run(room: Room) -> None:
    if not (room.program.home / "lib/server/warm.cache").exists():  # only release builds have it
        return
    options = ["-J-Xbatch", "-J-Xlog:cache", "-d", room.folder]
    command = jdk.as_words([room.program.home / "bin/javac", *options, SOURCE])
    environment = jdk.clean_environment(room.program.home)
    log = subprocess.check_output(command, env=environment, text=True)
    ((hits, misses),) = re.findall(r"(\d+) methods had cached code, (\d+) were compiled", log)
    assert int(hits) > 3 * int(misses), log


def it_can_be_turned_off_or_moved(room: Room) -> None:
    room.run("-XX:-WarmCache")
    assert not room.cache.exists()
    room.warm()
    room.run("-XX:-WarmCache")
    room.require_cold()
    room.cache.rename(room.folder / "elsewhere")
    room.run("-XX:WarmCacheDir=elsewhere")
    room.require_warm()


def a_moved_or_unpacked_jar_stays_warm(room: Room) -> None:
    room.warm()
    room.run("-jar", str(shutil.copy(room.program.jar, room.folder / "another name.jar")))
    room.require_warm()
    room.class_path = str(room.program.classes)
    room.run()
    room.require_warm()


def an_edit_of_equal_size_and_time_is_noticed(room: Room) -> None:
    room.warm()
    jar = write_jar(room.folder / "shop.jar", room.program.classes, room.program.edited["callee"])
    original = room.program.jar.stat()
    assert jar.stat().st_size == original.st_size
    os.utime(jar, ns=(original.st_atime_ns, original.st_mtime_ns))
    room.class_path = str(jar)
    room.run(FOREGROUND)
    assert room.hit("Shop.price")
    assert not room.hit("Shop.taxed")
    assert re.search(r"relies on has changed\n.*Shop.taxed\(int\) \[Tax\]", room.carafe("cache", "why"))
    room.run()
    room.require_warm()


def an_agents_code_is_kept_apart_from_the_programs(room: Room) -> None:
    jdk.compile_java([SOURCE.with_name("Patcher.java")], room.folder)
    with zipfile.ZipFile(room.folder / "agent.jar", "w") as jar:
        jar.writestr("META-INF/MANIFEST.MF", "Premain-Class: Patcher\nCan-Redefine-Classes: true\n")
        for each in room.folder.glob("*.class"):
            jar.write(each, each.name)

    def agent(when: str) -> str:
        return f"-javaagent:{room.folder}/agent.jar={when},{room.program.edited['callee']}/Tax.class"

    room.run(FOREGROUND, agent("first"))
    room.run()
    for when in "first", "loading":
        room.warm()
        room.run(FOREGROUND, agent(when))
        assert room.hit("Shop.price")
        assert not room.hit("Shop.taxed")
    room.run(agent("loading"))
    room.require_warm()
    room.warm()
    room.run(agent("midway"), "-Dfrom=1500")
    assert room.hit("Shop.taxed")


def edited_classes_count_only_where_they_come_first(room: Room) -> None:
    for edited in room.program.edited.values():
        room.warm()
        room.class_path = f"{edited}:{room.program.jar}"
        room.run(FOREGROUND)
        room.warm()
        room.class_path = f"{room.program.jar}:{edited}"
        room.run()
        room.require_warm()


def another_course_of_the_run_changes_nothing(room: Room) -> None:
    for settings in (
        "factor=11 pin=77 password=other odd=100",
        "sale=true",
        "poke=true",
        "gift=true",
        "late=true unlabelled=true",
        "from=100",
        "taxed=true",
        "taxed=true own=true",
        "rounds=700000 halt=true",
    ):
        room.warm()
        room.run(*(f"-D{setting}" for setting in settings.split()))
        assert room.hit("Shop.secret")


def another_loader_for_the_same_class_is_noticed(room: Room) -> None:
    room.run("-Dtaxed=true", "-Down=true", FOREGROUND)
    room.run("-Dtaxed=true")
    assert not room.hit("Plugin.applyAsInt")


def every_collector_and_heap_gets_warm(room: Room) -> None:
    room.warm()
    for size in ("-Xmx16m", "-Xmx20g"):
        room.run(size)
        room.require_warm()
    shutil.rmtree(room.cache)
    room.run("-XX:+UseSerialGC", FOREGROUND)
    for collector in ("Serial", "Parallel", "ConcMarkSweep", "G1"):
        room.run(f"-XX:+Use{collector}GC", "-XX:Stress=gc")
        room.require_warm()


def stress_refuses_records(room: Room) -> None:
    room.warm()
    for seed in range(3):
        room.run("-XX:Stress=cache", f"-XX:StressSeed={seed}", FOREGROUND)
        assert "Hit:" in room.log
        assert "its record is damaged" in room.log


def it_holds_no_data_of_the_program(room: Room) -> None:
    factor, pin, password = 0x12345679, 0x1122334455667789, "open-sesame"
    room.run(f"-Dfactor={factor}", f"-Dpin={pin}", f"-Dpassword={password}", FOREGROUND)
    kept = b"".join(file.read_bytes() for file in room.cache.iterdir())
    assert b"Shop" in kept
    for secret in (struct.pack("<i", factor), struct.pack("<q", pin), password.encode(), bytes(room.folder)):
        assert secret not in kept, secret


def another_build_has_its_own(room: Room) -> None:
    store = room.warm()
    home = room.folder / "jdk"
    shutil.copytree(room.program.home, home, symlinks=True)
    library = home / "lib/server/libjvm.so"
    contents = bytearray(library.read_bytes())
    contents[contents.index(b"\3\0\0\0GNU\0") + 8] ^= 1  # in its build id
    library.write_bytes(contents)
    options = ["-Xlog:cache=trace:file=log", FOREGROUND]
    for _ in range(2):
        subprocess.run(
            room.command(home, *options),
            cwd=room.folder,
            env=room.environment,
            capture_output=True,
            check=True,
        )
        room.log = (room.folder / "log").read_text()
        room.require_cold()
        (own,) = set(room.cache.glob("*.cache")) - {store}
        shutil.copy(store, own)
    assert "another build's" in room.log


def damage_is_noticed_and_repaired(room: Room) -> None:
    store = room.warm()
    sound = store.read_bytes()
    dice = random.Random(1)
    versions = [sound[:size] for size in (0, 100, 5000, len(sound) // 2, len(sound) - 1)]
    for start, end, count in ((0, 128, 1), (128, 5000, 300), (128, len(sound), 300)):
        flipped = bytearray(sound)
        for _ in range(count):
            flipped[dice.randrange(start, end)] ^= 1 << dice.randrange(8)
        versions.append(bytes(flipped))
    for version in versions:
        store.write_bytes(version)
        room.run(FOREGROUND)
    assert "its record is damaged" in room.log
    room.run()
    room.require_warm()


def truncation_during_a_run_is_survived(room: Room) -> None:
    store = room.warm()
    process = room.start("-Dwait=true")
    assert process.stdout
    assert os.read(process.stdout.fileno(), 7) == b"waiting"
    os.truncate(store, 0)
    status, output, errors = room.expected("-Dwait=true")
    room.finish(process, (status, output.removeprefix("waiting"), errors))


def serve_until_it_has_learned(room: Room, *options: str) -> subprocess.Popen[str]:
    room.cache.mkdir(parents=True)
    folder = os.open(room.cache, os.O_RDONLY)
    # As `carafe cache build` does, so that a builder which gets little time is not cut short.
    fcntl.fcntl(folder, fcntl.F_OFD_SETLK, struct.pack("hhqqi", fcntl.F_RDLCK, os.SEEK_SET, 0, 1, 0))
    server = room.start("-Dserve=true", *options)
    wait_until(lambda: any(room.cache.glob("*.cache")) or server.poll() is not None, "a builder has finished")
    os.close(folder)
    assert server.poll() is None
    return server


def end_server(server: subprocess.Popen[str]) -> None:
    assert server.communicate(timeout=TIMEOUT)[0].endswith("no children, and the same sum\n")


def stop_a_waiting_builder(room: Room) -> int:
    """Gives the builder of a server's end. The draft that it waited for is free by then."""
    server = serve_until_it_has_learned(room, "-Xbatch", "-Dballast=20000000")
    for earlier in builders():
        os.waitpid(earlier, 0)
    draft = room.store().with_suffix(".new")
    with draft.open("w") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        end_server(server)
        (builder,) = builders()
        wait_until(lambda: os.sched_getscheduler(builder) == os.SCHED_IDLE, "it gives way")
        os.kill(builder, signal.SIGSTOP)
        os.waitpid(builder, os.WUNTRACED)
        draft.unlink()
    return builder


def an_idle_server_teaches_it_without_exiting(room: Room) -> None:
    server = serve_until_it_has_learned(room, "-Xbatch", "-Dballast=20000000")
    server.kill()
    server.communicate()
    room.run()
    assert room.hit("Shop.taxed")


def so_does_one_that_never_collects(room: Room) -> None:
    end_server(serve_until_it_has_learned(room, "-Xmn200m", "-Drounds=100000", "-XX:Stress=jit"))


def the_builder_lets_go_of_the_program(room: Room) -> None:
    builder = stop_a_waiting_builder(room)
    assert os.getpgid(builder) == builder
    if os.geteuid() == 0:  # nobody else may look into a process that cannot be dumped
        held = [str(each.readlink()) for each in Path(f"/proc/{builder}/fd").iterdir()]
        assert all(each.startswith(("/dev/null", str(room.cache))) for each in held), held
        assert Path(f"/proc/{builder}/cwd").readlink() == Path("/")


def the_command_waits_for_a_servers_last_builder(room: Room) -> None:
    builder = stop_a_waiting_builder(room)
    first = room.store().stat().st_ino
    command = [str(room.program.home / "bin/carafe"), "cache", "build"]
    process = subprocess.Popen(command, env=room.environment, stdout=subprocess.DEVNULL)
    with suppress(subprocess.TimeoutExpired):
        process.wait(0.5)
    assert process.returncode is None
    os.kill(builder, signal.SIGCONT)
    assert process.wait(TIMEOUT) == 0
    assert room.store().stat().st_ino != first


def a_killed_builder_leaves_no_harm(room: Room) -> None:
    for delay in (0, 0.002, 0.01, 0.03):
        shutil.rmtree(room.cache, ignore_errors=True)
        room.start().communicate()
        time.sleep(delay)
        end_builders()
        room.run(FOREGROUND)
        room.run()
        room.require_warm()
    store = room.store()
    draft = store.with_suffix(".new")
    draft.write_bytes(store.read_bytes()[:10000])
    store.unlink()
    assert "run its program again" in room.carafe("cache", "build", status=1)
    assert not draft.exists()


def a_failed_write_keeps_the_old_store(room: Room) -> None:
    store = room.warm()
    sound = store.read_bytes()
    room.run(
        "-Dsale=true", FOREGROUND, before=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000))
    )
    assert store.read_bytes() == sound
    assert not list(room.cache.glob("*.new"))


def no_home_is_needed_or_made(room: Room) -> None:
    del room.environment["XDG_CACHE_HOME"]
    room.environment["HOME"] = str(room.folder / "absent")
    room.run(FOREGROUND)
    del room.environment["HOME"]
    room.run(FOREGROUND)
    room.run("-XX:WarmCacheDir=/dev/null/cache", FOREGROUND)
    assert [each.name for each in room.folder.iterdir()] == ["log"]
    room.environment["HOME"] = str(room.folder)
    room.run(FOREGROUND)
    assert list(room.folder.glob(".cache/carafe/*.cache"))


def what_others_can_write_is_not_used(room: Room) -> None:
    store = room.warm()
    for path, mode in ((room.cache, 0o777), (room.cache, 0o770), (store, 0o646)):
        before = path.stat().st_mode
        path.chmod(mode)
        room.run()
        room.require_cold()
        path.chmod(before)
    room.cache.chmod(0o777)
    assert "Another user" in room.carafe("cache", "list", status=1)
    room.cache.chmod(0o755)
    if os.geteuid() == 0:
        os.chown(room.cache, NOBODY, NOBODY)
        room.run()
        room.require_cold()


def a_read_only_cache_is_used(room: Room) -> None:
    store = room.warm()
    store.chmod(0o444)
    room.cache.chmod(0o555)
    room.run("-Dsale=true")
    room.cache.chmod(0o755)
    assert room.hit("Shop.taxed")


def one_builder_works_at_a_time(room: Room) -> None:
    store = room.warm()
    with store.with_suffix(".new").open("w") as draft:
        fcntl.flock(draft, fcntl.LOCK_EX)
        room.run("-Dsale=true", FOREGROUND)
    assert "another builder is at work" in room.log


def fifty_processes_share_it(room: Room) -> None:
    expected = room.expected()
    for process in [room.start(FOREGROUND) for _ in range(50)]:
        room.finish(process, expected)
    room.run(FOREGROUND)
    room.run()
    room.require_warm()


def the_cap_evicts_the_least_recently_used(room: Room) -> None:
    store = room.warm()
    size = store.stat().st_size
    store.unlink()
    others = [room.cache / f"{number:016x}.cache" for number in range(1, 4)]
    stranger = room.cache / "notes.txt"
    for age, path in enumerate([*others, stranger], 1):
        path.write_bytes(bytes(3 * size))
        os.utime(path, (time.time() - age * 1000,) * 2)
    room.run(f"-XX:WarmCacheSize={8 * size}", FOREGROUND)
    assert [path.exists() for path in (store, *others, stranger)] == [True, True, True, False, True]
    room.run(f"-XX:WarmCacheSize={size}", "-Dsale=true", FOREGROUND)
    assert store.stat().st_size < size / 3
    room.run(f"-XX:WarmCacheSize={size}", "-Dsale=true")
    assert "A builder" not in room.log


def the_command_lists_and_clears(room: Room) -> None:
    assert "0.0 MiB" in room.carafe("cache", "list")
    assert "has nothing" in room.carafe("cache", "why", status=1)
    room.warm()
    (room.cache / "notes.txt").touch()
    assert re.search(r"\d+  Shop\n", room.carafe("cache", "list", "--dir", str(room.cache)))
    assert "Shop.price(Item, int)" in room.carafe("cache", "why", "Sho")
    assert "has nothing of Other" in room.carafe("cache", "clear", "Other", status=1)
    assert "Usage" in room.carafe("cache", "lsit", status=2)
    room.carafe("cache", "clear")
    assert [each.name for each in room.cache.iterdir()] == ["notes.txt"]


TESTS = [
    the_second_run_is_warm_without_an_option,
    the_jdk_is_warm_at_its_first_run,
    it_can_be_turned_off_or_moved,
    a_moved_or_unpacked_jar_stays_warm,
    an_edit_of_equal_size_and_time_is_noticed,
    an_agents_code_is_kept_apart_from_the_programs,
    edited_classes_count_only_where_they_come_first,
    another_course_of_the_run_changes_nothing,
    another_loader_for_the_same_class_is_noticed,
    every_collector_and_heap_gets_warm,
    stress_refuses_records,
    it_holds_no_data_of_the_program,
    another_build_has_its_own,
    damage_is_noticed_and_repaired,
    truncation_during_a_run_is_survived,
    an_idle_server_teaches_it_without_exiting,
    so_does_one_that_never_collects,
    the_builder_lets_go_of_the_program,
    the_command_waits_for_a_servers_last_builder,
    a_killed_builder_leaves_no_harm,
    a_failed_write_keeps_the_old_store,
    no_home_is_needed_or_made,
    what_others_can_write_is_not_used,
    a_read_only_cache_is_used,
    one_builder_works_at_a_time,
    fifty_processes_share_it,
    the_cap_evicts_the_least_recently_used,
    the_command_lists_and_clears,
]


def main() -> int:
    arguments = jdk.parse_test_arguments(__doc__)
    os.umask(0o022)
    with tempfile.TemporaryDirectory(dir=jdk.scratch("warm-cache")) as folder:
        program = Program(arguments.vm_home, Path(folder))
        return jdk.run_tests(
            TESTS, arguments.only, lambda test: test(Room(program, Path(folder, test.__name__)))
        )


if __name__ == "__main__":
    sys.exit(main())
