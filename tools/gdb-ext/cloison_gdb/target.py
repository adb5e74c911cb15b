"""Memory, registers and threads of the program that GDB holds."""
import re
from contextlib import contextmanager
from typing import Any, Iterator, Optional

import gdb
from cloison_formats import Field

# For what the type stubs, which describe GDB 12, lack or have wrong.
gdb13: Any = gdb

WORD_BYTES = 8
WORD_MASK = (1 << 64) - 1
PAGE_BYTES = 4096


class CodeFromFiles:
    """While it is on, GDB reads code from files, where no entry is redirected."""

    def __init__(self) -> None:
        self.is_on = False

    def turn(self, on: bool) -> None:
        # GDB must see the real bytes whenever it inserts a breakpoint, to put them back later.
        on = on and all_are_stopped() and not gdb.parameter("breakpoint always-inserted")
        if on != self.is_on:
            self.is_on = on
            gdb.execute(f"set trust-readonly-sections {'on' if on else 'off'}")


code_from_files = CodeFromFiles()


class CallGuard:
    """While it is on, GDB refuses to call functions in the program."""

    def __init__(self) -> None:
        self.is_on = False

    def turn(self, on: bool) -> None:
        if on != self.is_on and (self.is_on or gdb.parameter("may-call-functions")):
            self.is_on = on
            gdb.execute(f"set may-call-functions {'off' if on else 'on'}")


call_guard = CallGuard()


def read(address: int, size: int) -> bytes:
    code_from_files.turn(False)
    return bytes(gdb.selected_inferior().read_memory(address, size)) if size else b""


def records(address: int, count: int, size: int) -> list[bytes]:
    data = read(address, count * size)
    return [data[start:start + size] for start in range(0, len(data), size)]


def write(address: int, data: bytes) -> None:
    """GDB keeps its breakpoints in place, and takes `data` as what lies beneath them."""
    gdb.selected_inferior().write_memory(address, data, len(data))


def number(address: int, field: Field = Field(0, WORD_BYTES)) -> int:
    return int.from_bytes(read(address + field.offset, field.size), "little")


def text(address: int) -> str:
    data = b""
    while b"\0" not in data:
        at = address + len(data)
        data += read(at, min(64, PAGE_BYTES - at % PAGE_BYTES))
    return data.partition(b"\0")[0].decode(errors="backslashreplace")


def printable(name: str) -> str:
    return re.sub(r'[\0-\x1f\x7f-\x9f"]', lambda found: f"\\x{ord(found[0]):02x}", name)


def output_of(command: str) -> str:
    return gdb.execute(command, to_string=True) or ""


def evaluate(expression: str) -> int:
    with gdb13.with_parameter("language", "c"):
        return int(gdb.parse_and_eval(expression)) & WORD_MASK


def register(name: str, frame: Optional[gdb.Frame] = None) -> int:
    return int((frame or gdb.newest_frame()).read_register(name)) & WORD_MASK


def set_pc(address: int) -> None:
    gdb.newest_frame().select()
    evaluate(f"(long) ($pc = {address:#x})")


def is_live() -> bool:
    inferior: Any = gdb.selected_inferior()
    return bool(inferior.pid and inferior.connection and inferior.connection.type != "core")


def all_are_stopped() -> bool:
    return not any(thread.is_running() for thread in gdb.selected_inferior().threads())


@contextmanager
def selection_kept() -> Iterator[None]:
    thread, level = gdb.selected_thread(), gdb13.selected_frame().level()
    try:
        yield
    finally:
        thread.switch()
        output_of(f"select-frame level {level}")
