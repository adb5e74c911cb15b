#!/bin/bash
# The user's GLIBC_TUNABLES count as they do natively, however they are spelled. One that would have
# the loader leave the runtime out is refused.
source "$(dirname "$0")/../lib.sh"

gcc -shared -fPIC -ftls-model=initial-exec -xc - -o plugin.so <<'END'
__thread char large[40000];
char *address(void) { return large; }
END
gcc -xc - -o main <<'END'
#include <dlfcn.h>
int main(void) { return dlopen("./plugin.so", RTLD_NOW) ? 0 : 3; }
END

room=glibc.rtld.optional_static_tls
ends_with=3 same_as_native ./main
for value in 65536 0x10000 0Xffff 0200000 ' +65536' "1:$room=65536" "65536:other.$room=1"; do
    GLIBC_TUNABLES=glibc.malloc.arena_max=1:$room=$value same_as_native ./main
done
# In octal this is too little.
GLIBC_TUNABLES=$room=050000 ends_with=3 same_as_native ./main
GLIBC_TUNABLES=$room=65536:$room=1 ends_with=3 same_as_native ./main
# The runtime takes one of the loader's sixteen namespaces.
GLIBC_TUNABLES=glibc.rtld.nns=16:$room=65536 same_as_native ./main

secure=GLIBC_TUNABLES=glibc.rtld.enable_secure
expect_output '' cloison run env $secure=0 true
expect_refusal 126 enable_secure env $secure=1 cloison run true
expect_refusal 126 enable_secure cloison run env $secure=0x1:glibc.malloc.arena_max=1 true
