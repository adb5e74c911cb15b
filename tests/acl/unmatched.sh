#!/bin/bash
# A rule whose subject nearly matches a library is refused, and one whose subject never matches is reported.
source "$(dirname "$0")/../lib.sh"

cat >main.c <<'END'
#include <dlfcn.h>
#include <stdio.h>
int main(int count, char **words) { puts(count > 1 && !dlopen(words[1], RTLD_NOW) ? "failed" : "ran"); }
END
gcc -shared -o libdecoder.so.3 -x c /dev/null
gcc -shared -o codec.so -x c /dev/null
gcc -o main main.c -Wl,--no-as-needed,-rpath,"$PWD" -L. -l:libdecoder.so.3

limited() {
    cloison run --policy policy.json -- "$@"
}

# expect_report SUBJECT COMMAND...: the program runs, with that one report.
expect_report() {
    [[ $(limited "${@:2}" 2>messages) == ran ]]
    [[ $(<messages) == "cloison: policy.json:1:"*": \"$1\" matched nothing in this run"*true ]] || fail "$(<messages)"
    (($(wc -l <messages) == 1))
}

for rule in 'acls": [{"permissions": "x", "symbols": ["*"]' 'syscalls": [{"allow": []' \
    'paths": [{"permissions": "r", "allow": []'; do
    echo "{\"$rule, \"subject\": \"libdecoder.so.2\"}]}" >policy.json
    expect_refusal 125 '"libdecoder.so.2" matches nothing, and libdecoder.so.3 is not protected' limited ./main
    expect_status 1 'libdecoder.so.3 is not protected' cloison check --policy policy.json ./main
    echo "{\"$rule, \"subject\": \"libdecoder.so.2\", \"optional\": true}]}" >policy.json
    expect_output ran limited ./main
    cloison check --strict --policy policy.json ./main
    echo "{\"$rule, \"subject\": \"codec.so\"}]}" >policy.json
    expect_report codec.so ./main
    expect_output ran limited ./main ./codec.so
done
expect_output ran limited sh -c './main ./codec.so; :'
expect_report codec.so sh -c './main; :'

echo '{"syscalls": [{"subject": "codek.so", "allow": []}], "paths": [{"subject": "codek.so", "permissions": "r", "allow": []}]}' >policy.json
expect_report codek.so ./main
expect_refusal 125 'codec.so is not protected' limited ./main ./codec.so
# Another rule limits the library, a declaration excuses the name, and a program is never what was meant.
echo '{"syscalls": [{"subject": "libdecoder.so.2", "allow": []}, {"subject": "lib*.so.3", "allow": []}]}' >policy.json
expect_report libdecoder.so.2 ./main
echo '{"syscalls": [{"subject": "codec.so", "allow": []}], "compartments": {"codec.so": {"optional": true}}}' >policy.json
expect_output ran limited ./main
echo '{"syscalls": [{"subject": "main2", "allow": []}]}' >policy.json
expect_report main2 ./main

# A group is judged by its libraries, and not by its name.
group() {
    echo "{\"syscalls\": [{\"subject\": \"$1\", \"allow\": []}], \"compartments\": {\"$1\": {\"libraries\": [\"$2\"]}}}" >policy.json
}
group decoder codec.so
expect_output ran limited ./main ./codec.so
group media libdecoder.so.2
expect_refusal 125 '"libdecoder.so.2" matches nothing, and libdecoder.so.3 is not protected' limited ./main

# What is learned of a library that the program loads later may be missing.
if has seccomp && has one-machine; then
    gcc -o without-keys "$ROOT/tests/keys/without-keys.c"
    ./without-keys cloison learn -o policy.json.new -- ./main ./codec.so >/dev/null 2>learn.err
    mv policy.json.new policy.json
    expect_output ran limited ./main
fi
