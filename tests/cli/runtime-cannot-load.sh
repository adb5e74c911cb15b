#!/bin/bash
# The system's loader goes on without an audit module that it cannot use. Cloison does not: a
# program never runs if the runtime is missing, damaged or turned down, at the start or at a later
# exec.
source "$(dirname "$0")/../lib.sh"

source "$HERE/cli.sh"

copy_tree tree
mapfile -t runtimes < <(grep -rl la_objopen "$PWD"/tree/lib* --include='*.so*')
((${#runtimes[@]} == 1)) || fail "the runtime is not one file: ${runtimes[*]}"
runtime=${runtimes[0]}
cp "$runtime" intact.so
expect_output ran tree/bin/cloison run echo ran

head -c 100 intact.so >cut.so
echo 'unsigned la_version(unsigned offered) { return 0; }' | gcc -shared -xc - -o declines.so
echo 'unsigned la_version(unsigned offered) { return 99; }' | gcc -shared -xc - -o too-new.so
for replacement in cut.so declines.so too-new.so; do
    cp $replacement "$runtime"
    expect_refusal 125 '' tree/bin/cloison run echo ran
done
rm "$runtime"
expect_refusal 125 "${runtime##*/}" tree/bin/cloison run echo ran

cp intact.so "$runtime"
# shellcheck disable=SC2016 # The inner shell expands it.
expect_failure '^cloison: ' tree/bin/cloison run sh -c 'rm "$1"; /bin/echo ran' sh "$runtime" >out
[[ ! -s out ]] || fail "a child ran without the runtime"
