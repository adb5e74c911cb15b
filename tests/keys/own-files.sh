#!/bin/bash
# A confined compartment cannot change Cloison's cache, policies or helpers, or reach the process through a child.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

HERE=$ROOT/tests/acl sources=paths build_way lazy
touch secret
mkdir real
ln -s real further
ln -s further link
protect one confined
amend '.syscalls = [{subject: "one", allow: ["*"]}]'
mv policy.json real

confined() {
    cloison run --policy link/policy.json -- ./main "$@"
}

expect_output 'done' confined write other
expect_output 'done' confined read real/policy.json
expect_output 'File exists' confined mkdir real
for words in 'write real/policy.json' 'truncate link/policy.json' 'remove real/policy.json' 'rename real moved' \
    'remove link' 'remove further' 'link real/policy.json second' 'rename other real/policy.json' "write $CLOISON_CACHE/planted" \
    'mkdir /var/tmp/cloison-user-4294967295' "link $BUILD/libexec/cloison/cloison-"{helper,policy}" second"; do
    # Another machine has a cache of its own.
    [[ $words != *planted ]] || has one-machine || continue
    # shellcheck disable=SC2086 # A list of arguments.
    expect_refusal 134 'policy forbids changing /.* from one' confined $words
done
expect_refusal 134 'a file that is mapped as code' confined overwrite libtwo.so
[[ -s libtwo.so && -s real/policy.json && -L link && ! -e $CLOISON_CACHE/planted ]]

# shellcheck disable=SC2016 # The child's shell expands it.
trespass='exec 2>/dev/null 3<>/proc/$PPID/mem'
if [[ $(cloison run -- ./main run "$trespass") == 'done' ]]; then
    [[ $(confined run "$trespass") != 'done' ]] || fail "a child has opened the process's memory"
fi
! has landlock || expect_output 'done' confined run 'mkdir a b && touch a/c && ln a/c b/c'
