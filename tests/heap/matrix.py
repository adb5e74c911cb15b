#!/usr/bin/env python3
"""Generates programs that misuse the heap, and runs each and its correct twin under `cloison`."""

import argparse
import collections
import concurrent.futures
import itertools
import json
import os
import random
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

# Each makes `p`, of `N` elements of type `T`, and says how it is freed.
ALLOCATORS = {
    "malloc": ("p = (T *)malloc(N * sizeof(T));", "free(p);"),
    "calloc": ("p = (T *)calloc(N, sizeof(T));", "free(p);"),
    "realloc": ("p = (T *)realloc(malloc(1), N * sizeof(T));", "free(realloc(p, 9 << 20));"),
    "aligned": ("if (posix_memalign((void **)&p, 64, N * sizeof(T))) abort();", "free(p);"),
    "library": ("p = (T *)library_allocate(N * sizeof(T));", "library_free(p);"),
    "new[]": ("p = new T[N];", "delete[] p;"),
    "new": ("p = (new Array)->items;", "delete (Array *)p;"),
}
TYPES = ["char", "int", "double", "struct pair"]
SIZES = [1, 24, 100, 1000, 4000, 20000, 300000]
# What is done, the phrase that reports it, and the report's line about who did it.
FAULTS = {
    "read": ("sink = p[N - 1];", "use after free: read", "used by main"),
    "write": ("p[N / 2] = sink;", "use after free: write", "used by main"),
    "memcpy": ("memcpy(&sink, p, sizeof sink);", "use after free: read", "used by main"),
    "libc": ('snprintf((char *)p, 1, "%d", 0);', "use after free: write", "used by [libc]"),
    "library": ("library_read(p);", "use after free: read", "used by libpeer.so"),
    "double": ("release(p);", "double free", "passed to"),
    "invalid": ("free((char *)p + OFFSET);", "invalid free", "passed to free by main"),
}
# How the pointer and control get to `act`.
FLOWS = {
    "direct": "act(p);",
    "branch": "if (getpid() > 0) act(p); else abort();",
    "loop": "for (int i = 0; i < 5; i++) if (i == 3) act(p);",
    "pointer": "void (*volatile call)(T *) = act; call(p);",
    "callback": "library_call((void (*)(void *))act, p);",
    "global": "static T *volatile kept; kept = p; p = 0; act(kept);",
    "longjmp": "jmp_buf back; if (!setjmp(back)) longjmp(back, 1); act(p);",
    "exception": "try { throw p; } catch (T *thrown) { act(thrown); }",
}
THREADS = ["one", "freed on another", "used on another"]
DELAYS = {"none": "", "reuse": "reuse();", "wrap": "wrap(); reuse();"}
COLORS = 2048
CXX_ONLY = {"new", "new[]", "exception"}

Case = collections.namedtuple("Case", "language allocator type size fault flow thread delay")

LIBRARY = """
#include <stdlib.h>
void *library_allocate(size_t size) { return malloc(size); }
void library_free(void *block) { free(block); }
int library_read(void *block) { return *(char *)block; }
void library_call(void (*function)(void *), void *argument) { function(argument); }
"""

PROGRAM = """
#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
{extern} void *library_allocate(size_t);
{extern} void library_free(void *);
{extern} int library_read(void *);
{extern} void library_call(void (*)(void *), void *);
struct pair {{ long first, second; }};
typedef {case.type} T;
#define N (({case.size} + sizeof(T) - 1) / sizeof(T))
#define OFFSET (is_faulty ? 1 : 0)
struct Array {{ T items[N]; }};
static T sink;
static int is_faulty;
static T *obtain(void) {{ T *p; {allocate} memset(p, 1, N * sizeof(T)); return p; }}
static void release(T *p) {{ {release} }}
static void reuse(void) {{ for (int i = 0; i < ({case.size} > 4096 ? 8 : 600); i++) obtain(); }}
static void wrap(void) {{ for (int i = 0; i < 2 * {colors} + 99; i++) free(malloc(i % 200)); }}
static void act(T *p) {{ write(1, "before ", 7); {fault} write(1, "after", 5); }}
static void *use(void *block) {{ T *p = (T *)block; {flow} return 0; }}
static void *drop(void *block) {{ release((T *)block); return 0; }}
static void on_thread(void *(*function)(void *), T *p)
{{ pthread_t thread; pthread_create(&thread, 0, function, p); pthread_join(thread, 0); }}
int main(int count, char **arguments)
{{
    is_faulty = count > 1;
    T *p = obtain();
    if (is_faulty && {frees_first}) {drop};
    {delay}
    {use};
    if (!is_faulty && {frees_last}) {drop};
    return 0;
}}
"""


