#!/bin/bash
# A program with FreeBSD's symbol versions gets a C library with FreeBSD's layouts and numbers.
source "$(dirname "$0")/cc.sh"

# On QEMU a program has no files.
unset CHERI_QEMU

target=morello
libraries=$BUILD/lib/cloison/morello/cheribsd
echo 'FBSD_1.0 { global: *; };' >versions
echo 'void imported_with_version(void) {}' >versioned.c
compile -shared -nostdlib -o libversioned.so versioned.c -Wl,-soname,libversioned.so,--version-script=versions
compile -fno-builtin -nodefaultlibs -o main "$SOURCE" libversioned.so "$libraries"/lib{m.so.5,thr.so.3,c.so.7} \
    -Wl,--unresolved-symbols=ignore-all,-z,undefs

stops 0 '^long: Filename too long$' ./main
prints 'UP 7'
stops 127 'undefined symbol: stat$' ./main stat

# The thread's locale is found by the thread pointer, and is null.
cat >locale.S <<'END'
#include "purecap/toolchain/purecap.inc"
    .section .data.rel.ro, "aw"
    .balign 16
.Lslot:
    pointer _ThreadRuneLocale
function main
    enter
    invoke imported_with_version
    adr x0, .Lslot
    load_word T0, A0, 0
    cmrs A0, CTPIDR_EL0
    advance_by A0, A0, T0
    load A0, A0, 0
    leave
    return
end main
END
link_purecap locale locale.S libversioned.so "$libraries/libc.so.7"
python3 "$ROOT/tests/cheri/edit.py" thread-model locale INITIAL_EXEC
passes ./locale
