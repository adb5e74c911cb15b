"""
Carries step, next, finish, until and advance through gates and trampolines.

GDB does the command as usual. If it ends inside Cloison's code, the stop hook runs on from there
to where the command would have ended natively, and reports that place instead.
"""
import re
import signal
from typing import NamedTuple, Optional

import gdb

from . import target
from .breakpoints import listed_addresses, user_locations
from .lifting import Hidden, Lifts
from .process import Process
from .sites import Site

FRAME_SETUP = re.compile(rb"(\xf3\x0f\x1e\xfa)?\x55\x48\x89\xe5")  # endbr64; push; mov
JUMP_TO_LINK = re.compile(r"jmp .*rip")  # In a system call's stub. It comes back at rcx.
CALL_BYTES = 4  # call *-16(%rsp), just before the landing
TRAP_HWBKPT = 4


class Command(NamedTuple):
    name: str
    thread: gdb.InferiorThread
    history_count: int
    line: tuple[Optional[str], int]


class Interrupted(Exception):
    """Something that the user must see has stopped the program."""


def has_source(address: int) -> bool:
    return bool(gdb.find_pc_line(address).line)


def after_prologue(function: int, code: bytes) -> int:
    last = gdb.find_pc_line(function).last
    return last + 1 if last and FRAME_SETUP.match(code) else function


def current_line() -> tuple[Optional[str], int]:
    frame = gdb.newest_frame()
    return frame.name(), frame.find_sal().line


def starts_function(pc: int) -> bool:
    return not re.match(r"No symbol|.* \+ \d+ in section", target.output_of(f"info symbol {pc}"))


def describe_frame() -> str:
    return re.sub(r"^#0 +", "", target.output_of("frame"))


def is_in_loader(pc: int) -> bool:
    return "/ld-linux" in (gdb.solib_name(pc) or "")


