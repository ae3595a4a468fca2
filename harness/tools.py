#!/usr/bin/env python3
"""Runs the JDK's tools, on the VM under test and on HotSpot, against programs on the VM under test."""

import gzip
import json
import os
import pwd
import re
import resource
import signal
import socket
import stat
import subprocess
import sys
import tempfile
import time
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import jdk

SOURCES = jdk.ROOT / "tests/tools"
PATIENCE = 60
ATTACH_PATIENCE = f"-Dsun.tools.attach.attachTimeout={PATIENCE * 2000}"  # halfway, a tool signals again
PRIMITIVES = {
    "Z": "boolean",
    "C": "char",
    "F": "float",
    "D": "double",
    "B": "byte",
    "S": "short",
    "I": "int",
    "J": "long",
}


def expect(text: str, *patterns: str) -> None:
    for pattern in patterns:
        assert re.search(pattern, text, re.S | re.M), f"no match for {pattern!r} in:\n{text[:1500]}"


def await_that(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)


@dataclass
class Patient:
    """A running tests/tools/Patient."""

    process: subprocess.Popen[str]

    @property
    def pid(self) -> int:
        return self.process.pid

    @property
    def socket_file(self) -> Path:
        return Path(f"/tmp/.java_pid{self.pid}")

    @property
    def counters(self) -> Path:
        return Path(f"/tmp/hsperfdata_{pwd.getpwuid(os.geteuid()).pw_name}/{self.pid}")

    def await_counters(self) -> None:
        """The file is there before its contents, of which the magic number comes last."""
        await_that(lambda: self.counters.exists() and self.counters.read_bytes().startswith(b"\xca\xfe"))

    def read_until(self, last: str) -> str:
        assert self.process.stdout
        text = ""
        while not (line := self.process.stdout.readline()).startswith(last):
            assert line, f"the program ended after:\n{text}"
            text += line
        return text

    def ask(self, line: str) -> str:
        print(line, file=self.process.stdin, flush=True)
        return self.read_until("ready")

    def connect(self) -> socket.socket:
        connection = socket.socket(socket.AF_UNIX)
        connection.connect(str(self.socket_file))
        connection.settimeout(PATIENCE)
        return connection

    def send(self, request: bytes) -> str:
        with self.connect() as connection:
            connection.sendall(request)
            connection.shutdown(socket.SHUT_WR)
            return connection.makefile(errors="replace").read()


@dataclass
class Ward:
    """Where one test runs."""

    home: Path
    tools_home: Path
    vm_options: list[str]
    class_path: str
    folder: Path

    def start(self, *words: str) -> subprocess.Popen[str]:
        return subprocess.Popen(
            [self.home / "bin/java", *self.vm_options, *words],
            cwd=self.folder,
            env=jdk.clean_environment(self.home),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )

    @contextmanager
    def patient(self, *options: str) -> Iterator[Patient]:
        words = ["-Xmx64m", "-Dcolour=green", *options, "-cp", self.class_path, "Patient", "one", "two"]
        with self.start(*words) as process:
            patient = Patient(process)
            try:
                patient.read_until("ready")
                yield patient
                if process.poll() is None:
                    process.communicate(timeout=PATIENCE)
                    assert process.returncode == 0, f"the program ended with {process.returncode}"
                assert not patient.socket_file.exists() and not patient.counters.exists()
            finally:
                process.kill()

    def run(self, tool: str, *arguments: object, status: int = 0, home: Path | None = None) -> str:
        home = home or self.tools_home
        if tool in ("jcmd", "jinfo", "jmap", "jstack"):
            arguments = (f"-J{ATTACH_PATIENCE}", *arguments)
        done = subprocess.run(
            jdk.as_words([home / "bin" / tool, *arguments]),
            cwd=self.folder,
            env=jdk.clean_environment(home),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=PATIENCE,
            check=False,
        )
        assert done.returncode == status, f"{tool} {arguments} ended with {done.returncode}:\n{done.stdout}"
        return done.stdout

    def jcmd(self, patient: Patient, *commands: str, status: int = 0) -> str:
        return self.run("jcmd", patient.pid, "\n".join(commands), status=status)

    def jstat(self, patient: Patient, option: str) -> dict[str, str]:
        heading, row = self.run("jstat", option, patient.pid).splitlines()
        return dict(zip(heading.split(), re.split(r"(?<=[-\d]) +| {2,}", row.strip()), strict=False))

    def read_dump(self, name: str) -> str:
        words = ["-XX:TieredStopAtLevel=1", "-cp", self.class_path, "ReadDump", name]
        return self.run("java", *words, home=jdk.reference_home())


