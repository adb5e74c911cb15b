#!/bin/bash
# A caged library can throw an exception that it catches, but none that would leave it.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

write_policy() {
    protect "$1" caged
    amend ".acls = [{subject: \"$1\", permissions: \"rx\", compartments: [\"[libc]\", \"libstdc++*\", \"libgcc_s*\"], symbols: [\"trap\"]}] |
        .syscalls = [{subject: \"$1\", allow: [\"@memory\", \"@threads\"]}]"
}

check_exceptions() {
    write_policy one
    expect_output "$(./main)" guarded
    stopped 'an exception or a cancellation to pass through one' junk
    for place in cage callback; do
        stopped 'an exception or a cancellation to pass through one' signal-in $place
    done
}
WAYS='' ways=lazy each_way check_exceptions

# A program in C, which has no unwinder until it loads the plugin.
cd lazy || exit
gcc -o main -x c - <<'END'
#include <dlfcn.h>
#include <stdio.h>
int main(void)
{
    long (*parse)(const char *) = dlsym(dlopen("./libplugin.so", RTLD_LAZY), "one_parse");
    printf("%ld\n", parse("10"));
}
END
write_policy plugin
expect_output "$(./main)" guarded
