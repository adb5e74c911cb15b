"""`info compartments` and `info trusted-stack`."""
import os
from typing import Callable

import gdb

from .process import Process
from .target import output_of, printable


def write_table(rows: list[list[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows)]
    for row in rows:
        gdb.write("  ".join(map(str.ljust, row, widths)).rstrip() + "\n")


class Info(gdb.Command):
    def __init__(self, name: str, find_process: Callable[[], Process]) -> None:
        super().__init__(f"info {name}", gdb.COMMAND_STATUS, gdb.COMPLETE_NONE)
        self.name, self.find_process = name, find_process

    def invoke(self, argument: str, from_tty: bool) -> None:
        if argument:
            raise gdb.GdbError(f"cloison: `info {self.name}` takes no argument")
        try:
            self.show(self.find_process())
        except gdb.error as error:
            raise gdb.GdbError(f"cloison: cannot read the runtime's state: {error}") from error

    def show(self, process: Process) -> None:
        raise NotImplementedError


class InfoCompartments(Info):
    """List the compartments, with their objects and their stacks in the selected thread.
A star marks the one that is running. "ACL" says whether a policy restricts its imports."""

    def show(self, process: Process) -> None:
        context = process.context()
        running = process.running(context)
        objects: dict[int, list[str]] = {}
        for each in process.objects:
            for index in each.compartment_ids():
                objects.setdefault(index, []).append(printable(os.path.basename(each.path)))
        rows = [["  ID", "Name", "ACL", "Stack", "Objects"]]
        for compartment in process.compartments:
            stack = process.stack(context, compartment)
            rows.append([f"{'*' if compartment == running else ' '} {compartment.id}",
                         printable(compartment.name), "yes" if compartment.is_restricted else "no",
                         f"{stack.low:#x}-{stack.high:#x}" if stack else "none",
                         ", ".join(objects.get(compartment.id, ["(unloaded)"]))])
        write_table(rows)


class InfoTrustedStack(Info):
    """List the selected thread's open crossings, from the newest."""

    def show(self, process: Process) -> None:
        context = process.context()
        rows = [["#", "From", "To", "Caller's SP", "Callee's SP", "Returns to"]]
        for level, crossing in enumerate(process.crossings(context)):
            place = ("<interrupted by a signal>" if crossing.is_signal
                     else output_of(f"output/a {crossing.return_address:#x}"))
            rows.append([str(level), str(crossing.caller), str(crossing.callee),
                         f"{crossing.caller_sp:#x}", f"{crossing.callee_sp:#x}", place])
        gdb.write(f"Running in {process.running(context)}.\n")
        if len(rows) > 1:
            write_table(rows)
        else:
            gdb.write("No crossing is open on this stack.\n")