def histogram_counts(histogram: str) -> Counter[str]:
    """By the names that the reader of dumps uses. A dump has classes, not their mirrors."""
    counts: Counter[str] = Counter()
    for count, brackets, name in re.findall(r"^ *\d+: +(\d+) +\d+ +(\[*)(\S+)", histogram, re.M):
        element = (PRIMITIVES.get(name) or name[1:-1]) if brackets else name
        counts[element.replace("/", "+") + "[]" * len(brackets)] += int(count)
    del counts["java.lang.Class"]
    return counts


def dump_counts(reading: str) -> Counter[str]:
    counts: Counter[str] = Counter()
    for count, name in re.findall(r"^class (\d+) (\S+)", reading, re.M):
        counts[name] += int(count)
    del counts["java.lang.Class"]
    return counts


def agreeing_dump(ward: Ward, patient: Patient, scope: str, options: str = "") -> Counter[str]:
    """The counts of a dump that equal the histogram's. Where a timer runs between the two, it tries again."""
    for _ in range(20):
        text = ward.jcmd(
            patient, f"GC.class_histogram {scope}", f"GC.heap_dump {scope} {options} -overwrite dump"
        )
        if "-gz" in options:
            (ward.folder / "dump").write_bytes(gzip.decompress((ward.folder / "dump").read_bytes()))
        counted, dumped = histogram_counts(text), dump_counts(ward.read_dump("dump"))
        if counted == dumped:
            return dumped
    raise AssertionError((counted - dumped, dumped - counted))


# ---- Tests that run with both sets of tools


def stacks(ward: Ward) -> None:
    with ward.patient() as patient:
        patient.ask("deadlock")
        patient.ask("park")
        patient.ask("pin")
        expect(
            ward.run("jstack", "-l", patient.pid),
            r"\A\d{4}-\d\d-\d\d [\d:]+\nFull thread dump Carafe .*?\(25.*?\):$",
            r'^"left" #\d+ \[\d+\] daemon prio=5 os_prio=0 cpu=[\d.]+ms tid=0x\w{16} nid=\d+ waiting',
            r"Patient.java:\d+\)\n\t- locked (<\w+>) \(a java.lang.StringBuilder\).*- waiting to lock \1",
            r"parking to wait for  (<\w+>).*^\"right\".*?ownable synchronizers:\n\t- \1 \(a \S+Sync\)",
            r'^Found one Java-level deadlock:\n=+\n"left":\n  waiting for own[^\n]*\n[^\n]*held by "right"',
            r'^"Compiler" os_prio=0 cpu=[\d.]+ms tid=\w+ nid=\d+ .*^JNI global refs: [1-9]',
            r"Mounted virtual thread #\d+$.*?<clinit>\S+\n\t- locked <\w+> \(a Patient\$InFrame\)",
            r"^Java stack information.*^Found 1 deadlock\.$",
        )
        expect(ward.jcmd(patient, "Thread.dump_to_file -format=json 'all %p.json'"), "Created")
        dump = json.loads((ward.folder / f"all {patient.pid}.json").read_text())["threadDump"]
        names = {thread["name"] for each in dump["threadContainers"] for thread in each["threads"]}
        assert names >= {"main", "left", "parked"}, names
        (ward.folder / f".attach_pid{patient.pid}").touch()  # as a killed tool leaves it
        patient.process.send_signal(signal.SIGQUIT)
        expect(patient.read_until("Found 1 deadlock"), r'^"right".*BLOCKED')


