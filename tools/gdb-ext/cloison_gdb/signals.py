"""
Keeps the runtime's own signals from stopping GDB (formats/debugger.h).

GDB is told to pass their kinds on in silence. When one turns out to be the program's, the runtime
says so, and raises it again once the user's own setting is back in force.
"""
import ctypes
import re
import signal
import struct
from typing import Callable, Iterable, Optional

import gdb
from cloison_formats import (DEBUGGER_SKIP, DEBUGGER_STEP, DEBUGGER_STEP_CODE, DEBUGGER_VERSION,
                             DebuggerNotice, SYS_rt_tgsigqueueinfo)

from . import target
from .lifting import Hidden

OWN_SIGNALS = (signal.SIGILL, signal.SIGSYS, signal.SIGSEGV)
SILENT = "nostop noprint pass"
TRAP_TRACE = 2
SIGINFO_BYTES = 128
BRANCH = re.compile(r"((bnd|notrack|repz) +)*(call|jmp|ret)")


class Handling:
    """GDB's `handle` settings, which all inferiors share."""

    def __init__(self) -> None:
        self.users_own: dict[int, str] = {}
        self.is_changing = False

    def change(self, number: int, actions: str) -> None:
        self.is_changing = True
        try:
            target.output_of(f"handle {signal.Signals(number).name} {actions}")
        finally:
            self.is_changing = False

    def before_command(self) -> None:
        if not self.is_changing:
            self.restore()

    def silence(self, numbers: Iterable[int]) -> None:
        for number in set(numbers) - self.users_own.keys():
            name = signal.Signals(number).name
            answers = re.findall(r"\b(Yes|No)\b", target.output_of(f"info signals {name}"))
            self.users_own[number] = " ".join(
                word if answer == "Yes" else "no" + word
                for word, answer in zip(("stop", "print", "pass"), answers))
            self.change(number, SILENT)

    def restore(self, numbers: Iterable[int] = OWN_SIGNALS) -> None:
        for number in self.users_own.keys() & numbers:
            self.change(number, self.users_own.pop(number))

    def hides(self, number: int) -> bool:
        return self.users_own.get(number, SILENT) != SILENT


handling = Handling()


def successors(pc: int, read: int) -> set[int]:
    """Where a thread can be once it has carried out one instruction."""
    instruction = gdb.selected_inferior().architecture().disassemble(pc)[0]
    text, after = str(instruction["asm"]), pc + int(str(instruction["length"]))
    if not BRANCH.match(text):
        return {pc, after} if text.startswith("rep") else {after}
    try:
        destination = target.number(read)
        target.read(destination, 1)
    except gdb.MemoryError:
        return set()
    return {destination}


def end_step() -> None:
    process, thread, _ = gdb.selected_thread().ptid
    info = struct.pack("<iii", signal.SIGSYS, 0, DEBUGGER_STEP_CODE).ljust(SIGINFO_BYTES, b"\0")
    ctypes.CDLL(None).syscall(*map(ctypes.c_long, (SYS_rt_tgsigqueueinfo, process, thread,
                                                   signal.SIGSYS)), info)


class Signals:
    """For one live process."""

    def __init__(self, has_heap: bool, on_skip: Callable[[int, int], None]) -> None:
        self.on_skip = on_skip
        # Without a protected heap, which protection keys imply, each SIGSEGV is the program's.
        self.numbers = [number for number in OWN_SIGNALS if has_heap or number != signal.SIGSEGV]
        self.shown: dict[int, tuple[int, int]] = {}  # What each thread has been sent again.
        self.awaited: dict[int, set[int]] = {}  # Where each thread's step can end.
        self.step_ends: dict[int, Hidden] = {}
        self.hook: Optional[Hidden] = None
        handling.restore()
        try:
            address = target.number(target.evaluate("(long) &cloison_debugger_hook"))
        except gdb.error:
            self.numbers = []  # This runtime would not say which signals are the program's.
            return
        self.hook = Hidden(address, self.on_notice)
        self.silence()

    def close(self) -> None:
        for point in [self.hook, *self.step_ends.values()]:
            if point:
                point.discard()

    def silence(self) -> None:
        handling.silence(self.numbers)

    def on_notice(self) -> None:
        address, thread = target.register("rdi"), gdb.selected_thread().global_num
        notice = DebuggerNotice(target.read(address, DebuggerNotice.SIZE))
        if notice.version != DEBUGGER_VERSION:
            return
        if notice.event == DEBUGGER_STEP:
            self.await_step(thread, successors(notice.pc, notice.value))
        elif notice.event == DEBUGGER_SKIP:
            self.on_skip(notice.pc, notice.value)
        elif (self.shown.pop(thread, None) != (notice.value, notice.pc)
              and handling.hides(notice.value)):
            self.shown[thread] = notice.value, notice.pc
            handling.restore([notice.value])
            target.write(address + DebuggerNotice.SIZE - target.WORD_BYTES, b"\1")
        else:
            self.silence()

    def await_step(self, thread: int, places: set[int]) -> None:
        """GDB goes on after a SIGTRAP only if it has a breakpoint there."""
        before, self.awaited[thread] = self.awaited.get(thread, set()), places
        for place in places - self.step_ends.keys():
            self.step_ends[place] = Hidden(place, self.on_step_end)
        for place in before | places:
            self.step_ends[place].enabled = any(place in each for each in self.awaited.values())

    def on_step_end(self) -> None:
        thread = gdb.selected_thread().global_num
        if (target.register("pc") in self.awaited.get(thread, ())
                and target.evaluate("$_siginfo.si_code") == TRAP_TRACE):
            end_step()
            self.await_step(thread, set())