class Stepper:
    def __init__(self, process: Process, lifts: Lifts) -> None:
        self.process, self.lifts, self.sites = process, lifts, lifts.sites
        self.command: Optional[Command] = None
        self.catchers: list[Hidden] = []
        self.caught = self.after_skip = 0
        self.is_driving = self.is_stepping_in = False
        self.interruption = ""

    def begin(self, name: str) -> None:
        if self.is_driving or gdb.selected_thread() is None:
            return
        self.command = Command(name, gdb.selected_thread(), target.gdb13.history_count(),
                               current_line())
        self.is_stepping_in = name == "step"
        self.return_to_object()

    def end(self) -> None:
        self.command, self.is_driving, self.is_stepping_in = None, False, False

    def note_stop(self, event: object) -> None:
        self.interruption = "".join(
            f"Breakpoint {hit.number}, " for hit in getattr(event, "breakpoints", [])
            if not isinstance(hit, Hidden) and hit.is_valid())
        if isinstance(event, target.gdb13.SignalEvent):
            self.interruption = f"Program received signal {event.stop_signal}.\n"
        self.drop_catchers()
        if not self.is_driving:
            self.end()

    def drop_catchers(self) -> None:
        self.caught = self.after_skip = 0
        while self.catchers:
            self.catchers.pop().discard()

    def catches(self, pc: int, level: int) -> bool:
        """
        Called as GDB looks at each instruction of a step, which nothing else reveals. GDB would
        step over a gate, and cannot find the end of a prologue that a jump has replaced.
        Returns whether the frame must seem to have no caller, so that the step ends in it.
        """
        if level:
            return pc == self.caught
        if not (self.is_stepping_in and self.command
                and gdb.selected_thread() == self.command.thread):
            return False
        site = self.sites.with_stub(pc) or self.sites.at(pc)
        if not site or not has_source(site.start) or not self.lifts.needed_for(site):
            return False
        is_at_jump = pc == site.start and site not in self.lifts.lifted
        if is_at_jump and after_prologue(pc, site.original) != pc:
            self.lifts.add([site])  # GDB can take it from here.
        elif is_at_jump or site.stub <= self.sites.in_own_stub(site, pc) < site.body:
            # Unlike the end of a step, a breakpoint also ends `step COUNT`.
            if not self.catchers:
                self.caught = pc if is_at_jump else 0
                self.catchers.append(self.stop_at(pc))
            return is_at_jump
        return False

    def on_skip(self, pc: int, following: int) -> None:
        """A step that meets a signal waits for the thread to come back to the same instruction."""
        if (self.command and gdb.selected_thread() == self.command.thread
                and pc in listed_addresses()):
            self.after_skip = following
            self.catchers.append(self.stop_at(following))

    def stop_at(self, address: int, sp: Optional[int] = None) -> Hidden:
        thread = gdb.selected_thread()
        return Hidden(address, lambda: gdb.selected_thread() == thread
                      and sp in (None, target.register("sp")))

    def return_to_object(self) -> None:
        """Takes a thread that stopped at a moved instruction to the original."""
        pc = target.register("pc")
        site = self.sites.with_stub(pc)
        place = self.sites.in_own_stub(site, pc) if site else pc
        if site and place in site.moves and self.lifts.needed_for(site):
            self.lifts.add([site])
            if target.register("pc") == pc:
                target.set_pc(site.moves[place])

    def on_stop(self) -> None:
        command = self.command
        if self.is_driving or not (self.is_astray() or self.is_at_gate()):
            return
        if target.evaluate("$_siginfo.si_signo") != signal.SIGTRAP:
            self.return_to_object()
            return
        pc = target.register("pc")
        if (not command or command.thread != gdb.selected_thread()
                or target.evaluate("$_siginfo.si_code") == TRAP_HWBKPT
                or any(location.address == pc for _, location in user_locations())):
            return
        returned = target.gdb13.history_count()
        self.drop_catchers()
        self.is_driving, self.is_stepping_in = True, False
        try:
            self.drive(command)
            gdb.write(describe_frame())
            if command.name == "finish" and returned > command.history_count:
                gdb.write(f"Value returned is ${returned} = ")
                gdb.execute(f"output ${returned}")
                gdb.write("\n")
            gdb.execute("display")
        except Interrupted:
            pass
        finally:
            self.end()

    def is_astray(self) -> bool:
        pc = target.register("pc")
        return (self.process.runtime_holds(pc) or bool(self.sites.with_stub(pc))
                or (pc == self.after_skip and is_in_loader(pc)))

    def is_at_gate(self) -> Optional[Site]:
        """The site whose gate the thread is about to pass, if it can be lifted."""
        pc = target.register("pc")
        site = self.sites.with_stub(pc) or self.sites.at(pc)
        if not site or not self.lifts.needed_for(site):
            return None
        is_before = pc == site.start and site not in self.lifts.lifted
        return site if is_before or site.stub <= pc <= site.body else None

    def drive(self, command: Command) -> None:
        name = command.name
        if name == "finish":
            if target.register("pc") == self.process.layout.landing:
                self.run_to_caller()
            else:
                self.run_out()
            return
        while True:
            self.run_out()
            pc, site = target.register("pc"), self.is_at_gate()
            if site or starts_function(pc):
                function = site.start if site else pc
                if name == "advance" or has_source(function):
                    self.enter(site, function)
                    return
                self.run_to_caller()
            elif name not in ("step", "next") or (gdb.find_pc_line(pc).pc == pc
                                                  and current_line() != command.line):
                return
            else:
                # The rest of the caller's line, as after any return.
                self.is_stepping_in = name == "step"
                self.resume(name)
                self.is_stepping_in = False
                if not (self.is_astray() or self.is_at_gate()):
                    return

    def enter(self, site: Optional[Site], function: int) -> None:
        if not site:
            destination = after_prologue(function, target.read(function, 8))
            if destination != function:
                self.run_to(self.stop_at(destination))
            return
        self.lifts.add([site])
        if target.register("pc") == site.body:
            self.lifts.lifted[site].note_passing()
        self.run_to(self.stop_at(after_prologue(function, target.read(function, 8))))

    def run_out(self) -> None:
        """Goes on until the thread is at a gate or in the program's code."""
        landing = self.process.layout.landing
        while not self.is_at_gate() and (self.is_astray() or is_in_loader(target.register("pc"))):
            pc, caller = target.register("pc"), gdb.newest_frame().older()
            back = int(caller.pc()) if caller and not self.sites.with_stub(pc) else 0
            code = str(gdb.selected_inferior().architecture().disassemble(pc)[0]["asm"])
            if site := self.sites.with_stub(pc):
                self.sites.close_shortcuts(site)
            # With protection keys the runtime's C code may not return, so `nexti` would not end.
            if caller and caller.type() == gdb.SIGTRAMP_FRAME:
                self.run_to_caller(caller)
            elif site and site.stub <= pc < site.body:
                self.catchers.append(self.stop_at(target.number(target.register("sp"))))
                self.run_to(self.stop_at(site.body))
            elif site and site.has_syscall and JUMP_TO_LINK.match(code):
                self.run_to(self.stop_at(target.register("rcx")))
            elif pc == landing or self.process.runtime_holds(back) or is_in_loader(back):
                self.run_to_caller()
            else:
                is_call = code.startswith("call") and pc != landing - CALL_BYTES
                self.resume("nexti" if is_call and not site else "stepi")

    def run_to_caller(self, frame: Optional[gdb.Frame] = None) -> None:
        frame = frame or gdb.newest_frame()
        while frame and frame.type() == gdb.INLINE_FRAME:
            frame = frame.older()
        caller = frame.older() if frame else None
        while caller and caller.type() == gdb.TAILCALL_FRAME:
            caller = caller.older()
        if not caller:
            raise gdb.GdbError("cloison: cannot step on, because this frame has no caller")
        self.run_to(self.stop_at(int(caller.pc()), target.register("sp", caller)))

    def run_to(self, stop: Hidden) -> None:
        self.catchers.append(stop)
        gdb.execute("continue")
        self.check()

    def resume(self, command: str) -> None:
        with target.gdb13.with_parameter("suppress-cli-notifications", True):
            gdb.execute(command)
        if self.interruption and target.is_live():
            gdb.write(f"\n{self.interruption}{describe_frame()}")
        self.check()

    def check(self) -> None:
        if self.interruption or not target.is_live():
            raise Interrupted
