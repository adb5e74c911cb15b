"""Backtraces. The runtime's unwind tables lead across stacks; this adds gates, and the labels."""
from typing import Any, Iterator, NamedTuple, Optional

import gdb
from gdb.FrameDecorator import FrameDecorator  # type: ignore[import]

from . import target
from .process import Crossing, Process
from .sites import Site, Sites

GENERAL_REGISTERS = ["rax", "rbx", "rcx", "rdx", "rsi", "rdi", "rbp", "eflags",
                     *(f"r{index}" for index in range(8, 16))]


class FrameId(NamedTuple):
    sp: gdb.Value
    pc: gdb.Value


def unwind_to(pending: Any, identity: tuple[int, int], pc: int, sp: int) -> Any:
    pointer = pending.read_register("rsp").type

    def value(address: int) -> gdb.Value:
        return gdb.Value(address).cast(pointer)

    info = pending.create_unwind_info(FrameId(*map(value, identity)))
    info.add_saved_register("rip", value(pc))
    info.add_saved_register("rsp", value(sp))
    for name in GENERAL_REGISTERS:
        saved = pending.read_register(name)
        if not saved.is_optimized_out:
            info.add_saved_register(name, saved)
    return info


def unwind_nowhere(pending: Any, pc: int, sp: int) -> Any:
    """A frame that is its own caller. GDB ends a step there, and sets no breakpoint of its own."""
    return unwind_to(pending, (sp, pc), pc, sp)


def unwind_stub(pending: Any, site: Site, pc: int, sp: int, is_running: bool) -> Any:
    if pc < site.body or (pc == site.body and is_running and not site.has_syscall):
        return unwind_to(pending, (sp + target.WORD_BYTES, site.start), target.number(sp),
                         sp + target.WORD_BYTES)
    if is_running:
        return unwind_nowhere(pending, pc, sp)
    # The function appears as the caller. GDB looks a caller up one byte before its address.
    return unwind_to(pending, (sp, site.stub), site.address_of(pc) + 1, sp)


def select_programs_frame(process: Process) -> None:
    """After a violation, or in a system call, the newest frames are the runtime's."""
    if not gdb.selected_thread() or not process.runtime_holds(target.register("pc")):
        return
    frame: Optional[gdb.Frame] = gdb.newest_frame()
    while frame and (process.runtime_holds(int(frame.pc())) or frame.type() == gdb.SIGTRAMP_FRAME):
        frame = frame.older()
    if frame:
        gdb.execute(f"frame {target.gdb13.Frame.level(frame)}")


class Labelled(FrameDecorator):  # type: ignore[misc]
    def __init__(self, base: Any, label: str) -> None:
        super().__init__(base)
        self.label = label

    def function(self) -> str:
        return self.label

    def nothing(self) -> None:
        return None

    address = filename = line = frame_args = frame_locals = nothing


class Nameless(FrameDecorator):  # type: ignore[misc]
    """With any filter at work, GDB would print an empty name."""

    def function(self) -> str:
        return "??"


class Labeller:
    """For one backtrace."""

    def __init__(self, process: Process, sites: Sites) -> None:
        self.process, self.sites = process, sites
        self.crossings: dict[int, Crossing] = {}

    def crossing_at(self, address: int) -> Optional[Crossing]:
        if address not in self.crossings and (context := self.process.context_with_frame(address)):
            self.crossings.update((each.address, each) for each in self.process.crossings(context))
        return self.crossings.get(address)

    def label(self, frame: gdb.Frame) -> Optional[str]:
        pc = int(frame.pc())
        if pc == self.process.layout.landing:
            crossing = self.crossing_at(target.register("rbp", frame))
            return "<cross-compartment call>" + (
                f", from {crossing.caller} to {crossing.callee}" if crossing else "")
        site = self.sites.with_stub(pc)
        if site:
            place = target.output_of(f"info symbol {site.start}").partition(" in section ")
            return f"<gate of {place[0] if place[1] else hex(site.start)}>"
        return "<signal handler called>" if frame.type() == gdb.SIGTRAMP_FRAME else None

    def decorate(self, frames: Iterator[Any]) -> Iterator[Any]:
        for frame in frames:
            try:
                label = self.label(frame.inferior_frame())
            except (gdb.error, gdb.GdbError) as error:
                label = f"<unreadable frame: {error}>"
            if label:
                yield Labelled(frame, label)
            else:
                yield frame if frame.inferior_frame().name() else Nameless(frame)
