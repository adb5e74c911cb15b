"""
Lets GDB stop in a function's first bytes, which the runtime has replaced with a jump to its gate.

Lifting a site puts the function's own bytes back, so that they run in place and can hold
breakpoints. Two hidden breakpoints then keep every call going through the gate:

    at the function    sends a call that has not passed the gate there
    at the gate's body notes that this call has passed; the body now jumps to the function
"""
from typing import Callable, Iterable, Optional

import gdb
from cloison_formats import JUMP_BYTES

from . import target
from .sites import Site, Sites, jump


class Hidden(gdb.Breakpoint):
    """A breakpoint that the user does not see. It stops the program if `action` returns true."""

    def __init__(self, address: int, action: Callable[[], Optional[bool]]) -> None:
        super().__init__(f"*{address:#x}", internal=True)
        self.silent = True
        self.action, self.progspace = action, gdb.current_progspace()

    def stop(self) -> bool:
        return gdb.current_progspace() == self.progspace and bool(self.action())

    def discard(self) -> None:
        if self.is_valid():
            self.delete()


def this_call() -> tuple[int, int]:
    return gdb.selected_thread().global_num, target.register("sp")


class Lift:
    def __init__(self, site: Site) -> None:
        self.site = site
        self.passed: set[tuple[int, int]] = set()
        self.last_admitted: dict[int, int] = {}  # Each thread's stack pointer.
        self.body_bytes = target.read(site.body, JUMP_BYTES)
        target.write(site.start, site.original)
        target.write(site.body, jump(site.body, site.start))
        self.at_body = Hidden(site.body, self.note_passing)
        self.at_start = Hidden(site.start, self.admit)
        # Code that was only in the way has no gate to pass.
        self.has_gate = self.at_body.enabled = self.at_start.enabled = site.entry != site.body

    def note_passing(self) -> None:
        self.passed.add(this_call())

    def has_passed(self) -> bool:
        return not self.has_gate or this_call() in self.passed

    def admit(self) -> None:
        if self.has_passed():
            self.passed.remove(this_call())
            self.last_admitted.update([this_call()])
        else:
            target.set_pc(self.site.entry)

    def go_last(self) -> None:
        """GDB asks breakpoints in order of age, and the others' conditions need has_passed."""
        if self.has_gate:
            self.at_start.discard()
            self.at_start = Hidden(self.site.start, self.admit)

    def lower(self) -> None:
        self.at_start.discard()
        self.at_body.discard()
        target.write(self.site.start, self.site.patch)
        target.write(self.site.body, self.body_bytes)


class Lifts:
    def __init__(self, sites: Sites) -> None:
        self.sites = sites
        self.lifted: dict[Site, Lift] = {}
        self.orphans: list[Hidden] = []

    def needed_for(self, site: Site) -> set[Site]:
        """The site, and those that must be lifted with it. Empty if it cannot be lifted."""
        group: set[Site] = set()
        new = {site}
        while new:
            group |= new
            new = {other for member in new for other in self.sites.tied_to(member)} - group
        return set() if any(member.has_syscall for member in group) else group

    def add(self, wanted: Iterable[Site]) -> None:
        new = {member for site in wanted for member in self.needed_for(site)} - self.lifted.keys()
        moves = {site.start: site.entry for site in new if site.entry != site.body}
        for site in new:
            self.sites.close_shortcuts(site)
            self.lifted[site] = Lift(site)
            moves.update((place, address) for place, address in site.moves.items()
                         if place != site.body)
        if new and target.all_are_stopped():
            self.move_threads(moves.get)

    def keep_only(self, wanted: Iterable[Site]) -> None:
        """Patches the other sites again, unless a thread is running: it may be inside one."""
        old = self.lifted.keys() - {member for site in wanted for member in self.needed_for(site)}
        if not old or not target.all_are_stopped():
            return
        moves = {address: place for site in old for place, address in site.moves.items()
                 if site.start < address < site.end}
        starts = {site.start: self.lifted[site] for site in old}

        def destination(pc: int) -> Optional[int]:
            if pc in starts and this_call() in starts[pc].last_admitted.items():
                return starts[pc].site.body
            return moves.get(pc)

        self.move_threads(destination)
        for site in old:
            self.lifted.pop(site).lower()

    def drop_unloaded(self) -> None:
        for site in [site for site in self.lifted if site.object not in self.sites.objects]:
            lift = self.lifted.pop(site)
            lift.at_body.discard()
            # Whether the loader tells GDB or the runtime first depends on the version of glibc.
            if gdb.solib_name(site.start):
                self.orphans.append(lift.at_start)
            else:
                lift.at_start.discard()

    def drop_orphans(self) -> None:
        """GDB can remove a breakpoint from an unmapped library only once it knows of the loss."""
        while self.orphans:
            self.orphans.pop().discard()

    @staticmethod
    def move_threads(destination: Callable[[int], Optional[int]]) -> None:
        if gdb.selected_thread() is None:
            return
        with target.selection_kept():
            for thread in gdb.selected_inferior().threads():
                thread.switch()
                if address := destination(target.register("pc")):
                    target.set_pc(address)
