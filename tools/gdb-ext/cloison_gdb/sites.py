"""The places where the runtime has redirected an object's code (formats/plan.h), on x86-64."""
import struct
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from functools import cached_property
from typing import Optional

import gdb
from cloison_formats import (GATE_ALIGNMENT, JUMP_BYTES, OP_INT3, OP_INVALID, OP_JUMP,
                             OP_JUMP_SHORT, PLAN_MOVE_NOWHERE, PT_LOAD, SHORT_JUMP_BYTES,
                             ElfHeader, ElfSegment, PlanDetour, PlanGate, PlanMove)

from .process import Object, Process
from .target import gdb13, number, read, records, write

INT3 = bytes([OP_INT3])
SYSCALL = b"\x0f\x05"
SWITCH_TEST = b"\x80\x3d"  # How a shortcut starts (formats/x86_64/shortcut.h).
SWITCH_TEST_BYTES = 7
LONGEST_SITE = 64


def jump(origin: int, destination: int) -> bytes:
    return struct.pack("<Bi", OP_JUMP, destination - origin - JUMP_BYTES)


@dataclass(frozen=True, eq=False)
class Site:
    object: Object
    start: int
    patch: bytes  # What the runtime put there.
    stub: int
    entry: int  # Where the patch leads.
    body: int  # The first moved instruction.
    moves: dict[int, int]  # For each moved instruction, its place in the stub and in the object.
    islands: list[int]  # The stubs that other sites reach through this one's bytes.

    @property
    def end(self) -> int:
        return self.start + len(self.patch)

    @cached_property
    def has_syscall(self) -> bool:
        return any(self.original.startswith(SYSCALL, address - self.start)
                   for address in self.moves.values())

    @cached_property
    def original(self) -> bytes:
        is_program = self.object.record == self.object.layout.first_object
        path = (gdb13.current_progspace().filename if is_program
                else gdb.solib_name(self.start) or self.object.path)
        base = self.object.base
        header = ElfHeader(read(base, ElfHeader.SIZE))
        segments = map(ElfSegment, records(base + header.e_phoff, header.e_phnum, ElfSegment.SIZE))
        loads = [segment for segment in segments if segment.p_type == PT_LOAD]
        address = self.start - base + (loads[0].p_vaddr - loads[0].p_offset)
        load = [load for load in loads if load.p_vaddr <= address][-1]
        with open(path, "rb") as file:
            file.seek(load.p_offset + address - load.p_vaddr)
            return file.read(len(self.patch))

    def address_of(self, pc: int) -> int:
        """The object's instruction that the stub is carrying out at `pc`."""
        return self.moves[max(place for place in self.moves if place <= pc)]


