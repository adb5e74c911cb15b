"""Reading the runtime's debug structure (formats/debug.h)."""
import gdb
from cloison_formats import DEBUG_MAGIC, DEBUG_VERSION, Debug

from .target import WORD_BYTES, read

HEAD_BYTES = 3 * WORD_BYTES  # The magic number, the version and the size.


def read_layout(address: int) -> Debug:
    head = Debug(read(address, HEAD_BYTES))
    if head.magic == DEBUG_MAGIC and head.version != DEBUG_VERSION:
        raise gdb.GdbError(f"cloison: the runtime's debug structure has version {head.version}, "
                           f"and this extension reads version {DEBUG_VERSION}")
    if head.magic != DEBUG_MAGIC or head.size < Debug.NEEDED_SIZE:
        raise gdb.GdbError(f"cloison: the debug structure at {address:#x} is damaged, "
                           "or the runtime's file is not the one that the process loaded")
    return Debug(read(address, min(head.size, Debug.SIZE)))
