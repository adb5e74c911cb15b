"""The runtime's debug structure (formats/debug.h)."""
import struct
from dataclasses import dataclass, fields
from typing import Any

import gdb

from .target import WORD_BYTES, Field, read

MAGIC = 0x47424E4F53494F4C
VERSION = 1


@dataclass(frozen=True)
class Layout:
    magic: int
    version: int
    size: int
    on_change: int
    first_object: int
    compartments: int
    compartment_count: int
    threads: int
    code_start: int
    code_end: int
    landing: int
    floating_chunks: int
    floating_count: int
    floating_bytes: int
    word_stack_offset: Field
    word_id: Field
    word_tag: Field
    compartment_bytes: int
    compartment_word: Field
    compartment_name: Field
    compartment_is_restricted: Field
    object_next: Field
    object_base: Field
    object_size: Field
    object_path: Field
    object_links: Field
    object_gates: Field
    object_gates_size: Field
    object_tables: Field
    object_gate_rows: Field
    object_move_rows: Field
    object_detour_rows: Field
    object_part_rows: Field
    object_range_rows: Field
    part_bytes: int
    links_first_part: Field
    gate_save: int
    gate_entry: int
    gate_body: int
    gate_hook: Field
    thread_next: Field
    thread_home: Field
    thread_pointer: Field
    context_current: Field
    context_top: Field
    context_bottom: Field
    context_end: Field
    context_stacks: int
    stack_bytes: int
    stack_top: Field
    stack_low: Field
    stack_high: Field
    frame_bytes: int
    frame_return_address: Field
    frame_caller_sp: Field
    frame_callee_sp: Field
    frame_caller: Field
    frame_saved_registers: Field
    frame_caller_top: Field
    frame_flags: Field
    frame_has_flags: int
    frame_is_signal: int


def read_layout(address: int) -> Layout:
    magic, version, size = struct.unpack("<3Q", read(address, 3 * WORD_BYTES))
    if magic == MAGIC and version != VERSION:
        raise gdb.GdbError(f"cloison: the runtime's debug structure has version {version}, "
                           f"and this extension reads version {VERSION}")
    known_size = len(fields(Layout)) * WORD_BYTES
    if magic != MAGIC or size < known_size:
        raise gdb.GdbError(f"cloison: the debug structure at {address:#x} is damaged, "
                           "or the runtime's file is not the one that the process loaded")
    words = struct.iter_unpack("<II", read(address, known_size))
    values: list[Any] = [Field(low, high) if member.type is Field else high << 32 | low
                         for member, (low, high) in zip(fields(Layout), words)]
    return Layout(*values)
