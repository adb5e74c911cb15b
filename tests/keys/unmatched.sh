#!/bin/bash
# A protection that nearly matches a loaded object is refused, and one that never matches is reported.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

cat >main.c <<'END'
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
static void close_errors(void) { fclose(stderr); }
int main(int count, char **words)
{
    atexit(close_errors);
    if (count > 1 && !dlopen(words[1], RTLD_NOW))
        return 1;
    puts("ran");
}
END
gcc -shared -o libdecoder-1.2.so.3 -x c /dev/null
gcc -shared -o codec.so -x c /dev/null
gcc -o main main.c -Wl,--no-as-needed,-rpath,"$PWD" -L. -l:libdecoder-1.2.so.3

# declare_as JSON: the declaration of the compartment "it".
declare_as() {
    echo "{\"compartments\": {\"it\": $1}}" >policy.json
}

for glob in libdecoder-1.1.so.3 'libdecoder-1.2.so.2*' 'libDecoder*' 'libdecodre-*' 'libdcoder-*' 'libdecoder' \
    'decoder-1.2.so*' '/elsewhere/libdecoder-1.2.so.3'; do
    declare_as "{\"libraries\": [\"$glob\"], \"confined\": true}"
    expect_refusal 125 'policy.json:1:40: .* matches nothing, and libdecoder-1.2.so.3 is not protected' guarded
done
expect_status 1 'libdecoder-1.2.so.3 is not protected' cloison check --policy policy.json ./main
declare_as '{"libraries": ["codec.so", "libdecoder-1.1.so.3"], "private": true}'
expect_refusal 125 'libdecoder-1.2.so.3 is not protected' guarded
echo '{"compartments": {"libdecoder-1.1.so.3": {"confined": true}}}' >policy.json
expect_refusal 125 'libdecoder-1.2.so.3 is not protected' guarded
declare_as '{"libraries": ["codek.so"], "confined": true}'
expect_refusal 125 'codec.so is not protected' guarded ./codec.so

declare_as '{"libraries": ["libdecoder-1.1.so.3"], "confined": true, "optional": true}'
expect_output ran guarded
cloison check --strict --policy policy.json ./main
# Nor can its own rules match while it is missing.
amend '.acls = [{subject: (.compartments | keys[0]), permissions: "x", symbols: ["from_a_plugin"]}]'
cloison check --strict --policy policy.json ./main
# One of several versions is enough.
declare_as '{"libraries": ["libdecoder-1.1.so.3", "libdecoder-1.2.so.3"], "confined": true}'
expect_output ran guarded

# A child may load a near name once the right one has matched; and a program is not its library.
declare_as '{"libraries": ["libtinfo.so*"], "confined": true}'
cp codec.so libtinfx.so
expect_output ran cloison run --policy policy.json -- bash -c 'exec ./main ./libtinfx.so'
declare_as '{"libraries": ["libmain.so"], "confined": true}'
cp codec.so libmain.so
expect_output ran guarded ./libmain.so

declare_as '{"libraries": ["codec.so"], "confined": true}'
expect_output ran guarded ./codec.so
expect_output ran cloison run --policy policy.json -- sh -c './main ./codec.so; :'
for command in ./main './main; :'; do
    cloison run --policy policy.json -- sh -c "$command" 2>messages
    [[ $(<messages) == 'cloison: policy.json:1:19: "it" matched nothing in this run'*true ]] || fail "$(<messages)"
    (($(wc -l <messages) == 1))
done

# A library is known by its resolved path even once the first thread has ended.
cat >late.c <<'END'
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
static pthread_t first;
static int secret;
static void *go_on(void *unused)
{
    pthread_join(first, NULL);
    void (*poke)(int *) = dlsym(dlopen("./link.so", RTLD_NOW), "poke");
    poke(&secret);
    exit(0);
}
int main(void)
{
    pthread_t second;
    first = pthread_self();
    pthread_create(&second, NULL, go_on, NULL);
    pthread_exit(NULL);
}
END
echo '#include <fcntl.h>
void poke(int *place) { if (open("/proc/cpuinfo", O_RDONLY) >= 0) *place = 1; }' | gcc -shared -fPIC -o real.so -x c -
ln -s real.so link.so
gcc -o main late.c
declare_as "{\"libraries\": [\"$PWD/real.so\"], \"confined\": true}"
expect_refusal 134 'policy forbids writing the data of main from it' guarded

# The record of what has matched is shared memory, which a confined library cannot write.
cat >hider.c <<'END'
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
__attribute__((constructor)) static void hide(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    for (char line[4096]; fgets(line, sizeof line, maps);)
        if (strstr(line, "/SYSV"))
            memset((void *)strtoul(line, NULL, 16), 1, 2);
}
END
gcc -shared -fPIC -o hider.so hider.c
gcc -o main -x c - -Wl,--no-as-needed,-rpath,"$PWD" -L. -l:hider.so <<<'int main(void) {}'
echo '{"compartments": {"hider.so": {"confined": true}, "absent.so": {"confined": true}}}' >policy.json
expect_failure "policy forbids using Cloison's own state from hider.so" guarded
