"""Connects the extension to GDB. It does nothing in a process that has no runtime."""
import os
from typing import Any, Callable, Iterator, Optional

import gdb
import gdb.unwinder

from . import target
from .cheritree import Cheritree
from .commands import InfoCompartments, InfoTrustedStack
from .frames import Labeller
from .process import Process
from .session import HOOKED_COMMANDS, Session
from .signals import OWN_SIGNALS, handling
from .target import gdb13

RUNTIME_NAME = "libcloison-rtld.so"
FRONT_NAME = "cloison"

sessions: dict[gdb.Progspace, Session] = {}
# Where `cloison run` has begun, and GDB has not yet met the runtime.
starting: set[gdb.Progspace] = set()


def current() -> Optional[Session]:
    return sessions.get(gdb13.current_progspace())


def is_runtime(objfile: gdb.Objfile) -> bool:
    return os.path.basename(objfile.filename or "") == RUNTIME_NAME


def start_session() -> Session:
    runtime = next(filter(is_runtime, gdb.objfiles()), None)
    if not gdb.selected_inferior().pid:
        raise gdb.GdbError("cloison: there is no process or core file")
    if not runtime:
        raise gdb.GdbError("cloison: this process does not run under Cloison, "
                           f"or GDB cannot find its {RUNTIME_NAME}")
    session = Session(runtime, target.evaluate("(long) &cloison_debug"))
    sessions[gdb13.current_progspace()] = session
    return session


def notice_runtime() -> None:
    if not current() and gdb.selected_inferior().pid and any(map(is_runtime, gdb.objfiles())):
        try:
            start_session()
        except gdb.GdbError as error:
            gdb.write(f"{error}\n", gdb.STDERR)
        except gdb.error as error:
            gdb.write(f"cloison: cannot read the runtime's state: {error}\n", gdb.STDERR)


def end_session(progspace: gdb.Progspace) -> None:
    if progspace in sessions:
        sessions.pop(progspace).close()


def on_exit(event: Any) -> None:
    end_session(event.inferior.progspace)
    if not sessions:
        handling.restore()


def expects_runtime() -> bool:
    """The runtime takes signals from the loader's first steps on, before GDB hears of it."""
    progspace = gdb13.current_progspace()
    if os.path.basename(progspace.filename or "") == FRONT_NAME:
        starting.add(progspace)
    return progspace in starting or f"/{FRONT_NAME} run" in str(gdb.parameter("exec-wrapper"))


def silence_own_signals(_: object) -> None:
    session = current()
    if session and session.signals:
        session.signals.silence()
    elif expects_runtime():
        handling.silence(OWN_SIGNALS)


def guard_calls(_: object = None) -> None:
    session = current()
    target.call_guard.turn(bool(session and session.is_inside_runtime()))


def fresh_process() -> Process:
    return Process((current() or start_session()).address)


def on_new_objfile(event: Any) -> None:
    if is_runtime(event.new_objfile):
        notice_runtime()
    if session := current():
        session.on_new_objfile()


def on_free_objfile(event: Any) -> None:
    session = sessions.get(event.objfile.progspace)
    if session and event.objfile == session.runtime:
        end_session(event.objfile.progspace)
    elif session:
        session.lifts.drop_orphans()


def on_gdb_exiting(_: object) -> None:
    """GDB is about to let go of the processes that it attached to."""
    for inferior in gdb.inferiors():
        if inferior.progspace in sessions and inferior.was_attached and inferior.threads():
            if inferior != gdb.selected_inferior():
                inferior.threads()[0].switch()
            sessions[inferior.progspace].before_command("detach")


def in_session(action: Callable[[Session, Any], None]) -> Callable[[Any], None]:
    def handler(event: Any) -> None:
        if session := current():
            action(session, event)
    return handler


class Hook(gdb.Command):
    """Tell Cloison's extension that a command is starting. GDB's command hooks call this."""

    def invoke(self, argument: str, from_tty: bool) -> None:
        session = current()
        if argument == "handle":
            handling.before_command()
        elif session and target.is_live():
            if argument == "stop":
                session.stepper.on_stop()
            else:
                session.before_command(argument)


class HasPassed(gdb.Function):
    """Whether the call in hand has passed its gate. Cloison's extension uses it in conditions."""

    def invoke(self, *arguments: gdb.Value) -> bool:
        session = current()
        return not session or session.breakpoints.has_passed()


class Unwinder:
    name, enabled = "cloison", True

    def __call__(self, pending: gdb.PendingFrame) -> Any:
        session = current()
        try:
            return session.unwind(pending) if session else None
        except gdb.error:
            return None  # A core file may lack the memory. GDB's own unwinders try next.


class Filter:
    name, priority = "cloison", 100
    is_wanted = True

    @property
    def enabled(self) -> bool:
        return self.is_wanted and current() is not None

    @enabled.setter
    def enabled(self, value: bool) -> None:
        self.is_wanted = value

    def filter(self, frames: Iterator[Any]) -> Iterator[Any]:
        session = current()
        return Labeller(session.process, session.sites).decorate(frames) if session else frames


def add_hook(command: str) -> None:
    """The user's own hook, if there is one, goes on after ours."""
    # Asking for one that does not exist is an error, which would end GDB's wait for the program.
    listing = target.output_of("show user").partition(f'User command "hook-{command}":\n')[2]
    own = listing.partition("\n\n")[0].splitlines()
    with gdb13.with_parameter("confirm", False):
        gdb.execute("\n".join([f"define hook-{command}", f"maintenance cloison-hook {command}",
                               *own, "end"]))


def register() -> None:
    InfoCompartments("compartments", fresh_process)
    InfoTrustedStack("trusted-stack", fresh_process)
    Cheritree(fresh_process)
    Hook("maintenance cloison-hook", gdb.COMMAND_MAINTENANCE)
    HasPassed("_cloison_has_passed")
    gdb13.unwinder.register_unwinder(None, Unwinder())
    gdb13.frame_filters[Filter.name] = Filter()
    for command in HOOKED_COMMANDS | {"handle"}:
        add_hook(command)

    events = gdb13.events
    events.new_objfile.connect(on_new_objfile)
    events.free_objfile.connect(on_free_objfile)
    events.exited.connect(on_exit)
    events.gdb_exiting.connect(on_gdb_exiting)
    events.cont.connect(in_session(lambda session, _: session.on_resume()))
    events.cont.connect(silence_own_signals)
    events.inferior_call.connect(silence_own_signals)
    events.inferior_call.connect(lambda _: target.code_from_files.turn(False))
    events.before_prompt.connect(lambda: target.code_from_files.turn(False))
    events.stop.connect(in_session(Session.on_stop))
    events.stop.connect(guard_calls)
    events.before_prompt.connect(guard_calls)
    events.cont.connect(lambda _: target.call_guard.turn(False))
    events.breakpoint_created.connect(in_session(Session.on_breakpoint_changed))
    events.breakpoint_modified.connect(in_session(Session.on_breakpoint_changed))


register()
