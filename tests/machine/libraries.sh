#!/bin/bash
# The libraries of a pure-capability program are searched for in order, by `run` and `check` alike.
source "$(dirname "$0")/../lib.sh"

cat >answer.S <<'END'
#include "purecap/toolchain/purecap.inc"
#ifdef ANSWER
function answer
    set A0, ANSWER
    return
end answer
#else
function main
    tail_invoke answer
end main
#endif
END
link() { "$ROOT/purecap/toolchain/link" "$@"; }

link riscv app/libanswer.so -DANSWER=1 answer.S
link riscv app/own/libanswer.so -DANSWER=2 answer.S
link riscv chosen/libanswer.so -DANSWER=3 answer.S
link morello foreign/libanswer.so -DANSWER=4 answer.S
link riscv app/main answer.S app/libanswer.so "-rpath=\$ORIGIN/own"
ln -s app/main linked

# finds FOLDER ANSWER
finds() {
    cloison check ./linked | grep "/$1/libanswer.so\$"
    expect_status "$2" instructions "$BUILD/libexec/cloison/cloison-machine" run --count ./linked
    cloison run ./linked || (($? == $2))
}

LD_LIBRARY_PATH=$PWD/foreign:$PWD/chosen finds chosen 3
finds own 2
rm -r app/own
finds app 1
rm app/libanswer.so
LD_LIBRARY_PATH=foreign expect_status 127 'needs libanswer.so' cloison run ./linked
expect_status 127 'needs libanswer.so' cloison check ./linked
