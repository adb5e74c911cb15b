"""All that the extension knows about one process, and what it does at each of GDB's events."""
from contextlib import contextmanager
from typing import Any, Iterator, Optional

import gdb

from . import frames, target
from .breakpoints import Breakpoints, listed_addresses
from .lifting import Hidden, Lifts
from .process import Process
from .signals import Signals
from .sites import Sites
from .stepping import Stepper

STEPPING_COMMANDS = {"step", "next", "finish", "until", "advance"}
# These find the end of a function's prologue by reading it.
LOCATING_COMMANDS = {"break", "tbreak", "hbreak", "thbreak", "dprintf", "until", "advance"}
HOOKED_COMMANDS = STEPPING_COMMANDS | LOCATING_COMMANDS | {"stop", "continue", "detach"}


class Session:
    def __init__(self, runtime: gdb.Objfile, address: int) -> None:
        self.runtime, self.address = runtime, address
        self.process = Process(address)
        self.sites = Sites()
        self.lifts = Lifts(self.sites)
        self.breakpoints = Breakpoints(self.lifts)
        self.stepper = Stepper(self.process, self.lifts)
        self.is_busy = False
        self.is_running = not target.all_are_stopped()
        self.watcher: Optional[Hidden] = None
        self.signals = (Signals(bool(self.process.layout.heap_size), self.stepper.on_skip)
                        if target.is_live() else None)
        self.on_change()

    def close(self) -> None:
        """The process is gone, or no longer ours."""
        target.code_from_files.turn(False)
        with self.own_changes():
            self.sites.objects = []
            self.lifts.drop_unloaded()
            self.lifts.drop_orphans()
            self.stepper.drop_catchers()
            self.breakpoints.restore_conditions()
            if self.watcher:
                self.watcher.discard()
            if self.signals:
                self.signals.close()

    @contextmanager
    def own_changes(self) -> Iterator[None]:
        """Ignores GDB's events for the breakpoint changes that we make ourselves."""
        was_busy, self.is_busy = self.is_busy, True
        try:
            yield
        finally:
            self.is_busy = was_busy

    def on_change(self) -> None:
        known = self.sites.objects
        self.stepper.process = self.process = Process(self.address)
        self.sites.update(self.process)
        if not target.is_live():
            return
        if not self.watcher and self.process.layout.on_change:
            self.watcher = Hidden(self.process.layout.on_change, self.on_change)
        self.lifts.drop_unloaded()
        self.breakpoints.rearm([each for each in self.sites.objects if each not in known])
        self.follow_breakpoints()

    def on_new_objfile(self) -> None:
        if target.is_live():
            self.lifts.add(self.breakpoints.named_sites())

    def on_breakpoint_changed(self, point: gdb.Breakpoint) -> None:
        target.code_from_files.turn(False)
        # A hit is a change too, and comes while GDB is going through its breakpoints.
        if point.visible and self.breakpoints.has_moved(point):
            self.follow_breakpoints()

    def follow_breakpoints(self) -> None:
        if self.is_busy or not target.is_live():
            return
        with self.own_changes():
            self.breakpoints.disable_namesakes(self.process)
            self.lifts.add(self.breakpoints.wanted_sites())
            if self.is_running:
                self.breakpoints.guard_conditions()

    def before_command(self, name: str) -> None:
        if self.stepper.is_driving or gdb.selected_thread() is None:
            return
        with self.own_changes():
            if name == "continue":
                self.stepper.end()  # A command that GDB refused has had no stop.
                self.lifts.keep_only(self.breakpoints.wanted_sites())
            elif name == "detach":
                self.lifts.keep_only([])
            elif not gdb.selected_thread().is_running():
                if name in STEPPING_COMMANDS:
                    self.stepper.begin(name)
                target.code_from_files.turn(name in LOCATING_COMMANDS)

    def on_resume(self) -> None:
        target.code_from_files.turn(False)
        self.is_running = True
        command = self.stepper.command
        if command and command.name in ("until", "advance") and not self.stepper.is_driving:
            self.lifts.add(filter(None, map(self.sites.at, listed_addresses("until"))))
        self.follow_breakpoints()

    def on_stop(self, event: object) -> None:
        self.is_running = not target.all_are_stopped()
        self.stepper.note_stop(event)
        if gdb.selected_thread() and self.sites.with_stub(target.register("pc")):
            gdb.invalidate_cached_frames()  # A stub unwinds differently from now on.
        if not self.is_running:
            with self.own_changes():
                self.breakpoints.restore_conditions()
        if isinstance(event, target.gdb13.SignalEvent) and not self.stepper.is_driving:
            frames.select_programs_frame(self.process)

    def is_inside_runtime(self) -> bool:
        """With protection keys, a crossing from the runtime's own code would be a violation."""
        thread = gdb.selected_thread()
        return bool(self.process.layout.keys_rights and thread and thread.is_stopped()
                    and self.process.runtime_holds(target.register("pc")))

    def unwind(self, pending: Any) -> Any:
        pc, sp = (int(pending.read_register(name)) & target.WORD_MASK for name in ("rip", "rsp"))
        is_running = self.is_running and gdb.selected_thread().is_running()
        if is_running and self.stepper.catches(pc, pending.level()):
            return frames.unwind_nowhere(pending, pc, sp)
        site = self.sites.with_stub(pc)
        if not site:
            return None
        if is_running and self.sites.in_own_stub(site, pc) > site.body:
            return frames.unwind_nowhere(pending, pc, sp)
        return frames.unwind_stub(pending, site, self.sites.in_own_stub(site, pc), sp, is_running)
