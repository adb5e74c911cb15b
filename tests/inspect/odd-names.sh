#!/bin/bash
# Names stay text in DOT, in JSON and on a terminal.
source "$(dirname "$0")/inspect.sh"

name='a"]; x -> y [b="\N\l<i>&amp;é'\\
echo 'int work() {}' | cc -shared -fPIC -xc - -o "$name" -Xlinker -soname -Xlinker "$name"
bytes=$'lib\e[2J\xff.so'
echo 'int rest() {}' | library "$bytes"
echo 'int main() { work(); rest(); return 0; }' | program main "./$name" "./$bytes"
acl main x nothing >policy.json

report 1 --policy policy.json ./main
NAME=$name check_json report.json '[.denied[].callee] == [env.NAME, "lib\u001b[2J\\xff.so"]'
iconv -f UTF-8 -t UTF-8 report.json >/dev/null

cloison graph ./main | dot -Tsvg >graph.svg
python3 -c 'import sys, xml.etree.ElementTree as tree
for text in tree.parse(sys.argv[1]).iterfind(".//{*}g[@class=\"node\"]/{*}text"):
    sys.stdout.buffer.write(text.text.encode() + b"\n")' graph.svg >nodes
expect_text "$(printf '%s\n' main "$name" 'lib\x1b[2J\xff.so' '[libc]')" "$(cat nodes)"

expect_status 1 'defined by lib\\x1b\[2J\\xff.so' cloison check --policy policy.json ./main >out
grep -Fx 'lib\x1b[2J\xff.so (unrestricted)' out
