#!/bin/bash
# Several files merge: equal names join, lists add up, and nothing is overridden.
source "$(dirname "$0")/policy.sh"

build_driver canonical
echo '{"compartments": {"a": {"files": ["a.o"], "private": true}, "b": {}},
    "acls": [{"subject": "a", "permissions": "x", "symbols": ["f"]}]}' >one.json
echo '{"compartments": {"a": {"files": ["a.o", "b.o"], "private": false}}}' >two.json
printf 'Version 1\ncompartment b\n\tlibb.so\ncaller a\nimport\n\tg\n' >three.txt
./canonical one.json two.json three.txt one.json >merged.json
jq -e '.compartments == {a: {files: ["a.o", "b.o"], private: true}, b: {libraries: ["libb.so"]}}
    and [.acls[].symbols[]] == ["f", "*", "g", "f"]' merged.json

echo '{"compartments": {"c": {"files": ["a.o"]}}}' >rival.json
expect_failure '^rival.json:1:35: .*a.o is assigned to compartment a and c .*one.json:1:35' \
    ./canonical one.json rival.json
echo '{"compartments": {"c": {"libraries": ["libb.so"]}}}' >rival.json
expect_failure '^three.txt:3:2: .*assigned to compartment c and b' ./canonical rival.json three.txt
