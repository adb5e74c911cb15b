"""Runs commands and measures them, for the benchmarks in this folder."""

import argparse
import ctypes
import hashlib
import os
import re
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SAMPLE_SECONDS = 0.02
PR_SET_CHILD_SUBREAPER = 36

Command = list[str]
Process = subprocess.Popen[bytes]


class Failure(Exception):
    pass


def missing(program: str) -> Failure:
    return Failure(f"{program} is missing; `scripts/install-deps bench/packages` gets it")


def installed(program: str) -> str:
    """The tests do not need it, so scripts/packages leaves it out."""
    if not shutil.which(program):
        raise missing(program)
    return program


def output_of(command: Command, user: str | None = None, cwd: str | None = None) -> str:
    result = subprocess.run(command, capture_output=True, text=True, errors="replace", user=user,
                            cwd=cwd)
    if result.returncode != 0:
        raise Failure(f"status {result.returncode} from {shlex.join(command)}\n{result.stderr}")
    return result.stdout


def memory_kib(pid: int) -> int:
    """PSS and page tables. RSS would count a page once for each of its colors."""
    try:
        text = "".join(Path(f"/proc/{pid}/{name}").read_text()
                       for name in ("smaps_rollup", "status"))
    except OSError:
        return 0
    return sum(int(size) for size in re.findall(r"^(?:Pss|VmPTE):\s*(\d+)", text, re.MULTILINE))


@dataclass
class Ratio:
    """The median of the rounds' ratios, and the quartiles on either side."""
    low: float
    median: float
    high: float

    @staticmethod
    def of(pairs: Iterable[tuple[float, float]]) -> "Ratio":
        ratios = [after / (before or 1e-9) for before, after in pairs]
        return Ratio(*statistics.quantiles(ratios * (1 if ratios[1:] else 2), method="inclusive"))

    @property
    def spread(self) -> str:
        return f"{self.low:.2f}-{self.high:.2f}"


@dataclass
class Run:
    """One run of a workload, in a folder of its own, and what came of it."""
    prefix: Command
    folder: Path
    uses_wall_clock: bool
    watches_memory: bool
    seconds: float = 0
    output: str = ""
    latency_ns: tuple[float, float] | None = None  # The 99th percentile, and the longest.
    peak_kib: int = 0
    user: str | None = None
    environment: dict[str, str] = field(default_factory=dict)
    has_orphans: bool = False  # Its processes may outlive their parents, and count too.
    started: float = field(default=0, repr=False)

    def watch(self, process: Process) -> None:
        while process.returncode is None:
            self.peak_kib = max(self.peak_kib, memory_kib(process.pid))
            time.sleep(SAMPLE_SECONDS)

    def start(self, command: Command, **environment: str) -> Process:
        with open(self.folder / "out", "wb") as out, open(self.folder / "err", "wb") as err:
            self.started = time.perf_counter()
            process = subprocess.Popen(self.prefix + command, stdin=subprocess.DEVNULL, stdout=out,
                                       stderr=err, cwd=self.folder, user=self.user,
                                       env=os.environ | self.environment | environment,
                                       start_new_session=self.has_orphans)
        if self.watches_memory:
            threading.Thread(target=self.watch, args=(process,), daemon=True).start()
        return process

    def finish(self, process: Process) -> str:
        """A message of Cloison's would mean that it did not do all of its work."""
        _, status, usage = os.wait4(process.pid, 0)
        self.seconds = usage.ru_utime + usage.ru_stime
        with suppress(ChildProcessError):
            while self.has_orphans:
                usage = os.wait4(-process.pid, 0)[2]
                self.seconds += usage.ru_utime + usage.ru_stime
        if self.uses_wall_clock:
            self.seconds = time.perf_counter() - self.started
        process.returncode = os.waitstatus_to_exitcode(status)
        messages = (self.folder / "err").read_text(errors="replace")
        if process.returncode != 0 or "cloison:" in messages:
            raise Failure(f"status {process.returncode} from {process.args!r}\n{messages}")
        return messages

    def program(self, command: Command, **environment: str) -> None:
        """A program may say for itself how long its work took, and how long its slowest steps."""
        messages = self.finish(self.start(command, **environment))
        self.output = hashlib.sha256((self.folder / "out").read_bytes()).hexdigest()
        if found := re.search(r"^latency (\d+) (\d+)$", messages, re.MULTILINE):
            self.latency_ns = float(found[1]), float(found[2])
        if found := re.search(r"^nanoseconds ([\d.]+)$", messages, re.MULTILINE):
            self.seconds = float(found[1]) / 1e9


