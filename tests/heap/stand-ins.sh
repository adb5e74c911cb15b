#!/bin/bash
# The protected heaps take over from jemalloc, tcmalloc and mimalloc, or refuse.
source "$(dirname "$0")/../lib.sh"

source "$HERE/heap.sh"
for package in libjemalloc2 libtcmalloc-minimal4 libmimalloc2.0; do
    need package $package
done

echo 'void *malloc(unsigned long); void free(void *);
    int main() { char *volatile block = malloc(9); free(block); return *block; }' | gcc -o plain -x c -
for pair in JEMALLOC:libjemalloc.so.2 TCMALLOC:libtcmalloc_minimal.so.4 MIMALLOC:libmimalloc.so.2; do
    library=${pair#*:}
    g++ -O1 -w -fno-builtin -I"$ROOT" "-D${pair%:*}" -o main "$HERE/stand-ins.cc" "-l:$library"
    expect_output ok quarantine ./main
    expect_status $ABORTED 'use after free' colored ./main use
    [[ $(grep -Ec '(allocated|freed) by main at main\+' failure.err) == 2 ]] || fail "main is not named"

    path=$(gcc -print-file-name="$library")
    expect_status $ABORTED 'use after free' colored env LD_PRELOAD="$path" ./plain
    cp "$path" renamed.so
    expect_failure 'brings its own allocator' colored env LD_PRELOAD=./renamed.so ./plain
done

echo 'void *mi_heap_new(void); int main() { return !mi_heap_new(); }' | gcc -o heaps -x c - -l:libmimalloc.so.2
expect_refusal 125 "heaps needs its allocator's mi_heap_new" quarantine ./heaps

# A run that cannot analyse finds the stand-in's plan prepared too.
cp -a "$BUILD"/{bin,lib} .
cloison prepare --cache prepared ./main
CLOISON_CACHE=$PWD/prepared expect_output ok bin/cloison run --heap quarantine ./main

# Each block belongs to the compartment that asked for it.
if has keys; then
    echo 'void *mallocx(unsigned long, int); char *one(char *given) { return given ? *given = 1, given : mallocx(9, 0); }' |
        gcc -shared -fPIC -o libone.so -x c - -l:libjemalloc.so.2
    echo 'void *mallocx(unsigned long, int); char *one(char *); int main(int count) { one(count > 1 ? mallocx(9, 0) : one(0)); }' |
        gcc -w -o main -x c - -x none ./libone.so -l:libjemalloc.so.2
    echo '{"compartments": {"one": {"libraries": ["libone.so"], "confined": true}}}' >policy.json
    expect_output '' cloison run --policy policy.json ./main
    expect_refusal $ABORTED 'forbids writing the heap of main from one' cloison run --policy policy.json ./main x
fi

need package redis-tools
ln -s "$(command -v redis-check-rdb)" redis-server
cloison run --heap colored --stats stats.json ./redis-server --port 0 --unixsocket socket --save '' >log &
server=$!
until [[ -S socket ]]; do
    kill -0 $server || fail "Redis has ended: $(<log)"
    sleep 0.1
done
printf '%s\n' 'set key value' 'append key s' 'get key' 'memory purge' save 'shutdown nosave' |
    redis-cli -s socket >replies
wait $server
expect_output 'OK 6 values OK OK' xargs -a replies
check_json stats.json '.heap.allocations > 5000'
