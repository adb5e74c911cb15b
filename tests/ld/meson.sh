#!/bin/bash
# A Meson project takes one policy from LDFLAGS, and its probes answer as they do without it.
source "$(dirname "$0")/project.sh"

make_project .c.o
cat >meson.build <<'EOF'
project('sample', 'c')
cc = meson.get_compiler('c')
assert(cc.has_function('getrandom'))
assert(not cc.has_function('no_such_function'))
assert(cc.sizeof('long') == 8)
assert(cc.run('#include <stdio.h>\nint main(void) { return puts("") < 0; }').returncode() == 0)
assert(cc.has_link_argument('-Wl,--unique'))
parts = shared_library('parts', 'one.c', link_with: static_library('inner', 'two.c'))
executable('main', 'main.c', link_with: parts)
executable('tool', 'tool.c')
EOF
# Meson's archives are thin, and list their members by path.
sed -i 's/"two.c.o"/"libinner.a:two.c.o"/' policy.json
LDFLAGS=$FLAGS meson setup made
ninja -j 1 -C made
check_project made made/libparts.so made/main

echo '== a breach still fails the build' >&2
echo 'int system(const char *); int main(void) { return system(""); }' >main.c
ninja -j 1 -C made >breach && fail "it was built"
grep -q 'policy forbids executing system from compartment rest' breach || fail "$(cat breach)"
