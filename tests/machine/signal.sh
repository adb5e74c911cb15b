#!/bin/bash
# A signal ends a pure-capability program as it would any other, and its output and report are kept.
source "$(dirname "$0")/../lib.sh"

cat >main.S <<'END'
#include "purecap/toolchain/purecap.inc"
function main
    set A0, 1
    string_of A1, "ready"
    set A2, 5
    invoke write
1:  goto 1b
end main
END
"$ROOT/purecap/toolchain/link" riscv main main.S

for emulator in '' ${CHERI_QEMU:+"--emulator=$CHERI_QEMU/qemu-system-riscv64xcheri"}; do
    rm -f stats.json
    coproc { exec cloison run ${emulator:+"$emulator"} --stats stats.json ./main; }
    program=$COPROC_PID status=0
    read -r -N 5 -u "${COPROC[0]}" word
    kill -TERM "$program"
    wait "$program" || status=$?
    [[ $word == ready && $status == 143 && $(jq .transitions stats.json) == 3 ]]
done
