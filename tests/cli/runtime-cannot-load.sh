#!/bin/bash
# The system's loader goes on without an audit module that it cannot use. Cloison does not: a
# program never runs if the runtime is missing, damaged or turned down, at the start or at a later
# exec.
source "$(dirname "$0")/../lib.sh"

source "$HERE/cli.sh"

copy_tree tree
runtime=$PWD/tree/lib/cloison/libcloison-rtld.so
auditing=$PWD/tree/lib/cloison/auditing/libcloison-rtld.so
cp "$runtime" intact.so
expect_output ran tree/bin/cloison run echo ran

head -c 100 intact.so >cut.so
echo 'unsigned la_version(unsigned offered) { return 0; }' | gcc -shared -xc - -o declines.so
echo 'unsigned la_version(unsigned offered) { return 99; }' | gcc -shared -xc - -o too-new.so
for replacement in cut.so declines.so too-new.so; do
    cp $replacement "$runtime"
    expect_refusal 125 '' tree/bin/cloison run echo ran
done

# The runtime of --audit would let everything pass, and the other has no code with which to.
cp "$auditing" "$runtime"
expect_refusal 125 'not the one for this run' tree/bin/cloison run echo ran
cp intact.so "$auditing"
expect_refusal 125 'not the one for this run' tree/bin/cloison run --audit echo ran
rm "$auditing"
expect_refusal 125 "$auditing" tree/bin/cloison run --audit echo ran

rm "$runtime"
expect_refusal 125 "${runtime##*/}" tree/bin/cloison run echo ran

cp intact.so "$runtime"
# shellcheck disable=SC2016 # The inner shell expands it.
expect_failure '^cloison: ' tree/bin/cloison run sh -c 'rm "$1"; /bin/echo ran' sh "$runtime" >out
[[ ! -s out ]] || fail "a child ran without the runtime"
