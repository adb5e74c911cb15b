#!/bin/bash
# check tells of the programs that the runtime is not loaded into: static and privileged ones.
source "$(dirname "$0")/inspect.sh"

acl main x free >policy.json
acl other x free >other.json
for flag in -static -static-pie; do
    echo 'int main() { return 0; }' | cc -xc - "$flag" -o main
    report 0 ./main
    check_json report.json '[.compartments[].name] == ["main"] and [.warnings[].kind] == ["static"]'
    cloison graph --format json ./main >graph.json
    check_json graph.json '.edges == []'
    expect_status 1 '^cloison: ./main is statically linked' cloison check --policy policy.json ./main
    expect_failure 'statically linked' cloison run --policy policy.json ./main
    report 0 --policy other.json ./main
    cloison run --policy other.json ./main
done

echo 'int main() { return 0; }' | program main
report 0 --strict ./main
for bit in u g; do
    chmod "a-s,$bit+sx" main
    report 1 --strict ./main
    check_json report.json '[.warnings[].kind] == ["privileged"]'
done
