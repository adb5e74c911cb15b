"""
Debian's servers, each started for one run on loopback. Only the server runs under Cloison, and only
its time counts, with that of its children.
"""

import os
import pwd
import re
import shutil
import signal
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from measuring import SAMPLE_SECONDS, Bench, Command, Failure, Run, Workload, missing, output_of

HOST = "127.0.0.1"
START_SECONDS = 120
# Where scripts/install-deps unpacks them.
UNPACKED = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "cloison-servers"


def server_program(pattern: str) -> Path:
    """`pattern` is a glob under /usr."""
    found = sorted(Path("/usr").glob(pattern)) or sorted(UNPACKED.glob(f"*/usr/{pattern}"))
    if not found:
        raise missing(Path(pattern).name)
    return found[-1]


def free_port() -> str:
    with socket.socket() as probe:
        probe.bind((HOST, 0))
        return str(probe.getsockname()[1])


@contextmanager
def serving(run: Run, command: Command, probe: Command, stop: signal.Signals) -> Iterator[None]:
    """Waits until `probe` succeeds, and stops the server afterwards."""
    server = run.start(command)
    try:
        deadline = time.monotonic() + START_SECONDS
        while subprocess.run(probe, capture_output=True).returncode != 0:
            if server.poll() is not None or time.monotonic() > deadline:
                raise Failure(f"{command[0]} does not start\n{(run.folder / 'err').read_text()}")
            time.sleep(5 * SAMPLE_SECONDS)
        yield
        server.send_signal(stop)
        run.finish(server)
    finally:
        if server.returncode is None:
            server.send_signal(stop)
            server.wait()


def nginx(bench: Bench) -> Workload:
    program = server_program("sbin/nginx")

    def serve(run: Run) -> None:
        port = free_port()
        page = f"http://{HOST}:{port}/index.html"
        (run.folder / "index.html").write_text("".join(f"<p>{i * i}</p>\n" for i in range(800)))
        folders = "".join(f"{kind}_temp_path tmp; "
                          for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        (run.folder / "nginx.conf").write_text(
            f"daemon off; pid pid; {'user root;' if os.geteuid() == 0 else ''} events {{}}\n"
            f"http {{ access_log access.log; gzip on; gzip_http_version 1.0; {folders}\n"
            f"  server {{ listen {HOST}:{port}; root .;\n"
            "    location ~ \\.html$ { expires 1h; } } }\n")
        with serving(run, [str(program), "-p", str(run.folder), "-c", "nginx.conf", "-e", "stderr"],
                     ["ab", page], signal.SIGQUIT):
            for options in (["-n", bench.scaled(50_000)],
                            ["-n", bench.scaled(2_000), "-H", "Accept-Encoding: gzip"]):
                report = output_of(["ab", "-q", "-k", "-c", "8", *options, page])
                run.output += str(re.findall(r"^(?:Complete|Failed|Non-2xx|HTML).*", report, re.M))

    return serve


def copy_for_nobody(bench: Bench, source: Path, name: str, parts: list[str]) -> Path:
    """The original may lie in root's home."""
    copy = bench.scratch / name
    for part in parts:
        if not (copy / part).exists():
            shutil.copytree(source / part, copy / part, symlinks=True)
    return copy


def give_to(user: str | None, folder: Path) -> None:
    if user:
        output_of(["chown", "-R", user, str(folder)])


def postgresql(bench: Bench) -> Workload:
    """It refuses to run as root."""
    user = pwd.getpwnam("nobody").pw_name if os.geteuid() == 0 else None
    tools = server_program("lib/postgresql/*/bin/postgres").parent
    template, cache = bench.scratch / "postgresql/data", bench.scratch / "postgresql/cache"
    cache.mkdir(parents=True)
    give_to(user, cache.parent)
    pgbench = str(server_program("lib/postgresql/*/bin/pgbench"))
    if user:
        bench.scratch.chmod(0o711)
        if UNPACKED in tools.parents:
            usr = tools.parents[3]
            tools = copy_for_nobody(bench, usr, "usr", ["lib", "share"]) / tools.relative_to(usr)
    output_of([str(tools / "initdb"), "-D", str(template), "-U", "bench", "-A", "trust", "-N",
               "--locale=C.UTF-8"], user=user, cwd="/")

    @contextmanager
    def started(run: Run, data: Path) -> Iterator[Command]:
        port = free_port()
        client = ["-h", HOST, "-p", port, "-U", "bench"]
        run.user, run.environment = user, {"CLOISON_CACHE": str(cache)}
        if user and run.prefix:
            build = Path(run.prefix[0]).parents[1]
            tree = copy_for_nobody(bench, build, "tree" if build == bench.build else "other-tree",
                                   ["bin", "lib", "libexec"])
            run.prefix = [str(tree / "bin/cloison"), *run.prefix[1:]]
        give_to(user, run.folder)
        with serving(run, [str(tools / "postgres"), "-D", str(data), "-F", "-h", HOST, "-p", port,
                           "-k", "", "-c", "autovacuum=off"],
                     ["pg_isready", *client], signal.SIGINT):
            yield client

    def fill(run: Run) -> None:
        with started(run, template) as client:
            output_of([pgbench, *client, "-i", "-q", "postgres"])

    def serve(run: Run) -> None:
        shutil.copytree(template, run.folder / "data")
        with started(run, run.folder / "data") as client:
            output_of([pgbench, *client, "-n", "-c", "2", "-t", bench.scaled(2_500),
                       "--random-seed", "1", "postgres"])
            run.output = output_of(["psql", *client, "-X", "-c",
                                    "select count(*), sum(delta) from pgbench_history", "postgres"])

    bench.once(fill, [])
    return serve


def statements(count: int) -> Iterator[str]:
    yield "create database bench; use bench;"
    yield "create table t (id int primary key, k int, c varchar(64), key (k)) engine=InnoDB;"
    for i in range(count):
        yield f"begin; insert into t values ({i}, {i * 7919 % 1000}, md5({i}));"
        yield f"select c from t where id = {i * 31 % (i + 1)};"
        yield f"update t set k = k + 1 where id = {i * 17 % (i + 1)};"
        yield f"select sum(k), max(c) from t where id between {i - 50} and {i}; commit;"


def mariadb(bench: Bench) -> Workload:
    program = server_program("sbin/mariadbd")
    script = bench.scratch / "statements.sql"
    script.write_text("\n".join(statements(int(bench.scaled(4_000)))))

    def serve(run: Run) -> None:
        port = free_port()
        client = ["mariadb", "--no-defaults", "-h", HOST, "-P", port, "-u", "bench", "-e"]
        (run.folder / "data").mkdir()
        with serving(run, [str(program), "--no-defaults", f"--basedir={program.parents[1]}",
                           f"--lc-messages-dir={program.parents[1]}/share/mysql",
                           f"--datadir={run.folder}/data", f"--socket={run.folder}/socket",
                           f"--bind-address={HOST}", f"--port={port}", "--skip-grant-tables",
                           "--skip-name-resolve", "--innodb-flush-log-at-trx-commit=0",
                           "--innodb-log-file-size=16M",
                           *(["--user=root"] if os.geteuid() == 0 else [])],
                     [*client, "select 1"], signal.SIGTERM):
            run.output = output_of([*client, f"source {script}"])

    return serve