def commands(ward: Ward) -> None:
    expected = {
        "VM.native_memory baseline": "^Baseline taken$",
        "VM.version": r"^Carafe 64-Bit Server VM version 25\S*\nJDK 25[\d.]*$",
        "VM.flags": r"^-XX:.*-XX:MaxHeapSize=67108864 ",
        "VM.flags -all": r"^ +bool UseG1GC += true +\{product\} \{ergonomic\}",
        "VM.system_properties": r"^colour=green$",
        "VM.command_line": r"^jvm_args: [^\n]*-Dcolour=green -Xbatch \njava_command: Patient one two$",
        "VM.uptime": r"^\d+\.\d{3} s$",
        "VM.classloaders": r'^\+-- <bootstrap>.*\+-- "app", \S+AppClassLoader.*"plugin", \S+ \(\+ 2 more\)',
        "VM.classloaders show-classes": r"Classes: Patient\$Base\n[| ]*\(1 class\)",
        "VM.classloader_stats": r" 1 +\d+ +\d+  java.net.URLClassLoader.*^Total = 6 ",
        "VM.metaspace show-loaders": r'^Metaspace +used \d+K.*"plugin", \S+ 1 classes.*Usage - 6 loaders',
        "VM.stringtable": r"^StringTable statistics:\nNumber of buckets +: +[1-9].*literals +: +[1-9]",
        "VM.stringtable -verbose": r"^4: load$",
        "VM.native_memory summary scale=MB": r"^- +Java Heap \(reserved=64MB, committed=\d+MB\).*threads #",
        "VM.native_memory summary.diff scale=1": r"^Total: reserved=\d+B[^,]*, committed=\d+B [+-]\d+B$",
        "GC.run": "Command executed successfully",
        "GC.heap_info": r"garbage-first heap +total \d+K, used [1-9]\d+K",
        "GC.finalizer_info": "No instances waiting",
        "Compiler.codecache": r"^CodeCache: size=\d+Kb used=[1-9].*nmethods=[1-9]",
        "Compiler.codelist": r"^\d+ [234] 0 java\.lang\.String\.\w+\(",
        "Thread.print -e": r'^"main" [^\n]* allocated=[1-9]',
        "ManagementAgent.status": "Agent: disabled",
        "help": r"^The following commands are available:.*^GC.heap_dump$.*^help$",
        "help GC.heap_dump": r"^Syntax : GC.heap_dump \[options\] <filename>.*\t-all : .*?\(BOOLEAN",
    }
    with ward.patient("-Xbatch") as patient:
        patient.ask("load")
        expect(ward.jcmd(patient, *expected), *expected.values())
        expect(ward.run("jinfo", patient.pid), "^colour=green$", "-XX:MaxHeapSize=", "^java_command: Patient")
        expect(ward.run("jinfo", "-flag", "UseCompressedOops", patient.pid), r"\A-XX:\+UseCompressedOops$")


def histogram(ward: Ward) -> None:
    with ward.patient() as patient:
        patient.ask("collect")  # so that none is due
        patient.ask("litter")
        expect(ward.run("jmap", "-histo", patient.pid), r": +77 +616  Patient\$Litter$")
        live = ward.run("jmap", "-histo:live", patient.pid)
        expect(live, r": +1234 +49360  Patient\$Sample$", r"^ +1: +\d+ +24\d{5}  \[J \(java.base@25")
        assert "Litter" not in live
        total = sum(map(int, re.findall(r"^ *\d+: +(\d+)", live, re.M)))
        expect(live, rf"^Total +{total} ")


def counters(ward: Ward) -> None:
    with ward.patient() as patient:
        patient.await_counters()
        assert stat.S_IMODE(patient.counters.stat().st_mode) == 0o600
        expect(ward.run("jps", "-mv"), rf"^{patient.pid} Patient one two [^\n]*-Xmx64m -Dcolour=green$")
        patient.ask("collect")
        await_that(lambda: ward.jstat(patient, "-gccause")["FGC"] == "1")
        assert ward.jstat(patient, "-gccause")["LGCC"] == "System.gc()"
        sizes = ward.jstat(patient, "-gc")
        assert 2400 < float(sizes["OU"]) <= float(sizes["OC"]) <= 65536, sizes
        assert 0 < float(ward.jstat(patient, "-gcutil")["O"]) <= 100
        assert int(ward.jstat(patient, "-class")["Loaded"]) > 400
        await_that(lambda: int(ward.jstat(patient, "-compiler")["Compiled"]) > 0)
        assert not patient.socket_file.exists()


