#!/bin/bash
# The run on a later glibc skips only for a reason that the machine gives, fails if that glibc is
# not the one in use, and records each verdict under a name of its own. All else here is a stand-in.
source "$(dirname "$0")/../lib.sh"

mkdir -p bin tests/{new-glibc,support}
cp "$ROOT/tests/new-glibc/run" tests/new-glibc

# script FILE: writes it from standard input.
script() {
    cat <(echo '#!/bin/bash') - >"$1"
    chmod +x "$1"
}
script tests/support/lacks <<'END'
[[ $1 != "${LACKS:-}" ]] || echo "no $1"
END
script tests/new-glibc/enter <<'END'
exec "${@:2}"
END
script tests/run <<'END'
echo "PASS $1" >>"$TEST_VERDICTS"
END
script bin/apt-get <<<false
script bin/getconf <<<'echo glibc 2.41'

# records VERDICTS STATUS VARIABLE=VALUE...
records() {
    local status=0
    : >verdicts
    env PATH="$PWD/bin:$PATH" XDG_CACHE_HOME="$PWD/cache" DEBIAN_SUITE=later TEST_VERDICTS=verdicts \
        "${@:3}" tests/new-glibc/run core/spawn >out 2>&1 || status=$?
    [[ $(<verdicts) == "$1" && $status == "$2" ]] || fail "status $status with ${*:3}: $(cat verdicts out)"
}
for need in mount-namespace debian-source mirror; do
    records "SKIP new-glibc $need" 0 LACKS=$need
done
records '' 1
grep -q 'cannot download' out

mkdir -p cache/cloison-glibc/later/DEBIAN
echo 'Version: 2.41-12' >cache/cloison-glibc/later/DEBIAN/control
records 'PASS new-glibc/core/spawn' 0
records 'SKIP new-glibc glibc-below' 0 LACKS=glibc-below
script bin/getconf <<<'echo glibc 2.36'
records '' 1
grep -q 'get glibc 2.36, not 2.41' out
