#!/bin/bash
# Newer lld keeps its --default-script, and neither CREL nor its optimizations hide a breach.
source "$(dirname "$0")/linker.sh"

# Long gaps, negative addends and several types, so that each field of CREL changes both ways.
SOURCE='int puts(const char *); extern int table[]; int two(int);
    static int hidden[100]; const char *const words[] = {"a", "b", [300] = "c"};
    int one(int x) { __asm__(".fill 5000, 1, 0x90"); return two(x) + table[-1] + hidden[x]++ + puts(words[x]); }'
compile two.c <<<'int table[4]; int two(int x) { return x; }'
compile main.c <<<'extern char marker[] __attribute__((weak)); int one(int);
    int main(int count, char **words) { return count > 9 ? one(1) : !marker; }'
compile one.c <<<"$SOURCE"
DENYING='{"subject": "one", "permissions": "x", "symbols": ["free"]}'

echo '== relocations of a kind that is not known are refused' >&2
by_file strange two
python3 - <<'END'
import struct
data = bytearray(open("one.o", "rb").read())
first, = struct.unpack_from("<Q", data, 0x28)
header = next(at for at in range(first, len(data), 64) if data[at + 4:at + 8] == b"\4\0\0\0")
struct.pack_into("<I", data, header + 4, 0x80000099)
open("strange.o", "wb").write(data)
END
refused 'neither RELA nor CREL' -shared strange.o two.o

echo '== a copied variable stays an import, however the relocation is stored' >&2
compile copy.c -fno-PIC <<<'extern char **environ; int main(void) { return !environ; }'
by_file copy -- '{"subject": "copy", "permissions": "rw", "compartments": [""]}'
for packing in -z,rel --pack-dyn-relocs=android; do
    refused 'policy forbids accessing .*environ' -no-pie copy.o -Wl,$packing
done

need package lld-19
need package clang-19
mkdir compact plain
cc=clang-19 compile compact/one.c -Wa,--crel,--allow-experimental-crel <<<"$SOURCE"
cc=clang-19 compile plain/one.c <<<"$SOURCE"
compile leap.c -O2 <<<'int two(int); int leap(int x) { return two(x); }'
compile caller.c <<<'int leap(int); int main(void) { return leap(1) - 1; }'
echo 'marker = ADDR(.text);' >own.lds

for CLOISON_LLD in $(compgen -c ld.lld- | grep -E -- '-(19|[2-9][0-9])$' | sort -u); do
    echo "== $CLOISON_LLD" >&2
    export CLOISON_LLD
    by_file one two
    for option in --default-script=own.lds -dT,own.lds; do
        link -Wl,$option main.o one.o two.o
        owns one one
        cloison run ./out
    done

    link main.o plain/one.o two.o
    mv table expected
    link main.o compact/one.o two.o
    diff expected table >&2
    by_file one two -- "$DENYING"
    refused 'policy forbids' main.o compact/one.o two.o
    errors 3 'executing puts' 'executing two' 'accessing table'

    # A call that skipped leap would go from caller straight to two.
    by_file caller leap two -- '{"subject": "caller", "permissions": "x", "symbols": ["leap"]}'
    link -Wl,-O2 caller.o leap.o two.o
    cloison run ./out
    refused 'cannot be used with' -Wl,--branch-to-branch caller.o leap.o two.o
done

if command -v ld.lld-14 >/dev/null; then
    by_file one two -- "$DENYING"
    CLOISON_LLD=ld.lld-14 refused 'CREL relocations, which need lld 19' main.o compact/one.o two.o
fi
