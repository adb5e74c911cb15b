#!/bin/bash
# Each folder uses only the layers below it, and the manual has the size of the trusted base.
source "$(dirname "$0")/../lib.sh"

counted=$(cd "$ROOT" && scripts/layers "$BUILD" | grep -Eo '[0-9]+')
stated=$(grep -Eo 'about [0-9,]+ lines' "$ROOT/docs/architecture.md" | tr -dc 0-9)
((counted * 100 <= stated * 103 && stated * 100 <= counted * 103)) ||
    fail "docs/architecture.md says that the trusted base has about $stated lines, but it has $counted"

# The check finds a breach of either kind.
cp -r "$ROOT"/{base,formats,launch,libc-hooks,policy,purecap,rtld,tools,trampolines} .
mkdir -p build/obj
cp -r "$BUILD/obj/freestanding" build/obj
"$ROOT/scripts/layers"

echo '#include "rtld/heap/heap.h"' >rtld/keys/breach.h
expect_failure 'rtld/keys/breach.h includes rtld/heap/heap.h' "$ROOT/scripts/layers"
rm rtld/keys/breach.h

echo '#include "tools/cloison-ld/link.h"' >tools/cheritree/breach.h
expect_failure 'tools/cheritree/breach.h includes tools/cloison-ld/link.h' "$ROOT/scripts/layers"
rm tools/cheritree/breach.h

echo 'void keys_start(void); void breach(void) { keys_start(); }' >rtld/core/breach.c
cc -MMD -c -o build/obj/freestanding/rtld/core/breach.o rtld/core/breach.c
expect_failure 'rtld/core/breach.c uses keys_start of rtld/keys/' "$ROOT/scripts/layers"