def console(ward: Ward) -> None:
    with ward.patient() as patient:
        patient.await_counters()
        seen = ward.run("java", "-cp", ward.class_path, "Console", patient.pid)
        expect(
            seen, "^listed as Patient one two\ncolour green\ncommand Patient one two$", f"^pid {patient.pid}$"
        )
        expect(seen, "^operation gcClassHistogram 1$", "^operation vmVersion 0$", "^Carafe 64-Bit")
        assert "gcHeapDump" not in seen and "AgentLoad" not in seen
        expect(
            ward.run("jcmd", patient.pid, "PerfCounter.print"), 'JMXConnectorServer.address="service:jmx:rmi'
        )


def killed(ward: Ward) -> None:
    """HotSpot removes only the counters, and any HotSpot on the machine may come before our jps."""

    def loses_socket() -> bool:
        with ward.patient() as patient:
            patient.await_counters()
            ward.jcmd(patient, "VM.uptime")
            patient.process.kill()
            patient.process.wait()
            assert not re.search(rf"^{patient.pid} ", ward.run("jps"), re.M)
            is_lost = not patient.socket_file.exists()
            patient.socket_file.unlink(missing_ok=True)
            return is_lost

    await_that(lambda: loses_socket() or ward.tools_home != ward.home)


# ---- Tests that run once


def heap_dump(ward: Ward) -> None:
    with ward.patient() as patient:
        patient.ask("park")
        patient.ask("load")
        expect(ward.run("jmap", "-dump:live,file=heap.hprof", patient.pid), "Heap dump file created")
        assert stat.S_IMODE((ward.folder / "heap.hprof").stat().st_mode) == 0o600
        expect(
            ward.read_dump("heap.hprof"),
            r"^class 1234 Patient\$Sample$",
            "^java.vm.vendor Carafe$",
            "small -2\nfield fraction 0.5\nfield number 1233\nfield large 1099511627776\nfield letter é$",
            f"^last long {299_999 * 0x100000001}$",
            r"^root Patient\$InFrame: Patient.main\(Patient.java:\d+\)$",
            r"^root Patient\$InParkedFrame: [^\n]*StackChunk < [^\n]*VirtualThread",
        )
        patient.ask("litter")
        assert agreeing_dump(ward, patient, "-all", "-gz=1 -parallel=3")["Patient$Litter"] == 77


def heap_dump_of_tomcat(ward: Ward) -> None:
    with ward.patient() as patient:
        assert patient.ask("serve") == "done\n"
        assert agreeing_dump(ward, patient, "")["org.apache.catalina.session.StandardSession"] == 100


