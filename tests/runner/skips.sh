#!/bin/bash
# A skip counts only if the machine confirms its reason. Under CI, a package that it should have
# installed is no reason.
source "$(dirname "$0")/../lib.sh"

# verdict_is VERDICT BODY: tests/run gives that verdict to a test with that body.
verdict_is() {
    local status=0
    printf '#!/bin/bash\nsource %q\n%s\n' "$ROOT/tests/lib.sh" "$2" >sample.sh
    chmod +x sample.sh
    rm -f verdicts
    TEST_VERDICTS=verdicts "$ROOT/tests/run" "$PWD/sample.sh" >out || status=$?
    [[ $(<verdicts) == "$1 $PWD/sample"* ]] || fail "no $1 for '$2': $(cat out)"
    [[ $1-$status == @(FAIL-1|PASS-0|SKIP-0) ]] || fail "status $status with $1"
}

verdict_is PASS 'need cpu sse2'
verdict_is SKIP 'need cpu imaginary; false'
grep -q '^SKIP .*: this processor has no imaginary$' out
grep -qx '0 passed, 0 failed, 1 skipped' out
grep -q 'sample cpu$' verdicts

verdict_is FAIL 'exit 77'
grep -q 'skipped for no reason that the machine confirms' out
verdict_is FAIL 'echo "SKIP [cpu sse2]: this processor has no sse2"; exit 77'
verdict_is FAIL 'echo "SKIP [luck]: there is none"; exit 77'
verdict_is FAIL 'need luck'
verdict_is FAIL 'need cpu'
verdict_is FAIL 'has luck || true'
# What a test does to its own surroundings says nothing of the machine.
WAYS='' verdict_is FAIL 'WAYS=fixed need ways lazy'
WAYS=fixed verdict_is SKIP 'need ways lazy'

mkdir mocks
printf '#!/bin/sh\nexit 1\n' | tee mocks/{clang,gcc} >/dev/null
chmod +x mocks/*
PATH=$PWD/mocks:$PATH
CI='' verdict_is SKIP 'need package clang'
CI=true verdict_is FAIL 'need package clang'
grep -q 'CI installs it from scripts/packages' out
# A probe that cannot be built has found nothing lacking.
verdict_is FAIL 'need seccomp'