class Table:
    """One object's sites. They lie in the same order in the object and among its gates."""

    def __init__(self, owner: Object) -> None:
        self.object, layout = owner, owner.layout
        gates = map(PlanGate, owner.rows(layout.object_gate_rows, PlanGate.SIZE))
        detours = map(PlanDetour, owner.rows(layout.object_detour_rows, PlanDetour.SIZE))
        moves = map(PlanMove, owner.rows(layout.object_move_rows, PlanMove.SIZE))
        self.gates = {owner.gates + gate.stub for gate in gates}
        self.detours = {owner.base + row.address: owner.gates + row.stub for row in detours}
        self.detour_to = {stub: address for address, stub in self.detours.items()}
        # GDB reads zeros where a core file names a cache entry that is gone.
        self.moves = [(owner.gates + move.stub, owner.base + move.address)
                      for move in moves if move.address not in (0, PLAN_MOVE_NOWHERE)]
        # After the last stub come a jump to each function that has a gate, and the shortcuts.
        last_gate = max(self.gates, default=0)
        first = next((address for stub, address in self.moves if stub in self.gates), None)
        count = next((i for i, (stub, address) in enumerate(self.moves)
                      if stub > last_gate and address == first), len(self.moves))
        self.later, self.moves = self.moves[count:], self.moves[:count]
        heads = [move for move in self.moves if self.starts_stub(*move)]
        self.stubs = [stub for stub, _ in heads]
        self.starts = [start for _, start in heads]
        self.known: dict[int, Site] = {}

    def starts_stub(self, stub: int, address: int) -> bool:
        if stub % GATE_ALIGNMENT or stub in self.gates:
            return stub in self.gates
        # A system call's stub has no row of its own, but something leads to it.
        return stub in self.detour_to or read(address, JUMP_BYTES) == jump(address, stub)

    def site(self, index: int) -> Site:
        if index not in self.known:
            self.known[index] = self.describe(index)
        return self.known[index]

    def describe(self, index: int) -> Site:
        owner, layout = self.object, self.object.layout
        start, stub = self.starts[index], self.stubs[index]
        is_last = index + 1 == len(self.starts)
        stub_end = owner.gates + owner.gates_size if is_last else self.stubs[index + 1]
        limit = min(start + LONGEST_SITE,
                    owner.base + owner.size if is_last else self.starts[index + 1])
        entry = body = stub
        if stub in self.gates:
            entry += layout.gate_save if number(stub, layout.gate_hook) else layout.gate_entry
            body += layout.gate_body
        rows = self.moves[bisect_left(self.moves, (body + 1,)):bisect_left(self.moves, (stub_end,))]

        # Worked out, not read: GDB may have written a stale byte back over a lost breakpoint.
        patch, islands = self.redirection(start, entry), []
        while (end := start + len(patch)) < limit:
            if end in self.detours:
                islands.append(self.detours[end])
                patch += jump(end, self.detours[end])
            elif read(end, 1) == INT3:
                patch += INT3
            else:
                break
        return Site(owner, start, patch, stub, entry, body, dict([(body, start), *rows]), islands)

    @cached_property
    def loops(self) -> list[tuple[Site, Site]]:
        """Each site that has a moved branch to a moved loop's head, and the site with that head."""
        found = []
        places = {place for place, _ in self.moves}
        for index, (stub, end) in enumerate(zip(self.stubs, [*self.stubs[1:], max(places) + 1])):
            code = b"" if stub in self.gates else read(stub, end - stub)
            for at in range(1, len(code) - 3):
                head = stub + at + 4 + struct.unpack_from("<i", code, at)[0]
                if head in places and not stub <= head <= end:
                    found.append((self.site(index), self.site(bisect_right(self.stubs, head) - 1)))
        return found

    @cached_property
    def ways_in(self) -> dict[int, list[int]]:
        """For each function, the places after the last stub that stand for its entry."""
        found: dict[int, list[int]] = {}
        for place, address in self.later:
            found.setdefault(address, []).append(place)
        return found

    def later_address(self, pc: int) -> Optional[int]:
        """The object's instruction that a jump or a shortcut is carrying out at `pc`."""
        index = bisect_left(self.later, (pc + 1,))
        return self.later[index - 1][1] if index and self.object.gates_hold(pc) else None

    def redirection(self, start: int, entry: int) -> bytes:
        detour = self.detour_to.get(entry)
        if detour is None:
            return jump(start, entry)
        if detour == start:
            return bytes([OP_INVALID])
        return struct.pack("<Bb", OP_JUMP_SHORT, detour - start - SHORT_JUMP_BYTES)


class Sites:
    def __init__(self) -> None:
        self.objects: list[Object] = []
        self.tables: dict[int, Table] = {}

    def update(self, process: Process) -> None:
        """Keeps what is known of the objects that remain."""
        old = {(known.record, known.base, known.path): known for known in self.objects}
        self.objects = [old.get((new.record, new.base, new.path), new) for new in process.objects]
        self.tables = {base: table for base, table in self.tables.items()
                       if table.object in self.objects}

    def table(self, owner: Object) -> Table:
        if owner.base not in self.tables:
            self.tables[owner.base] = Table(owner)
        return self.tables[owner.base]

    def before(self, address: int) -> Optional[Site]:
        """The last site that starts at or before an address in an object."""
        for table in (self.table(owner) for owner in self.objects if owner.holds(address)):
            index = bisect_right(table.starts, address) - 1
            if index >= 0:
                return table.site(index)
        return None

    def at(self, address: int) -> Optional[Site]:
        site = self.before(address)
        return site if site and address < site.end else None

    def tied_to(self, site: Site) -> set[Site]:
        """The sites that cannot stay patched without this one."""
        borrowers = filter(None, map(self.with_stub, site.islands))
        return set(borrowers).union(*(loop for loop in self.table(site.object).loops
                                      if site in loop))

    def close_shortcuts(self, site: Site) -> None:
        """From now on, calls within the compartment reach the function by its entry too."""
        for place in self.table(site.object).ways_in.get(site.start, []):
            test = read(place, SWITCH_TEST_BYTES)
            if place % GATE_ALIGNMENT == 0 and test.startswith(SWITCH_TEST):
                distance = struct.unpack_from("<i", test, len(SWITCH_TEST))[0]
                write(place + len(test) + distance, b"\1")

    def in_own_stub(self, site: Site, pc: int) -> int:
        """The place in the site's stub that does what `pc` does, which may lie in a shortcut."""
        address = self.table(site.object).later_address(pc)
        if address is None:
            return pc
        return site.entry if address == site.start else max(
            place for place, moved in site.moves.items() if moved <= address)

    def with_stub(self, address: int) -> Optional[Site]:
        for table in (self.table(owner) for owner in self.objects if owner.gates_hold(address)):
            if later := table.later_address(address):
                return self.at(later) or self.at(later - 1)
            if table.stubs:
                return table.site(bisect_right(table.stubs, address) - 1)
        return None
