#!/bin/bash
# The graph says who imports what from whom, in JSON and for Graphviz.
source "$(dirname "$0")/inspect.sh"

echo 'int level; int work(char *text) { return system(text) + strlen(text); }' | library libwork.so
echo 'extern int level; int main() { return work("") + level; }' | program main -lwork
acl libwork.so x free >policy.json

cloison graph --policy policy.json --format json ./main >graph.json
check_json graph.json '.version == 1 and .program == "./main" and
    [.compartments[].name] == ["main", "libwork.so", "[libc]"] and
    [.edges[] | "\(.caller)>\(.callee)"] == ["libwork.so>[libc]", "main>[libc]", "main>libwork.so"]'
check_json graph.json '[.edges[0].imports[] | select(.symbol | test("^s")) | .symbol, .verdict, .rule] ==
    ["strlen", "trusted", "the built-in policy", "system", "denied", "policy.json:3:5"]'
check_json graph.json '[.edges[2].imports[] | .symbol, .kind, .verdict] ==
    ["level", "data", "allowed", "work", "function", "allowed"]'

cloison graph --policy policy.json ./main >graph.dot
cloison graph --policy policy.json --format dot ./main | diff graph.dot -
dot -Tjson graph.dot >drawn.json
check_json drawn.json '.version == "1" and [.objects[].name] == ["main", "libwork.so", "[libc]"] and
    [.objects[] | select(.peripheries == "2").name] == ["libwork.so"] and
    [.edges[] | select(.color == "red") | .tail, .head, first(._ldraw_[].text // empty)] ==
    [1, 2, "system (denied)"]'

# No symbol is lost from an edge too large for a label, or for one of Graphviz's strings.
seq -f 'int function_with_a_long_name_%g() {}' 1000 | library libmany.so
{ echo 'int main() {' && seq -f 'function_with_a_long_name_%g();' 1000 && echo '}'; } |
    program many -lmany
cloison graph ./many | dot -Tjson >drawn.json
check_json drawn.json '.edges[] | select(.head == 1) |
    (.label | endswith("and 994 more\\l")) and (.imports | split("\\l") | length == 1001)'
