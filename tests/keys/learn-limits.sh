#!/bin/bash
# cloison learn does not break its own run, its policy passes that run, and it says what it cannot confine.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"
link_with=-Wl,--allow-shlib-undefined build_way lazy

learn() {
    cloison learn -o policy.json -- ./main "$1" >learn.out 2>learn.err || fail "$(cat learn.err)"
    grep -qx reached learn.out
    allowed "$1"
}

learn sandbox
learn temporary
check_json policy.json '[.paths[].allow[] | select(test("scratch"))] == ["\(env.PWD)/scratch.*"]'
check_json policy.json '.compartments | all(.confined)'

# A library that generates code is taken out again, and stays out.
learn generate
learn temporary
check_json policy.json '.compartments | .["libtwo.so"].confined and (.["libone.so"] | .deputy and (.confined | not))'
grep -A1 'worst first' learn.err | grep -q 'libone.so may read and write all memory.*new code'

rm policy.json
learn jump
grep -q 'libone.so may read and write all memory.*by a jump' learn.err

rm policy.json
echo 'int f(void) { return 1; }' | gcc -shared -fPIC -z execstack -o libodd.so -x c -
LD_PRELOAD=$PWD/libodd.so learn plain
grep -q 'libodd.so may read and write all memory.*executable stack' learn.err

rm policy.json
echo 'extern void *__libc_stack_end; void *f(void) { return __libc_stack_end; }' |
    gcc -shared -fPIC -o libodd.so -x c -
LD_PRELOAD=$PWD/libodd.so learn plain
grep -q "no library is confined, because of libodd.so: it needs the thread's own stack" learn.err