def all_cases():
    for values in itertools.product(["c", "cc"], ALLOCATORS, TYPES, SIZES, FAULTS, FLOWS, THREADS,
                                    DELAYS):
        case = Case(*values)
        if case.language == "cc" or not CXX_ONLY & {case.allocator, case.flow}:
            yield case


def source_of(case):
    allocate, release = ALLOCATORS[case.allocator]
    return PROGRAM.format(
        case=case, colors=COLORS, extern='extern "C"' if case.language == "cc" else "",
        allocate=allocate, release=release, fault=FAULTS[case.fault][0], flow=FLOWS[case.flow],
        delay=DELAYS[case.delay], frees_first=int(case.fault != "invalid"),
        frees_last=int(case.fault not in ("double", "invalid")),
        drop="on_thread(drop, p)" if case.thread == "freed on another" else "drop(p)",
        use="on_thread(use, p)" if case.thread == "used on another" else "use(p)")


def run(folder, heap, *words):
    return subprocess.run(["cloison", "run", "--heap", heap, *words], cwd=folder, text=True,
                          capture_output=True,
                          env=os.environ | {"CLOISON_HEAP_COLORS": str(COLORS)})


def is_detected(case, folder):
    """The report must come from that very statement, and blame the right compartments."""
    counting = ["--stats", "stats.json"] if case.delay == "wrap" else []
    result = run(folder, "colored", *counting, "./main", "faulty")
    owner = "libpeer.so" if case.allocator == "library" else "main"
    wanted = [*FAULTS[case.fault][1:], f"allocated by {owner} at {owner}+0x"]
    if case.fault != "invalid":
        wanted.append(f"freed by {owner} at {owner}+0x")
    swept = not counting or json.loads((folder / "stats.json").read_text())["heap"]["sweeps"] > 0
    if (result.returncode == -signal.SIGABRT and result.stdout == "before " and swept
            and all(text in result.stderr for text in wanted)):
        return True
    print(f"missed: {case}\n{result}", file=sys.stderr)
    return False


def is_quiet(case, folder, heap):
    result = run(folder, heap, "./main")
    if (result.returncode, result.stdout, result.stderr) == (0, "before after", ""):
        return True
    print(f"false alarm: {case}\n{result}", file=sys.stderr)
    return False


def judge(case, scratch):
    with tempfile.TemporaryDirectory(dir=scratch) as name:
        folder = Path(name)
        source = folder / f"main.{case.language}"
        source.write_text(source_of(case))
        subprocess.run(["g++" if case.language == "cc" else "gcc", "-w", "-fno-builtin", "-pthread",
                        "-o", folder / "main", source, f"{scratch}/libpeer.so"], check=True)
        return (is_detected(case, folder),
                is_quiet(case, folder, "colored") and is_quiet(case, folder, "quarantine"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    cases = list(all_cases())
    if not 0 < arguments.count <= len(cases):
        parser.error(f"--count must be from 1 to {len(cases)}")
    sample = random.Random(arguments.seed).sample(cases, arguments.count)
    with tempfile.TemporaryDirectory(prefix="cloison-matrix.") as scratch:
        os.environ.setdefault("CLOISON_CACHE", f"{scratch}/cache")
        subprocess.run(["gcc", "-shared", "-fPIC", "-o", f"{scratch}/libpeer.so", "-xc", "-"],
                       input=LIBRARY, text=True, check=True)
        with concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool:
            verdicts = list(pool.map(lambda case: judge(case, scratch), sample))
    detected, quiet = (sum(column) for column in zip(*verdicts))
    print(f"{len(sample)} of {len(cases)} combinations: {detected} detected, "
          f"{len(sample) - quiet} false alarms")
    sys.exit(detected != len(sample) or quiet != len(sample))


if __name__ == "__main__":
    main()
