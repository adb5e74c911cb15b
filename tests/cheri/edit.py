"""Makes one change to a pure-capability file of the demo.

usage: edit.py CHANGE FILE
"""
import struct
import sys

PT_DYNAMIC, PT_TLS, PT_RELRO = 2, 7, 0x6474E552
PT_C18N_NAME, PT_CHERI_PCC = 0x64331380, 0x64348450
DT_RELA, DT_RELASZ, DT_CAPRELOCS = 7, 8, 0x7000C000
MORELLO_RELATIVE, MORELLO_IRELATIVE, MORELLO_FUNC_RELATIVE = 0xE803, 0xE804, 0xE808
P_OFFSET, P_PADDR, P_MEMSZ = 8, 24, 40

change, path = sys.argv[1:]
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


def scatter_default_compartment():
    """Leaves it a segment on each side of the other compartment."""
    drop_code_bounds()
    put(segments(PT_C18N_NAME)[0] + P_MEMSZ, 0x2000)


def drop_code_bounds():
    for at in segments(PT_CHERI_PCC):
        put(at, 0, "I")


CHANGES = {
    "thread-local": lambda: put(segments(PT_RELRO)[0], PT_TLS, "I"),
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
    "resolvers": lambda: retype(MORELLO_FUNC_RELATIVE, MORELLO_IRELATIVE),
}
CHANGES[change]()
with open(path, "wb") as stream:
    stream.write(data)
