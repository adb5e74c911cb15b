"""The programs that the benchmarks run, and the inputs that they are given."""

import csv
import hashlib
import shutil
import time
from pathlib import Path

from measuring import (ROOT, SAMPLE_SECONDS, Bench, Command, Run, Workload, installed, missing,
                       output_of, running)

START_SECONDS = 120
CLIP_FRAMES = 100


def sqlite(bench: Bench) -> Workload:
    return running(bench.driver("sqlite", 100_000, "bench.db"))


def leveldb(bench: Bench) -> Workload:
    return running(bench.driver("leveldb", 100_000, "bench.db"))


def capture(bench: Bench) -> Path:
    path = bench.scratch / "capture.pcap"
    if not path.exists():
        output_of([str(ROOT / "examples/demo/make_capture.py"), str(path), bench.scaled(100_000)])
    return path


def dissecting(path: Path, program: str = "tcpdump") -> Command:
    return [program, "-nvvv", "-r", str(path)]


def tcpdump(bench: Bench) -> Workload:
    return running(dissecting(capture(bench)))


def redis(bench: Bench, **environment: str) -> Workload:
    """Only the server runs under Cloison, and only its time and memory count."""
    def serve(run: Run) -> None:
        socket = run.folder / "socket"
        client = ["redis-cli", "-s", str(socket)]
        # This is the server under another name, in a package that starts no service.
        program = run.folder / "redis-server"
        program.symlink_to(shutil.which("redis-check-rdb") or "redis-check-rdb")
        server = run.start([str(program), "--port", "0", "--unixsocket", str(socket),
                            "--save", ""], **environment)
        try:
            deadline = time.monotonic() + START_SECONDS
            while not socket.exists() and server.poll() is None and time.monotonic() < deadline:
                time.sleep(SAMPLE_SECONDS)
            table = output_of(["redis-benchmark", "-s", str(socket), "-t", "set,get,lpush,lpop",
                               "-n", bench.scaled(50_000), "-r", "100000", "-d", "100", "--csv"])
            run.output = output_of([*client, "llen", "mylist"])
            output_of([*client, "shutdown"])
            run.finish(server)
        finally:
            server.kill()
        rows = list(csv.DictReader(table.splitlines()))
        p99, worst = (max(float(row[f"{key}_latency_ms"]) for row in rows) * 1e6
                      for key in ("p99", "max"))
        run.latency_ns = p99, worst

    return serve


def ffmpeg() -> str:
    return installed("ffmpeg")


def av1_clip(bench: Bench) -> Path:
    clip = bench.scratch / "clip.mkv"
    if not clip.exists():
        output_of([ffmpeg(), "-v", "error", "-f", "lavfi", "-i",
                   "testsrc2=s=1280x720,noise=alls=8:allf=t", "-frames:v", str(CLIP_FRAMES),
                   "-c:v", "libsvtav1", "-preset", "12", str(clip)])
    return clip


def dav1d(bench: Bench) -> Command:
    stream = bench.scratch / "clip.ivf"
    repeats = int(bench.scaled(1000)) // CLIP_FRAMES - 1
    output_of([ffmpeg(), "-v", "error", "-y", "-stream_loop", str(repeats),
               "-i", str(av1_clip(bench)), "-c", "copy", str(stream)])
    return ["dav1d", "-q", "-i", str(stream), "--muxer", "md5", "-o", "-"]


def av1(bench: Bench) -> Workload:
    clip = av1_clip(bench)
    repeats = int(bench.scaled(1000)) // CLIP_FRAMES - 1
    return running([ffmpeg(), "-v", "error", "-stream_loop", str(repeats), "-c:v", "libdav1d",
                    "-i", str(clip), "-vf", "framestep=50", "-f", "framecrc", "-"])


def h264(bench: Bench) -> Workload:
    clip = bench.scratch / "clip.mp4"
    if not clip.exists():
        output_of([ffmpeg(), "-v", "error", "-f", "lavfi", "-i", "testsrc2=s=1280x720", "-frames:v",
                   str(CLIP_FRAMES), "-c:v", "libx264", "-preset", "veryfast", str(clip)])
    repeats = int(bench.scaled(2000)) // CLIP_FRAMES - 1
    return running([ffmpeg(), "-v", "error", "-stream_loop", str(repeats), "-i", str(clip),
                    "-vf", "framestep=50", "-f", "framecrc", "-"])


def chromium(bench: Bench) -> Workload:
    """No name resolves, so the browser reaches nothing but the page."""
    def render(run: Run) -> None:
        run.has_orphans = True
        run.program([installed("chromium"), "--headless", "--no-sandbox", "--disable-gpu",
                     "--no-first-run", "--no-proxy-server", "--disable-background-networking",
                     "--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir=profile",
                     "--window-size=1280,2000", "--screenshot=page.png",
                     f"{(ROOT / 'bench/page.html').as_uri()}#{bench.scaled(8_000)}"],
                    HOME=str(run.folder))
        run.output = hashlib.sha256((run.folder / "page.png").read_bytes()).hexdigest()

    return render


def grpc(bench: Bench) -> Workload:
    if not Path("/usr/include/grpcpp").exists():
        raise missing("gRPC")
    command = bench.driver("grpc", 10_000)
    output_of(["make", "-s", "-C", str(ROOT), f"BUILD={bench.build}", command[0]])
    return running(command)
