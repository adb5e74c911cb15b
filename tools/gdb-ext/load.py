"""Loads Cloison's extension into GDB. GDB's auto-load folder holds a symbolic link to this."""
import importlib
import os
import sys


def load_cloison_extension(script: str) -> None:
    sys.path.insert(0, os.path.dirname(os.path.realpath(script)))
    wrote_none, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        importlib.import_module("cloison_gdb.extension").notice_runtime()
    finally:
        sys.dont_write_bytecode = wrote_none
        sys.path.pop(0)


load_cloison_extension(__file__)
