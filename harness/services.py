"""Runs the servers of bench/ecosystem on loopback: a web service under load, Kafka, and a Spark cluster."""

import http.client
import json
import os
import re
import signal
import socket
import ssl
import statistics
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from programs import CaseError

import jdk

LOOPBACK = "127.0.0.1"
LOAD_SCRIPT = jdk.ROOT / "bench/ecosystem/load.lua"
CONNECTIONS = 8
MOST_REQUESTS_A_SECOND = 200_000
FLAT = 1.05


class Watch(threading.Thread):
    """Samples the VMs below this process, since a VM may start others."""

    def __init__(self) -> None:
        super().__init__(daemon=True)
        self.done = threading.Event()
        self.ours = {os.getpid()}
        self.seen = set(self.processes())
        self.cpu_s: dict[int, float] = {}
        self.peak_mib = 0.0  # the largest sum of the peaks of VMs that lived at one time
        self.start()

    @staticmethod
    def processes() -> list[int]:
        return sorted(int(path.name) for path in Path("/proc").iterdir() if path.name.isdigit())

    def sample(self) -> None:
        total = 0.0
        for pid in self.processes():
            if pid in self.ours or pid not in self.seen:
                self.seen.add(pid)
                with suppress(OSError, CaseError):
                    name, _, rest = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")
                    fields = rest.split()
                    if int(fields[1]) in self.ours:
                        self.ours.add(pid)
                    if pid in self.ours and name.endswith(b"(java"):
                        self.cpu_s[pid] = (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
                        total += memory_mib(pid, "VmHWM")
        self.peak_mib = max(self.peak_mib, total)

    def run(self) -> None:
        start = time.monotonic()
        while not self.done.wait(min(0.05 + (time.monotonic() - start) / 200, 1)):
            self.sample()


def memory_mib(pid: int, field: str) -> float:
    if found := re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text()):
        return int(found[1]) / 1024
    raise CaseError("the server has ended")


def free_ports(count: int) -> list[int]:
    sockets = [socket.create_server((LOOPBACK, 0)) for _ in range(count)]
    ports = [each.getsockname()[1] for each in sockets]
    for each in sockets:
        each.close()
    return ports


def listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, port)) == 0


class Process:
    """A process of a run, whose streams go to NAME.out and NAME.err in the run's folder."""

    def __init__(self, run: "Run", name: str, command: list[str]) -> None:
        self.run, self.name = run, name
        self.streams = [run.folder / f"{name}.{kind}" for kind in ("out", "err")]
        self.started = time.perf_counter()
        with self.streams[0].open("w") as out, self.streams[1].open("w") as err:
            self.child = subprocess.Popen(
                command, cwd=run.folder, env=run.environment, stdin=subprocess.DEVNULL, stdout=out, stderr=err
            )

    def failure(self, what: str) -> CaseError:
        said = "".join(path.read_text(errors="replace")[-1500:] for path in self.streams)
        return CaseError(f"{self.name} {what}\n{said}".rstrip())

    def until(self, condition: Callable[[], bool]) -> float:
        """Waits, and gives the seconds since the start."""
        while not condition():
            if self.child.poll() is not None:
                raise self.failure(f"ended early with status {self.child.returncode}")
            if not self.run.seconds_left():
                raise self.failure("was not ready in time")
            time.sleep(0.005)
        return time.perf_counter() - self.started

    def finish(self, *statuses: int) -> str:
        """Waits for the end, and gives the standard output."""
        watchdog = threading.Timer(self.run.seconds_left(), self.child.kill)
        watchdog.start()
        status = self.child.wait()
        watchdog.cancel()
        if not self.run.seconds_left():
            raise self.failure("ran out of time")
        if status not in (statuses or (0,)):
            raise self.failure(f"ended with status {status}")
        return self.streams[0].read_text()

    def stop(self) -> None:
        self.run.watch.sample()
        self.child.terminate()
        self.finish(0, 128 + signal.SIGTERM)


class Run:
    """One run of a case on one VM. A scenario returns what must be as on HotSpot, and notes `figures`."""

    def __init__(self, folder: Path, environment: dict[str, str], classpath: list[str], limit: float) -> None:
        self.folder, self.environment, self.classpath = folder, environment, classpath
        self.deadline = time.monotonic() + limit
        self.figures: dict[str, float] = {}
        self.watch = Watch()

    def seconds_left(self) -> float:
        return max(0, self.deadline - time.monotonic())

    def java(self, name: str, *arguments: object) -> Process:
        java = f"{self.environment['JAVA_HOME']}/bin/java"
        return Process(self, name, jdk.as_words([java, *self.classpath, *arguments]))


