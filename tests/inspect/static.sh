#!/bin/bash
# A statically linked program is one compartment, and no policy can hold in it.
source "$(dirname "$0")/inspect.sh"

acl main x free >policy.json
for flag in -static -static-pie; do
    echo 'int main() {}' | cc -xc - "$flag" -o main
    report 0 ./main
    check_json report.json '[.compartments[].name] == ["main"] and [.warnings[].kind] == ["static"]'
    cloison graph --format json ./main >graph.json
    check_json graph.json '.edges == []'
    expect_status 1 '^cloison: ./main is statically linked' cloison check --policy policy.json ./main
done
