"""Compartments, objects and Trusted Stacks, as the debug structure describes them."""
from functools import cached_property
from typing import Iterator, NamedTuple, Optional

import gdb
from cloison_formats import Debug, Field, PlanTable

from .layout import read_layout
from .target import WORD_BYTES, number, printable, read, records, register, text


class Compartment(NamedTuple):
    id: int
    name: str
    word: int
    is_restricted: bool

    def __str__(self) -> str:
        return f'"{printable(self.name)}" (ID: {self.id})'


class Crossing(NamedTuple):
    address: int
    caller: Compartment
    callee: Compartment
    return_address: int
    caller_sp: int
    callee_sp: int
    is_signal: bool


class Stack(NamedTuple):
    low: int
    high: int


def bits(word: int, field: Field) -> int:
    return word >> 8 * field.offset & (1 << 8 * field.size) - 1


def linked(first: int, link: Field) -> Iterator[int]:
    seen = set()
    while first:
        if first in seen:
            raise gdb.GdbError(f"cloison: the runtime's list loops at {first:#x}")
        seen.add(first)
        yield first
        first = number(first, link)


class Object:
    def __init__(self, layout: Debug, record: int) -> None:
        self.layout, self.record = layout, record
        self.base = number(record, layout.object_base)
        self.size = number(record, layout.object_size)
        self.gates = number(record, layout.object_gates)
        self.gates_size = number(record, layout.object_gates_size)
        self.path = text(number(record, layout.object_path))

    def holds(self, address: int) -> bool:
        return 0 <= address - self.base < self.size

    def gates_hold(self, address: int) -> bool:
        return 0 <= address - self.gates < self.gates_size

    def table(self, field: Field) -> PlanTable:
        return PlanTable(read(self.record + field.offset, field.size))

    def rows(self, field: Field, row_size: int) -> list[bytes]:
        table = self.table(field)
        return records(number(self.record, self.layout.object_tables) + table.offset, table.count,
                       row_size)

    def compartment_ids(self) -> set[int]:
        layout = self.layout
        links = number(self.record, layout.object_links)
        count = self.table(layout.object_part_rows).count
        words = (number(links + part * layout.part_bytes, layout.links_first_part)
                 for part in range(count))
        return {bits(word, layout.word_id) for word in words}


class Process:
    """Keeps what it has read, so make a new Process once objects have come or gone."""

    def __init__(self, address: int) -> None:
        self.layout = read_layout(address)

    def runtime_holds(self, address: int) -> bool:
        return self.layout.code_start <= address < self.layout.code_end

    @cached_property
    def objects(self) -> list[Object]:
        layout = self.layout
        return [Object(layout, record) for record in linked(layout.first_object, layout.object_next)
                if number(record, layout.object_size)]

    @cached_property
    def compartments(self) -> list[Compartment]:
        layout = self.layout
        count = (number(layout.compartment_rows) if layout.compartment_rows
                 else layout.compartment_count)
        records = (layout.compartments + index * layout.compartment_bytes for index in range(count))
        return [Compartment(index, text(number(record, layout.compartment_name)),
                            number(record, layout.compartment_word),
                            bool(number(record, layout.compartment_is_restricted)))
                for index, record in enumerate(records)]

    def compartment_of(self, word: int) -> Compartment:
        index = bits(word, self.layout.word_id)
        if index >= len(self.compartments):
            raise gdb.GdbError(f"cloison: the Trusted Stack is damaged: no ID {index} exists")
        return self.compartments[index]

    def context(self) -> int:
        """The address of the selected thread's context."""
        return register("gs_base")

    def running(self, context: int) -> Compartment:
        return self.compartment_of(number(context, self.layout.context_current))

    def has_frames(self, context: int) -> bool:
        return number(context, self.layout.context_end) != 0

    def contexts(self) -> Iterator[int]:
        """Each thread's own, then those that serve coroutines and alternate signal stacks."""
        layout = self.layout
        for thread in linked(number(layout.threads), layout.thread_next):
            yield number(thread, layout.thread_home)
        for index in range(1, number(layout.floating_count, Field(0, 4)) + 1):
            chunk = index.bit_length() - 1
            start = number(layout.floating_chunks + chunk * WORD_BYTES)
            if start:
                yield start + (index - (1 << chunk)) * layout.floating_bytes

    def context_with_frame(self, frame: int) -> Optional[int]:
        def has_it(context: int) -> bool:
            return (number(context, self.layout.context_bottom) < frame
                    <= number(context, self.layout.context_top))

        if has_it(self.context()):
            return self.context()
        return next((context for context in self.contexts() if has_it(context)), None)

    def crossings(self, context: int) -> Iterator[Crossing]:
        """Newest first. A frame names only its caller; its callee is the newer frame's caller."""
        layout = self.layout
        if not self.has_frames(context):
            return
        frame, bottom = number(context, layout.context_top), number(context, layout.context_bottom)
        if not bottom <= frame < number(context, layout.context_end):
            raise gdb.GdbError(f"cloison: the Trusted Stack is damaged: its top is {frame:#x}")
        callee = self.running(context)
        while frame > bottom:
            caller = self.compartment_of(number(frame, layout.frame_caller))
            is_signal = bool(number(frame, layout.frame_caller_top) & layout.frame_has_flags
                             and number(frame, layout.frame_flags) & layout.frame_is_signal)
            yield Crossing(frame, caller, callee, number(frame, layout.frame_return_address),
                           number(frame, layout.frame_caller_sp),
                           number(frame, layout.frame_callee_sp), is_signal)
            callee = caller
            frame -= layout.frame_bytes * (2 if is_signal else 1)

    def stack(self, context: int, compartment: Compartment) -> Optional[Stack]:
        layout = self.layout
        if not self.has_frames(context):
            return None
        entry = (context + layout.context_stacks
                 + bits(compartment.word, layout.word_stack_offset) * WORD_BYTES)
        stack = Stack(number(entry, layout.stack_low), number(entry, layout.stack_high))
        return stack if stack.high else None
