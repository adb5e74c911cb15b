#!/bin/bash
# A compartment that has `paths` opens, creates, renames and removes only those, by any route.
source "$(dirname "$0")/../lib.sh"

need syscall-dispatch
build_way lazy
mkdir in out
mkfifo in/pipe
echo text >in/file
echo text >secret
ln -s ../secret in/escape
ln -s ../made out/dangling
ln -s inside out/inward
jq -n --arg here "$PWD" '{paths: [{subject: "libone.so", permissions: "r", allow: ["\($here)/in", "\($here)/in/*", "/proc/self/maps"]},
    {subject: "libone.so", permissions: "rw", allow: ["\($here)/out/*"]}]}' >policy.json

limited() {
    cloison run --policy policy.json -- ./main "$@"
}

# denied reading|writing FILE ARGUMENT...
denied() {
    expect_refusal 134 "policy forbids $1 the path $PWD/$2 from libone.so" limited "${@:3}"
}

for words in 'read in/file' 'read out/../in//file' 'at in file' 'lowest in/file' 'nofollow in/file' 'write out/a' \
    'new out/b' 'creat out/c' 'stream out/a' 'truncate out/a' 'mkdir out/d/' 'rename out/a out/d/a' 'link out/b out/e' \
    'remove out/d/a' 'remove out/d' 'symlink ../secret out/f' 'remove out/f' 'write out/inward' \
    'nameless out out/named' 'overwrite out/named' 'wait in/pipe'; do
    # shellcheck disable=SC2086 # A list of arguments.
    expect_output 'done' limited $words
done
[[ -f out/inside && out/b -ef out/e && ! -e out/d ]]
expect_output 'No such file or directory' limited read missing
expect_output 'File exists' limited new out/b
expect_output 'File exists' limited mkdir /tmp
expect_output 'done' limited read /proc/self/maps
expect_output 'Too many levels of symbolic links' limited nofollow in/escape

denied reading secret read secret
denied reading secret read in/escape
denied reading secret read in/../secret
denied reading secret at in ../secret
denied reading secret read /proc/self/cwd/secret
# shellcheck disable=SC2094 # The first is what the report names.
denied reading secret read /dev/stdin <secret
denied writing made write out/dangling
for action in write creat stream truncate remove; do
    denied writing in/file $action in/file
done
denied writing in/new mkdir in/new
denied writing secret rename secret out/stolen
denied writing secret rename out/b secret
denied writing secret link secret out/stolen
denied writing in/new symlink out in/new

# The plan that is mapped over a library counts as that library.
denied reading libone.so self
jq --arg here "$PWD" '.paths[0].allow += ["\($here)/libone.so"]' policy.json >own.json
expect_output 'done' cloison run --policy own.json -- ./main self
# So does a prepared one, but not a file elsewhere that has a plan's name.
cloison prepare --cache prepared ./main
CLOISON_CACHE=$PWD/prepared expect_output 'done' cloison run --policy own.json -- ./main self
for plan in prepared/*.prepared; do
    plan=${plan#*/}
    cp secret "$plan"
    CLOISON_CACHE=$PWD/prepared expect_refusal 134 "reading the path $PWD/$plan" \
        cloison run --policy own.json -- ./main read "$plan"
done

expect_refusal 134 'io_uring_setup from libone.so: it would get past the check of paths' limited ring
jq '.syscalls = [{subject: "libone.so", allow: ["io_uring_setup"]}]' policy.json >ring.json
expect_output 'Function not implemented' cloison run --policy ring.json -- ./main ring

# Neither a link nor a descriptor that changes between the check and the use leads elsewhere.
limited links b ../secret 2>messages || grep -q "writing the path $PWD/secret" messages
limited descriptors out/b <secret 2>messages || grep -q "writing the path $PWD/secret" messages
[[ $(<secret) == text && $(<in/file) == text && ! -e made ]]

# The C++ runtime opens files for its caller.
echo '#include <fstream>
extern "C" int one_act(char **words) { return std::ofstream(words[1]) ? 0 : -1; }' >streams.cc
mkdir streams
g++ -shared -fPIC -o streams/libone.so streams.cc
expect_refusal 134 "writing the path $PWD/made from libone.so" \
    cloison run --policy policy.json -- env LD_LIBRARY_PATH=streams ./main write made
# So it does after a tail call.
g++ -O2 -std=c++17 -shared -fPIC -o streams/libone.so -x c++ - <<'END'
#include <filesystem>
static std::filesystem::path made = "made";
extern "C" bool one_act() { return create_directory(made); }
END
expect_refusal 134 "writing the path $PWD/made from libone.so" \
    cloison run --policy policy.json -- env LD_LIBRARY_PATH=streams ./main write made

# shellcheck disable=SC2016 # It is the policy's word.
echo '{"paths": [{"subject": "libone.so", "permissions": "rw", "allow": ["$ARGUMENTS"]}]}' >policy.json
expect_output 'done' limited write fresh
expect_output 'done' limited read in/escape
denied reading in/file at in file
expect_output 'done' limited at in file --input=in/file
cloison learn --policy policy.json -o learned.json ./main at in file >/dev/null
check_json learned.json ".paths | any(.permissions == \"r\" and .allow == [\"$PWD/in/file\"])"

echo '{"paths": [{"subject": "x", "permissions": "r", "allow": ["in/*"]}]}' >policy.json
expect_status 1 'policy.json:1:59: .*a path is absolute' cloison check --policy policy.json
