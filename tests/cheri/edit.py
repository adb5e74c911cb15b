"""Makes one change to a pure-capability file of the demo.

usage: edit.py CHANGE FILE [ARGUMENT]...
"""
import struct
import sys

PT_DYNAMIC, PT_NOTE, PT_TLS, PT_RELRO, PT_ATTRIBUTES = 2, 4, 7, 0x6474E552, 0x70000003
PT_C18N_NAME, PT_CHERI_PCC = 0x64331380, 0x64348450
DT_RELA, DT_RELASZ, DT_CAPRELOCS, DT_CAPRELOCSSZ = 7, 8, 0x7000C000, 0x7000C001
RISCV_RELATIVE, RISCV_FUNC_RELATIVE = 3, 194
FLAG_FUNCTION, FLAG_INDIRECT = 1 << 63, 1 << 61
MORELLO_RELATIVE, MORELLO_IRELATIVE, MORELLO_FUNC_RELATIVE = 0xE803, 0xE804, 0xE808
P_OFFSET, P_PADDR, P_FILESZ, P_MEMSZ = 8, 24, 32, 40
E_MACHINE, E_FLAGS, EM_RISCV = 18, 48, 243
DT_SYMTAB, STT_TLS = 6, 6
RISCV_DTPMOD, RISCV_TPREL, MORELLO_TLSDESC, MORELLO_TPREL = 7, 11, 0xE805, 0xE806

change, path, *arguments = sys.argv[1:]
with open(path, "rb") as stream:
    data = bytearray(stream.read())


def get(at, form="Q"):
    return struct.unpack_from("<" + form, data, at)[0]


def put(at, value, form="Q"):
    struct.pack_into("<" + form, data, at, value)


def segments(kind):
    headers = (get(32) + 56 * i for i in range(get(56, "H")))
    return [at for at in headers if get(at, "I") == kind]


def tag(wanted):
    """These files load each byte at its offset."""
    at = get(segments(PT_DYNAMIC)[0] + P_OFFSET)
    while get(at) not in (wanted, 0):
        at += 16
    return get(at + 8)


def relocations(kind):
    entries = range(tag(DT_RELA), tag(DT_RELA) + tag(DT_RELASZ), 24)
    return [at for at in entries if get(at + 8, "I") == kind]


def describe_own_variable(base, length):
    """Makes the first capability to the file's own data a writable one to that range."""
    if tag(DT_CAPRELOCS):
        struct.pack_into("<4Q", data, tag(DT_CAPRELOCS) + 8, base, 0, length, 0)
    else:
        struct.pack_into("<2Q", data, get(relocations(MORELLO_RELATIVE)[0]), base, length | 2 << 56)


def retype(old, new):
    assert relocations(old)
    for at in relocations(old):
        put(at + 8, new, "I")


def make_resolvers():
    """Of all pointers to the file's own functions."""
    if not tag(DT_CAPRELOCS):
        retype(MORELLO_FUNC_RELATIVE, MORELLO_IRELATIVE)
    for at in range(tag(DT_CAPRELOCS) + 32, tag(DT_CAPRELOCS) + tag(DT_CAPRELOCSSZ), 40):
        if get(at) == FLAG_FUNCTION:
            put(at, FLAG_FUNCTION | FLAG_INDIRECT)


def thread_relocations():
    """Each with the place of its symbol."""
    for at in range(tag(DT_RELA), tag(DT_RELA) + tag(DT_RELASZ), 24):
        symbol = tag(DT_SYMTAB) + 24 * get(at + 12, "I")
        if get(symbol + 4, "B") % 16 == STT_TLS:
            yield at, symbol


def set_thread_model(model):
    riscv, morello = {"INITIAL_EXEC": (RISCV_TPREL, MORELLO_TPREL),
                      "GENERAL_DYNAMIC": (RISCV_DTPMOD, MORELLO_TLSDESC)}[model]
    for at, _ in thread_relocations():
        put(at + 8, riscv if get(E_MACHINE, "H") == EM_RISCV else morello, "I")


def drop_thread_symbols():
    """As a linker writes the relocations for variables that are not exported."""
    for at, symbol in list(thread_relocations()):
        slot, kind, offset, size = get(at), get(at + 8, "I"), get(symbol + 8), get(symbol + 16)
        put(at + 12, 0, "I")
        put(slot + 8 if kind == RISCV_DTPMOD else at + 16, offset)
        if kind in (MORELLO_TPREL, MORELLO_TLSDESC):
            put(slot + (8 if kind == MORELLO_TPREL else 24), size)


def append_segment(kind, contents):
    """In the place of the first RELRO segment."""
    data.extend(bytes(-len(data) % 8))
    header = segments(PT_RELRO)[0]
    put(header, kind, "I")
    put(header + P_OFFSET, len(data))
    put(header + P_FILESZ, len(contents))
    data.extend(contents)


def note(owner, kind, value):
    name = owner.encode() + bytes(4 - len(owner) % 4)
    header = struct.pack("<3I", len(owner) + 1, 4, int(kind, 0))
    return header + name + struct.pack("<I", int(value, 0))


def scatter_default_compartment():
    """Leaves it a segment on each side of the other compartment."""
    drop_code_bounds()
    put(segments(PT_C18N_NAME)[0] + P_MEMSZ, 0x2000)


def drop_code_bounds():
    for at in segments(PT_CHERI_PCC):
        put(at, 0, "I")


CHANGES = {
    "thread-model": set_thread_model,
    "own-thread-variables": drop_thread_symbols,
    "huge-thread-storage": lambda: put(segments(PT_TLS)[0] + P_MEMSZ, 1 << 40),
    "nameless-part": lambda: put(segments(PT_C18N_NAME)[0] + P_PADDR, 1000),
    "wide-code": lambda: put(segments(PT_CHERI_PCC)[0] + P_MEMSZ, 0x4000),
    "scattered": scatter_default_compartment,
    "slot-in-code": lambda: put(tag(DT_RELA), 0x100),
    "unaligned-slot": lambda: put(tag(DT_RELA), get(tag(DT_RELA)) + 8),
    "unknown-type": lambda: put(tag(DT_RELA) + 8, 12345, "I"),
    "variable-outside": lambda: describe_own_variable(0x2000, 0x100000),
    "variable-in-code": lambda: describe_own_variable(0x100, 16),
    "no-code-bounds": drop_code_bounds,
    "unmarked-functions": lambda: retype(MORELLO_FUNC_RELATIVE, MORELLO_RELATIVE),
    "resolvers": make_resolvers,
    "function-addresses": lambda: retype(RISCV_RELATIVE, RISCV_FUNC_RELATIVE),
    "note": lambda *fields: append_segment(PT_NOTE, note("Other", "1", "1") + note(*fields)),
    "short-note": lambda: append_segment(PT_NOTE, note("CHERI", "0", "0")[:-2]),
    "attributes": lambda text: append_segment(PT_ATTRIBUTES, text.encode()),
    "segment-type": lambda kind: put(segments(PT_RELRO)[0], int(kind, 0), "I"),
    "first-type": lambda kind: put(tag(DT_RELA) + 8, int(kind, 0), "I"),
    "flags": lambda flags: put(E_FLAGS, int(flags, 0), "I"),
}
CHANGES[change](*arguments)
with open(path, "wb") as stream:
    stream.write(data)
