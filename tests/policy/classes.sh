#!/bin/bash
# Only a function that the table lists with state gains rights, and a class grants only its members.
source "$(dirname "$0")/../lib.sh"

cc -I"$ROOT" -o gate-rights "$HERE/gate-rights.c"
awk '/^[a-z]/ { has_state = / state/ } /^ / && has_state { for (i = 1; i <= NF; i++) print $i }' \
    "$ROOT/policy/functions.txt" | sed 's/\*/[^ ]*/g; s/.*/(^| )& /' >stateful
for library in libc.so.6 libm.so.6 libstdc++.so.6 libgcc_s.so.1; do
    INPUT=0 OUTPUT=1 "$BUILD/libexec/cloison/cloison-helper" analyze $library 0 '' \
        <"$(cc -print-file-name=$library)" >plan
    ./gate-rights <plan >"$library.gaining"
    python3 - "$library.gaining" <<'END' || fail "those functions of $library gain rights, and are not listed"
import re
import sys
patterns = open("stateful").read().splitlines()
exact = {pattern[5:-1] for pattern in patterns if "[" not in pattern}
wild = re.compile("|".join(pattern for pattern in patterns if "[" in pattern))
missing = [line for line in open(sys.argv[1]) if not exact & set(line.split()) and not wild.search(line)]
sys.exit("".join(missing) or None)
END
done
grep -qw fprintf libc.so.6.gaining
grep -qw __cxa_throw libstdc++.so.6.gaining
[[ ! -s libm.so.6.gaining ]]

cat >library.c <<'END'
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
char *strdup_elsewhere(void);
void *use(double x) { system(""); fopen("", ""); fprintf(stdout, "%f", cos(x)); strdup_elsewhere(); return malloc(1); }
END
echo 'char *strdup_elsewhere(void) { return 0; }' | cc -shared -fPIC -o libother.so -x c -
cc -shared -fPIC -w -o library.so library.c -lm -L. -lother -Wl,-rpath,"$PWD"

# denied_with SYMBOLS EXPECTED
denied_with() {
    echo "{\"acls\": [{\"subject\": \"library.so\", \"permissions\": \"rx\", \"symbols\": $1}]}" >policy.json
    cloison check --json --policy policy.json ./library.so >report.json 2>/dev/null || true
    check_json report.json "([.denied[].symbol] | sort) == $2 and .errors == []"
}
denied_with '["@memory", "@strings", "@math", "@streams"]' '["fopen", "strdup_elsewhere", "system"]'
check_json report.json '.warnings == []'
denied_with '["@files", "@processes", "*mem*", "?math"]' '["cos", "fprintf", "malloc", "stdout", "strdup_elsewhere"]'

echo '{"syscalls": [{"subject": "x", "allow": ["@memry"]}]}' >policy.json
expect_status 1 'policy.json:1:42: .*no such class' cloison check --policy policy.json
cloison check --classes >classes
grep -A2 -x '@memory (harmless)' classes | grep -w mmap | grep -c . | grep -qx 2
grep -A1 -x @processes classes | grep -qw system