class WebService:
    """A server that takes its port as its last argument. A request is `METHOD PATH [JSON]`."""

    def __init__(self, run: Run, spec: dict[str, Any], arguments: list[str]) -> None:
        self.run, self.spec = run, spec
        (self.port,) = free_ports(1)
        # The certificate is the server's own, so the client trusts that one.
        self.tls = ssl.create_default_context(cafile=run.folder / "server.pem") if spec.get("tls") else None
        self.server = run.java("server", *arguments[:-1], f"{arguments[-1]}{self.port}")
        self.server.until(lambda: listens(self.port))
        self.answers = [self.ask(spec["requests"][0])]
        run.figures["ready_s"] = time.perf_counter() - self.server.started

    def ask(self, request: str) -> str:
        method, path, *body = request.split(" ", 2)
        connection = (
            http.client.HTTPSConnection(LOOPBACK, self.port, timeout=60, context=self.tls)
            if self.tls
            else http.client.HTTPConnection(LOOPBACK, self.port, timeout=60)
        )
        try:
            with closing(connection):
                connection.request(method, path, "".join(body) or None, {"Content-Type": "application/json"})
                answer = connection.getresponse()
                return f"{request}: {answer.status} {answer.read().decode()}\n"
        except (OSError, http.client.HTTPException) as error:
            raise self.server.failure(f"did not answer {request}: {error}") from error

    def ask_all(self) -> None:
        self.answers += map(self.ask, self.spec["requests"] + self.spec["refused"])

    def load(self, seconds: int) -> None:
        address = f"{'https' if self.tls else 'http'}://{LOOPBACK}:{self.port}"
        command = ["wrk", "-t1", f"-c{CONNECTIONS}", f"-d{seconds}", "--timeout=30", f"-s{LOAD_SCRIPT}"]
        command += [address, "--", str(seconds * MOST_REQUESTS_A_SECOND), *self.spec["requests"]]
        figures = json.loads(Process(self.run, "wrk", command).finish().splitlines()[-1])
        if errors := figures.pop("errors"):
            raise self.server.failure(f"failed {errors} requests")
        self.run.figures |= figures

    def serve(self, warm_up_seconds: int, seconds: int) -> str:
        self.ask_all()
        self.load(warm_up_seconds)
        self.load(seconds)
        return self.end()

    def soak(self, minutes: int) -> str:
        """Memory is flat if the last quarter of the time takes at most 5% more than the second."""
        self.ask_all()
        samples = []
        for _ in range(20):
            self.load(minutes * 3)
            samples.append(memory_mib(self.server.child.pid, "VmRSS"))
            per_s, p99_ms = (self.run.figures[key] for key in ("per_s", "p99_ms"))
            print(f"  {per_s:8.0f} a second, p99 {p99_ms:6.1f} ms, {samples[-1]:6.0f} MiB", flush=True)
        early, late = statistics.median(samples[5:10]), statistics.median(samples[15:])
        if late > early * FLAT:
            raise CaseError(f"memory grew from {early:.0f} to {late:.0f} MiB")
        print(f"  memory is flat: {early:.0f} MiB, and later {late:.0f}")
        return self.end()

    def end(self) -> str:
        self.ask_all()
        self.server.stop()
        return "".join(self.answers)


def kafka(run: Run) -> str:
    """The producer kills the broker in mid-stream, and the consumer reads from the restarted one."""
    port, controller = free_ports(2)
    settings = run.folder / "broker.properties"
    settings.write_text(settings.read_text().format(port=port, controller=controller))
    run.java("format", "kafka.tools.StorageTool", "format", "-t", "A" * 21 + "w", "-c", settings).finish()

    broker = run.java("broker", "kafka.Kafka", settings)
    run.figures["ready_s"] = broker.until(lambda: listens(port))
    output = run.java("producer", "Ledger", "produce", port, broker.child.pid).finish()
    broker.finish(-signal.SIGKILL)
    run.figures |= json.loads((run.folder / "figures.json").read_text())

    broker = run.java("restarted", "kafka.Kafka", settings)
    broker.until(lambda: listens(port))
    output += run.java("consumer", "Ledger", "consume", port).finish()
    broker.stop()
    return output


def spark(run: Run, arguments: list[str]) -> str:
    """A master, two workers with an executor each, and a driver."""

    def start(name: str, *words: object) -> Process:
        # As bin/spark-class does, ask Spark's launcher for the command line.
        said = run.java(f"{name}-launcher", "org.apache.spark.launcher.Main", *words).finish()
        return Process(run, name, said.split("\0\n")[-1].split("\0")[:-1])

    (run.folder / "jars").mkdir()
    for jar in map(Path, run.classpath[1].split(":")[1:]):
        (run.folder / "jars" / jar.name).symlink_to(jar)
    run.environment |= {"SPARK_HOME": str(run.folder), "SPARK_SCALA_VERSION": "2.13"}
    run.environment |= {"SPARK_LOCAL_IP": LOOPBACK, "SPARK_LOCAL_DIRS": str(run.folder / "local")}
    (port,) = free_ports(1)
    address, deploy = f"spark://{LOOPBACK}:{port}", "org.apache.spark.deploy"
    common = ["--host", LOOPBACK, "--webui-port", 0]
    master = start("master", f"{deploy}.master.Master", *common, "--port", port)
    run.figures["ready_s"] = master.until(lambda: listens(port))
    workers = [
        start(name, f"{deploy}.worker.Worker", *common, "--cores", 1, "--work-dir", name, address)
        for name in ("worker1", "worker2")
    ]
    output = start("driver", f"{deploy}.SparkSubmit", "--master", address, *arguments).finish()
    for process in [*workers, master]:
        process.stop()
    return output