Workload = Callable[[Run], None]


def running(command: Command) -> Workload:
    return lambda run: run.program(command)


def side_by_side(sides: list[Callable[[], Run]]) -> list[Run]:
    """At once and on one processor, so that whatever else the machine does slows each alike."""
    processor = max(os.sched_getaffinity(0))

    def pinned(side: Callable[[], Run]) -> Run:
        os.sched_setaffinity(0, {processor})
        return side()

    with ThreadPoolExecutor(len(sides)) as pool:
        return list(pool.map(pinned, sides))


def require_same_output(name: str, runs: Iterable[Run]) -> None:
    """A fast run that prints something else proves nothing."""
    if len({run.output for run in runs}) != 1:
        raise Failure(f"{name}: the runs print different things")


@dataclass
class Bench:
    build: Path
    scratch: Path
    rounds: int
    scale: float
    uses_wall_clock: bool

    def scaled(self, count: int) -> str:
        return str(max(100, int(count * self.scale)))

    def driver(self, name: str, count: int, *words: str) -> Command:
        return [str(self.build / "bench" / name), self.scaled(count), *words]

    def under_cloison(self, *options: str) -> Command:
        return [str(self.build / "bin/cloison"), "run", *options, "--"]

    def once(self, workload: Workload, prefix: Command, watches_memory: bool = False) -> Run:
        with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
            run = Run(prefix, Path(folder), self.uses_wall_clock, watches_memory)
            workload(run)
        return run


def positive(text: str) -> float:
    if not 0 < float(text) < float("inf"):
        raise argparse.ArgumentTypeError(f"'{text}' is not a positive number")
    return float(text)


def option_parser(description: str | None, names: Collection[str],
                  rounds: int) -> argparse.ArgumentParser:
    def known(name: str) -> str:
        if name not in names:
            raise argparse.ArgumentTypeError(f"there is no benchmark called '{name}'")
        return name

    parser = argparse.ArgumentParser(prog=f"bench/{Path(sys.argv[0]).name}",
                                     description=description)
    parser.add_argument("names", nargs="*", type=known, metavar="NAME", help=" or ".join(names))
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the tree to measure")
    parser.add_argument("--rounds", type=positive, default=rounds, help="timed runs of each kind")
    parser.add_argument("--scale", type=positive, default=1, help="multiplies each workload's size")
    parser.add_argument("--wall", action="store_true", help="wall time, and not processor time")
    return parser


@contextmanager
def bench_for(arguments: argparse.Namespace) -> Iterator[Bench]:
    with tempfile.TemporaryDirectory(prefix="cloison-bench.") as scratch:
        # Some releases keep tcpdump in sbin.
        os.environ.update(CLOISON_CACHE=f"{scratch}/cache", PATH=f"{os.environ['PATH']}:/usr/sbin")
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)
        # With it, glibc would do less for each time that tcpdump prints.
        os.environ.pop("TZ", None)
        try:
            yield Bench(arguments.build.resolve(), Path(scratch), max(1, int(arguments.rounds)),
                        arguments.scale, arguments.wall)
        except (Failure, OSError) as error:
            sys.exit(f"bench/{Path(sys.argv[0]).name}: {error}")
