"""Keeps GDB's breakpoints working in code that the runtime replaces."""
import re
from typing import Any, Iterator, Optional

import gdb

from . import target
from .lifting import Lifts
from .process import Object, Process
from .sites import INT3, Site

# A call through a pointer reaches a lifted function twice. Only the second time is a hit.
HAS_PASSED = "$_cloison_has_passed()"
EXPLICIT_OPTION = r"^(-(function|qualified) )+"
ADDRESS_COLUMN = r"\sy\s+(0x[0-9a-f]+)"


def user_locations() -> Iterator[tuple[Any, Any]]:
    inferior = gdb.selected_inferior().num
    for point in target.gdb13.breakpoints():
        if point.visible and point.enabled and not is_watch(point):
            for location in point.locations:
                if location.enabled and inferior in location.thread_groups:
                    yield point, location


def is_watch(point: gdb.Breakpoint) -> bool:
    return point.type in (gdb.BP_WATCHPOINT, gdb.BP_HARDWARE_WATCHPOINT, gdb.BP_READ_WATCHPOINT,
                          gdb.BP_ACCESS_WATCHPOINT)


def listed_addresses(kind: str = "") -> set[int]:
    """Only this listing has the breakpoints that GDB makes for itself."""
    listing = target.output_of("maintenance info breakpoints")
    found = re.findall(rf"^\S+\s+{kind}.*?{ADDRESS_COLUMN}", listing, re.MULTILINE)
    return {int(address, 16) for address in found}


class Breakpoints:
    def __init__(self, lifts: Lifts) -> None:
        self.lifts, self.sites = lifts, lifts.sites
        self.conditions: dict[Any, Optional[str]] = {}
        self.places: dict[int, set[int]] = {}
        self.namesakes: set[tuple[int, int]] = set()

    def has_moved(self, point: gdb.Breakpoint) -> bool:
        places = {location.address for owner, location in user_locations() if owner is point}
        before, self.places[point.number] = self.places.get(point.number), places
        return before != places

    def rearm(self, objects: list[Object]) -> None:
        """Inserts again the breakpoints that the runtime's mapping of patched pages wiped out."""
        addresses = [address for address in listed_addresses()
                     if any(each.holds(address) for each in objects)]
        if not addresses:
            return
        with open(f"/proc/{gdb.selected_thread().ptid[1]}/mem", "rb", buffering=0) as memory:
            for address in addresses:
                memory.seek(address)
                byte = memory.read(1)
                if site := self.sites.at(address):
                    target.write(site.start, site.patch)
                elif byte != INT3:
                    target.write(address, byte)

    def disable_namesakes(self, process: Process) -> None:
        """A function of the runtime's may have the name of one of the program's, or of libc's."""
        for point, location in list(user_locations()):
            is_by_name = re.fullmatch(r"\w+", re.sub(EXPLICIT_OPTION, "", point.location or ""))
            key = point.number, location.address
            if is_by_name and process.runtime_holds(location.address) and key not in self.namesakes:
                self.namesakes.add(key)  # The user may enable it again.
                location.enabled = False

    def wanted_sites(self) -> set[Site]:
        wanted = set()
        for point, location in list(user_locations()):
            self.places.setdefault(point.number, set()).add(location.address)
            site = self.sites.before(location.address)
            if not site:
                continue
            is_inside = location.address < site.end
            # GDB works this place out again, from the prologue, whenever a library is loaded.
            ends_prologue = gdb.find_pc_line(site.start).last == location.address - 1
            if (is_inside or ends_prologue) and self.lifts.needed_for(site):
                wanted.add(site)
            elif is_inside and location.address != site.start:
                gdb.write(f"cloison: breakpoint {point.number} is disabled at {location.address:#x}"
                          f", within a redirected system call; use *{site.start:#x}\n", gdb.STDERR)
                location.enabled = False
        return wanted

    def named_sites(self) -> Iterator[Site]:
        """The sites whose prologues GDB is about to examine, now that it has another object."""
        for point in target.gdb13.breakpoints():
            if not point.visible or not point.location:
                continue
            try:
                places = target.gdb13.decode_line(re.sub(EXPLICIT_OPTION, "", point.location))[1]
            except gdb.error:
                continue  # It is still pending.
            yield from filter(None, (self.sites.at(place.pc) for place in places or []))

    def guard_conditions(self) -> None:
        """For as long as the program runs."""
        starts = {site.start: lift for site, lift in self.lifts.lifted.items()}
        for point, location in list(user_locations()):
            if location.address not in starts:
                continue
            starts[location.address].go_last()
            if point not in self.conditions:
                own = self.conditions[point] = point.condition
                set_condition(point, f"{HAS_PASSED} && ({own})" if own else HAS_PASSED)

    def restore_conditions(self) -> None:
        while self.conditions:
            point, own = self.conditions.popitem()
            if point.is_valid() and (point.condition or "").startswith(HAS_PASSED):
                set_condition(point, own)

    def has_passed(self) -> bool:
        site = self.sites.at(pc := target.register("pc"))
        lift = self.lifts.lifted.get(site) if site and site.start == pc else None
        return not lift or lift.has_passed()


def set_condition(point: Any, condition: Optional[str]) -> None:
    # A breakpoint whose class has its own `stop` can have no condition.
    if not hasattr(point, "stop"):
        point.condition = condition
