#!/bin/bash
# check names the calls that take a confined library past its rights, however the policy spells its name.
source "$(dirname "$0")/../lib.sh"

gcc -shared -o libone.so -x c /dev/null
echo 'int main(void) {}' | gcc -o main -x c - -Wl,--no-as-needed,-rpath,"$PWD" -L. -lone

# expect_exposed PATTERN MEMBER...: a policy of those members has one such exposure, or for '' none.
expect_exposed() {
    (IFS=, && echo "{${*:2}}") >policy.json
    cloison check --json --policy policy.json ./main >check.json
    check_json check.json "[.exposures[].message | test(\"$1\")] == [${1:+true}]"
}

# allow SUBJECT SYSCALL
allow() {
    echo "\"syscalls\": [{\"subject\": \"$1\", \"allow\": [\"$2\"]}]"
}

confined='"compartments": {"libone.so": {"confined": true}}'
for subject in libone.so 'libone*' '*'; do
    expect_exposed 'may call execve' "$confined" "$(allow "$subject" execve)"
    expect_exposed 'may call execve' '"unlisted": "confined"' "$(allow "$subject" execve)"
done
expect_exposed '' "$confined" "$(allow main execve)"
expect_exposed 'may call execve' '"compartments": {"later.so": {"confined": true, "optional": true}}' \
    "$(allow 'later*' execve)"

expect_exposed 'open any file' "$confined" "$(allow 'libone*' openat)"
expect_exposed '' "$confined" "$(allow 'libone*' openat)" \
    '"paths": [{"subject": "libone.so", "permissions": "r", "allow": []}]'

all_of_libc='"acls": [{"subject": "libone.so", "permissions": "rx", "compartments": ["[libc]"]}]'
expect_exposed 'longjmp: .* an address of its choice' "$confined" "$all_of_libc"
expect_exposed 'longjmp: .* whose jmp_buf it can read' "${confined/confined/caged}" "$all_of_libc" \
    "$(allow libone.so getpid)"
