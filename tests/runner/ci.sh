#!/bin/bash
# CI runs in the emulator what it skipped for want of keys, counts each test once, and fails if the
# emulator does, or if a guarantee is left untried. The tests and the emulator here are stand-ins.
source "$(dirname "$0")/../lib.sh"

mkdir -p .ci docs scripts tests/{emulator,new-glibc,support,area}
cp "$ROOT/.ci/run" .ci
cp "$ROOT"/tests/{run,guarantees} tests
cp "$ROOT/tests/emulator/rerun" tests/emulator
printf 'test:\n\t@tests/run area\n' >Makefile
printf '%s\n' '| Test |' '|---|' '| area/guard |' >docs/security.md
printf '%s\n' 'area/slow Too slow' 'area/guard Too slow, but a guarantee' >tests/emulator/left-out.txt

# script FILE: writes it from standard input.
script() {
    cat <(echo '#!/bin/bash') - >"$1"
    chmod +x "$1"
}
script scripts/lint <<<true
script tests/new-glibc/run <<'END'
[[ -z ${NO_GLIBC:-} ]]
END
script tests/area/plain.sh <<<true
script tests/support/lacks <<'END'
[[ -n $KEYS ]] || echo 'no keys'
END
script tests/emulator/run <<'END'
[[ $MACHINE != broken ]] && KEYS=$MACHINE exec "${@:2}"
END
for name in guard other slow; do
    script tests/area/$name.sh <<'END'
[[ -n $KEYS ]] || { echo 'SKIP [keys]: no keys'; exit 77; }
[[ $0 != */$STUBBED.sh ]]
END
done

# ends_with LINE VARIABLE=VALUE...
ends_with() {
    local status=0
    env MAKEFLAGS= KEYS= MACHINE=keys STUBBED= "${@:2}" .ci/run >out 2>&1 || status=$?
    [[ $(tail -n 1 out) == "$1" ]] || fail "with ${*:2}: $(cat out)"
    [[ "$status $1" == @('0 '*' 0 failed'*|'1 '*' '[1-9]' failed'*) ]] || fail "status $status with $1"
}
ends_with '6 passed, 0 failed, 0 skipped' KEYS=yes MACHINE=broken
ends_with '5 passed, 0 failed, 1 skipped'
ends_with '5 passed, 1 failed, 1 skipped' NO_GLIBC=yes
ends_with '4 passed, 1 failed, 1 skipped' STUBBED=other
ends_with '3 passed, 2 failed, 1 skipped' STUBBED=guard
ends_with '2 passed, 2 failed, 3 skipped' MACHINE=broken
ends_with '2 passed, 1 failed, 3 skipped' MACHINE=