def heap_dump_failures(ward: Ward) -> None:
    with ward.patient() as patient:
        precious = ward.folder / "precious.hprof"
        precious.write_text("precious")
        expect(ward.jcmd(patient, f"GC.heap_dump {precious}"), "Unable to create .*File exists")
        expect(patient.ask(f"dump {precious}"), "java.io.IOException: .*File exists")
        assert precious.read_text() == "precious"
        expect(ward.jcmd(patient, f"GC.heap_dump -overwrite {precious}"), "file created")
        assert stat.S_IMODE(precious.stat().st_mode) == 0o600
        # To the VM, a limit on the size of files looks like a disk that fills midway.
        resource.prlimit(patient.pid, resource.RLIMIT_FSIZE, (2_000_000, resource.RLIM_INFINITY))
        expect(ward.jcmd(patient, "GC.heap_dump full.hprof"), "Unable to write full.hprof: File too large")
        assert not (ward.folder / "full.hprof").exists()
        resource.prlimit(patient.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        expect(patient.ask("dump bean🫘.hprof"), "done")
        assert (ward.folder / "bean🫘.hprof").read_bytes().startswith(b"JAVA PROFILE 1.0.2\0")


def out_of_memory(ward: Ward) -> None:
    (ward.folder / "dumps").mkdir()
    with ward.patient("-XX:+HeapDumpOnOutOfMemoryError", "-XX:HeapDumpPath=dumps") as patient:
        name = f"dumps/java_pid{patient.pid}.hprof"
        expect(patient.ask("exhaust"), f"Java heap space\nDumping heap to {name} ...\nHeap dump file created")
        assert dump_counts(ward.read_dump(name))["long[]"] > 6000
        assert patient.ask("exhaust") == "done\n"
    with ward.patient() as patient:
        ward.run("jinfo", "-flag", "+HeapDumpOnOutOfMemoryError", patient.pid)
        expect(
            patient.ask("option HeapDumpPath late.hprof"),
            r"value: late.hprof +origin: MANAGEMENT \(read-write",
        )
        expect(patient.ask("exhaust"), "Dumping heap to late.hprof")


def full_heap(ward: Ward) -> None:
    with ward.patient() as patient:
        print("choke", file=patient.process.stdin, flush=True)
        patient.read_until("full")
        text = ward.jcmd(patient, "Thread.print", "GC.class_histogram", "GC.heap_dump f")
        expect(text, r"Patient.choke", r"^ +1: +\d+ +\d{8}  \[Ljava.lang.Object;", "file created")
        patient.ask("")
        expect(ward.jcmd(patient, "VM.system_properties"), "colour=green")


def busy_heap(ward: Ward) -> None:
    """Walks of the heap strike amid concurrent markings, sweeps and the unloading of classes."""
    for collector in ["G1", "ConcMarkSweep", "Serial"]:
        early = ["-XX:InitiatingHeapOccupancyPercent=5", "-XX:CMSInitiatingOccupancyFraction=5"]
        with ward.patient(f"-XX:+Use{collector}GC", *early, "-XX:+StartAttachListener") as patient:
            patient.ask("churn")
            await_that(patient.socket_file.exists)
            for _ in range(40):
                counts = histogram_counts(patient.send(b"1\0inspectheap\0-all\0\0\0"))
                assert counts["Patient$Sample"] == 1234 and counts["boolean[]"] < 100, counts
                time.sleep(0.005)
            expect(ward.jcmd(patient, f"GC.heap_dump -all {collector}", "VM.classloaders"), "file created")
        assert dump_counts(ward.read_dump(collector))["Patient$Sample"] == 1234


def bad_commands(ward: Ward) -> None:
    refusals = {
        "Nothing": "Unknown diagnostic command",
        "GC.run now": "Unknown argument 'now'",
        "GC.heap_dump": "'filename' is mandatory",
        "GC.heap_dump -al": "Unknown argument '-al'",
        "GC.heap_dump -gz=x f": "takes a number",
        "GC.heap_dump -gz=10 f": "from 1 to 9",
        "GC.heap_dump 'f": "not closed",
        "Thread.print -l -l": "given twice",
        "Thread.print -l=maybe": "true or false",
        "VM.metaspace scale=TB": "The scale is",
        "VM.set_flag UseG1GC false": "cannot be changed",
        "VM.set_flag HeapDumpGzipLevel 10": "cannot have that value",
        "help " + "x " * 100: "at most 64 words",
    }
    with ward.patient() as patient:
        expect(
            ward.jcmd(patient, "Nothing", status=1), "IllegalArgumentException: Unknown diagnostic command"
        )
        for line, why in refusals.items():
            expect(patient.send(f"1\0jcmd\0{line}\0\0\0".encode()), rf"\A-1\n.*{why}")
        expect(patient.ask("bean threadPrint -x"), "IllegalArgumentException: Unknown argument '-x'")
        expect(patient.ask("bean threadPrint -l"), '^"main".*Locked ownable')
        assert not any(ward.folder.iterdir())


def bad_requests(ward: Ward) -> None:
    refusals = {
        b"": "incomplete",
        b"1\0jcmd\0GC.r": "incomplete",
        b"7\0": r"\A101\n",
        b"1\0\xff%s%n\0\0\0\0": "%s%n not recognized",
        b"1\0dumpheap\0\0\0\0": "Unable to create",
        b"1\0setflag\0\0\0\0": "does not exist",
        b"1\0jcmd\0" + b"x" * (256 * 1024 - 7): "too long",
    }
    with ward.patient("-Xrs") as patient:
        await_that(patient.socket_file.exists)
        with patient.connect() as silent, patient.connect() as deaf:
            silent.sendall(b"1\0jc")
            deaf.sendall(b"1\0jcmd\0VM.stringtable -verbose\0\0\0")
            for request, why in refusals.items():
                expect(patient.send(request), why)
            patient.ask("collect")
        for _ in range(50):
            with patient.connect() as dying:
                dying.sendall(b"1\0properties\0\0\0\0")
        expect(ward.jcmd(patient, "VM.version"), "Carafe")


def agents(ward: Ward) -> None:
    with zipfile.ZipFile(ward.folder / "visitor.jar", "w") as jar:
        jar.writestr("META-INF/MANIFEST.MF", "Agent-Class: Visitor\n")
    options = ["-Djdk.attach.allowAttachSelf", ATTACH_PATIENCE, "-XX:+EnableDynamicAgentLoading"]
    with ward.patient(*options) as patient:
        assert patient.ask("attach visitor.jar self") == "visited with self true 16\ndone\n"
        expect(patient.ask("attach absent.jar self"), "AgentLoadException")
        expect(ward.jcmd(patient, "JVMTI.agent_load visitor.jar a=b"), "^return code: 0$")
        expect(patient.ask("nothing"), "visited with a=b")


def remote_jmx(ward: Ward) -> None:
    with ward.patient() as patient:
        settings = ["host=127.0.0.1", "port=0", "authenticate=false", "ssl=false"]
        start = "ManagementAgent.start " + " ".join(f"jmxremote.{each}" for each in settings)
        text = ward.jcmd(
            patient, start, "ManagementAgent.status", "ManagementAgent.stop", "ManagementAgent.status"
        )
        expect(text, r"Connection Type: remote.*Host +: 127.0.0.1.*Agent: disabled")


def lost_socket(ward: Ward) -> None:
    with ward.patient() as patient:
        ward.jcmd(patient, "VM.version")
        patient.socket_file.unlink()
        expect(ward.jcmd(patient, "VM.version"), "Carafe")


def killed_tool(ward: Ward) -> None:
    """The file with which it knocked is still there, and must not swallow the signal."""
    with ward.patient() as patient:
        ward.jcmd(patient, "VM.version")
        (ward.folder / f".attach_pid{patient.pid}").touch()
        patient.process.send_signal(signal.SIGQUIT)
        patient.read_until("Full thread dump")


def early_request(ward: Ward) -> None:
    """It comes while the library is booting, and needs Java code."""
    words = [
        "-Xshare:off",
        "-Xint",
        "-XX:+StartAttachListener",
        "-cp",
        ward.class_path,
        "Patient",
        "one",
        "two",
    ]
    with ward.start(*words) as process:
        patient = Patient(process)
        await_that(patient.socket_file.exists)
        expect(patient.send(b"1\0properties\0\0\0\0"), r"\A0\n.*^java.vm.name=Carafe")
        process.communicate(timeout=PATIENCE)
        assert process.returncode == 0


def other_user(ward: Ward) -> None:
    """Only root can be another user. Even a socket whose mode was loosened serves nobody else."""
    with ward.patient("-XX:+StartAttachListener") as patient:
        await_that(patient.socket_file.exists)
        assert stat.S_IMODE(patient.socket_file.stat().st_mode) == 0o600
        if os.geteuid() != 0:
            return
        patient.socket_file.chmod(0o666)
        os.seteuid(65534)
        try:
            connection = patient.connect()
        finally:
            os.seteuid(0)
        with connection:
            assert connection.recv(1) == b""


def switched_off(ward: Ward) -> None:
    with ward.patient("-XX:+DisableAttachMechanism", "-XX:+StartAttachListener") as patient:
        patient.await_counters()
        expect(ward.jcmd(patient, "VM.version", status=1), "does not support the attach mechanism")
        assert not patient.socket_file.exists()
    for option in ["-XX:-UsePerfData", "-XX:+PerfDisableSharedMem"]:
        with ward.patient(option) as patient:
            expect(ward.jcmd(patient, "VM.version"), "Carafe")
            assert not patient.counters.exists()


def check_shares(path: Path, root: str) -> None:
    """By the work that they do, heavy has four times the share of light, and their caller next to none."""
    counts: Counter[str] = Counter()
    for stack, count in re.findall(r"^(.*) (\d+)$", path.read_text(), re.M):
        if found := re.fullmatch(rf"{root}.*;Busy.work;(Busy.spin.*)", stack):
            counts[found[1]] += int(count)
    own, heavy, light = (counts["Busy.spin" + leaf] for leaf in ["", ";Busy.heavy", ";Busy.light"])
    assert heavy > 100 and heavy > 2 * light > 0 and heavy > 3 * own, counts


def profile(ward: Ward) -> None:
    program = ["--interval", "2", "-Xbatch", "-cp", ward.class_path, "Busy", "3"]
    ward.run("carafe", "profile", *program)
    check_shares(ward.folder / "run.collapsed", "Busy.main")
    assert (ward.folder / "run.html").exists()
    ward.run("carafe", "profile", "--stacks", "virtual.txt", *program, "virtual")
    check_shares(ward.folder / "virtual.txt", r"java.lang.VirtualThread.run")
    expect(ward.run("java", "-XX:Profile=no/such", "-version", status=1), "Cannot write no/such")


def profile_under_stress(ward: Ward) -> None:
    """Samples strike amid collections, deoptimization, unloading and switches of virtual threads."""
    options = ["-XX:Profile=stacks", "-XX:ProfileInterval=1", "-XX:Stress=gc,jit,deopt"]

    def samples_the_vm() -> bool:
        with ward.patient(*options) as patient:
            for line in ["park", "load", "deadlock", *["collect"] * 200]:
                patient.ask(line)
        text = (ward.folder / "stacks").read_text()
        return all(
            re.search(each, text, re.M) for each in [r"^Patient.main;.*\[gc\] \d+$", r"^\[Compiler\] "]
        )

    await_that(samples_the_vm)


def inspection(ward: Ward) -> None:
    stacks = ward.folder / "stacks"
    with ward.patient() as patient:

        def sees_work() -> object:
            line = "Carafe.inspect seconds=1 stacks=stacks -overwrite"
            expect(ward.jcmd(patient, line), f"^Wrote {ward.folder}/run-{patient.pid}.html")
            return re.search(r"Busy.work;Busy.spin\S* \d+$", stacks.read_text(), re.M)

        patient.ask("work")
        for _ in range(2):
            await_that(sees_work)
        assert stat.S_IMODE((ward.folder / f"run-{patient.pid}.html").stat().st_mode) == 0o600
        earlier = stacks.read_text()
        (ward.folder / "notes.txt").write_text("no page")
        refusals = {
            "": "exists; -overwrite",
            "stacks=stacks -overwrite notes.txt": "notes.txt",
            "stacks=stacks filename=stacks -overwrite": "a file each",
            "stacks=no/such -overwrite": "Cannot write .*no/such",
        }
        for words, why in refusals.items():
            expect(ward.jcmd(patient, f"Carafe.inspect {words}", status=1), why)
        assert stacks.read_text() == earlier


def frame_pointers(ward: Ward) -> None:
    subprocess.run(jdk.as_words(jdk.library_command(SOURCES / "chain.c", ward.folder)), check=True)
    options = ["-XX:+PreserveFramePointer", "-XX:-PerfMap", "-XX:CompileCommand=dontinline,Chain::*"]
    program = ["--enable-native-access=ALL-UNNAMED", "-Djava.library.path=.", "-cp", ward.class_path, "Chain"]
    for mode in ["-Xint", "-Xbatch", "-XX:Stress=jit,deopt"]:
        expect(ward.run("java", mode, *options, *program), "^through C: 2\nwhole$")


WITH_BOTH = [stacks, commands, histogram, counters, console, killed]
ONCE = [
    *[heap_dump, heap_dump_of_tomcat, heap_dump_failures, out_of_memory],
    *[full_heap, busy_heap, bad_commands, bad_requests, agents, remote_jmx],
    *[killed_tool, early_request],
    *[lost_socket, other_user, switched_off, profile, profile_under_stress, inspection, frame_pointers],
]


def build_classes() -> str:
    folder = jdk.fetch_jars(SOURCES, "tools")
    class_path = f"{folder}:{folder}/*"
    jdk.compile_java(SOURCES.glob("*.java"), folder, "-cp", class_path)
    return class_path


def main() -> int:
    parser = jdk.argument_parser(__doc__)
    parser.add_argument("words", nargs="*", help="run only the tests whose names have one of these")
    arguments = jdk.parse_arguments(parser)
    home, class_path = arguments.vm_home, build_classes()

    def run(test: Callable[[Ward], None]) -> None:
        for tools_home in [home, jdk.reference_home()] if test in WITH_BOTH else [home]:
            with tempfile.TemporaryDirectory(dir=jdk.scratch("tools")) as folder:
                test(Ward(home, tools_home, arguments.vm_options, class_path, Path(folder)))

    return jdk.run_tests(WITH_BOTH + ONCE, arguments.words, run)


if __name__ == "__main__":
    sys.exit(main())
