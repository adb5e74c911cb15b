"""The `cheritree` command, which runs that program on what GDB holds."""
import os
import re
import subprocess
from pathlib import Path
from typing import Callable

import gdb

from . import target

PROGRAM = Path(__file__).resolve().parents[4] / "bin/cheritree"
# In the order of struct cpu (tools/cheritree/process/x86_64.h).
GENERAL = "rax rdx rcx rbx rsi rdi rbp rsp r8 r9 r10 r11 r12 r13 r14 r15 rip".split()
VECTOR_COUNT = 16
REACHES_TOO_MUCH = 1


def thread_line(thread: gdb.InferiorThread) -> str:
    thread.switch()
    vectors = (gdb.newest_frame().read_register(f"xmm{number}")["v2_int64"]
               for number in range(VECTOR_COUNT))
    words = [thread.ptid[1], *map(target.register, GENERAL),
             *(int(vector[half]) & target.WORD_MASK for vector in vectors for half in (0, 1)),
             target.register("fs_base"), target.register("gs_base")]
    return " ".join(map(hex, words)) + "\n"


def run(words: list[str], threads: str = "", descriptors: tuple[int, ...] = ()) -> None:
    # Progress goes straight to a terminal.
    result = subprocess.run([PROGRAM, *words], input=threads, pass_fds=descriptors, text=True,
                            errors="backslashreplace", stdout=subprocess.PIPE,
                            stderr=None if os.isatty(2) else subprocess.PIPE)
    gdb.write(result.stdout)
    gdb.write(result.stderr or "", gdb.STDERR)
    if result.returncode:
        raise gdb.GdbError("cloison: over budget, or able to read the secret"
                           if result.returncode == REACHES_TOO_MUCH
                           else "cloison: cheritree has failed")


def run_on_core(words: list[str]) -> None:
    listing = target.output_of("info target")
    found = re.search(r"Local core dump file:\s+`(.*)',\s+file type", listing)
    if not found:
        raise gdb.GdbError("cloison: GDB does not say which core file it has")
    run(["--core", found[1], *words])


def run_on_process(words: list[str]) -> None:
    if not target.all_are_stopped():
        raise gdb.GdbError("cloison: every thread must be stopped; try `interrupt -a`")
    inferior, selected = gdb.selected_inferior(), gdb.selected_thread().ptid[1]
    with target.selection_kept():
        threads = "".join(map(thread_line, inferior.threads()))
    # GDB may read that memory where its child may not.
    with open(f"/proc/{selected}/mem", "rb") as memory:
        run(["--pid", str(inferior.pid), "--debugger-memory", str(memory.fileno()), *words],
            threads, (memory.fileno(),))


class Cheritree(gdb.Command):
    """Show what the selected thread's running compartment can reach.
Usage: cheritree [--from COMPARTMENT] [--why TARGET]... [--find TEXT]... [--find-file FILE]...
                 [--json FILE] [--svg FILE] [--html FILE]

TARGET is a compartment, a symbol or an 0xADDRESS. For exact bounds in the heap, start GDB with
`cloison gdb --heap colored`."""

    def __init__(self, need_process: Callable[[], object]) -> None:
        super().__init__("cheritree", gdb.COMMAND_DATA, gdb.COMPLETE_SYMBOL)
        self.need_process = need_process

    def invoke(self, argument: str, from_tty: bool) -> None:
        self.dont_repeat()
        try:
            self.need_process()
            words = ["--thread", str(gdb.selected_thread().ptid[1]), *gdb.string_to_argv(argument)]
            (run_on_process if target.is_live() else run_on_core)(words)
        except (OSError, gdb.error) as error:
            raise gdb.GdbError(f"cloison: cannot run cheritree: {error}") from error
