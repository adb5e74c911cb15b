#!/bin/bash
# Imports are bound as the loader binds them: by order, version and visibility.
source "$(dirname "$0")/inspect.sh"

echo 'FIRST { global: *; };' >first.map
echo 'OLD { global: renewed; }; NEW { global: *; } OLD;' >second.map
library libsecond.so -Wl,--version-script=second.map <<'EOF'
int variable;
int pinned() { return 0; }
int plain() { return 0; }
__attribute__((visibility("protected"))) int kept() { return 0; }
int inner() { return plain() + kept() + variable; }
__attribute__((symver("renewed@OLD"))) int old() { return 0; }
__attribute__((symver("renewed@@NEW"))) int new() { return 0; }
EOF
echo 'int unused;' | library libfirst.so
echo 'int unused;' | library libbare.so
echo 'extern int variable; int early() { return renewed() + inner() + variable; }' | library libearly.so
echo 'extern int variable; int main() { return pinned() + plain() + renewed() + variable; }' |
    program main -no-pie -fno-pie -lfirst -lbare -lsecond -learly
# Later releases of the earlier libraries define the same names.
echo 'int pinned() { return 1; }' | library libfirst.so -Wl,--version-script=first.map
echo 'int plain() { return 0; } int kept() { return 1; }' | library libbare.so
./main

expect_text 'libsecond.so function NEW' "$(definer ./main main pinned)"
expect_text 'libsecond.so function NEW' "$(definer ./main main renewed)"
expect_text 'libsecond.so function OLD' "$(definer ./main libearly.so renewed)"
expect_text 'libsecond.so function NEW' "$(definer ./main libearly.so inner)"
expect_text 'libbare.so function' "$(definer ./main main plain)"
expect_text 'libbare.so function' "$(definer ./main libsecond.so plain)"
expect_text '' "$(definer ./main libsecond.so kept)"
# The program holds a copy, but the variable is still the library's.
expect_text 'libsecond.so data NEW' "$(definer ./main main variable)"
expect_text 'libsecond.so data NEW' "$(definer ./main libearly.so variable)"
expect_text '' "$(definer ./main libsecond.so variable)"

report 0 ./libearly.so
grep -F 'warning: ./libearly.so imports inner, which no object loaded at start defines' report.err
