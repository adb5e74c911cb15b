#!/bin/bash
# Functions that run in a caller for the sake of its classes keep their sites, exceptions and ACLs.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

grant() {
    amend ".acls = [{subject: \"one\", permissions: \"rx\", symbols: $1}]"
}
classes='["@memory", "@strings", "@exceptions"]'

check_failures() {
    local how
    for how in length memory new; do
        expect_output "$(./main $how)" guarded $how
    done
}

build_way lazy
protect one confined "$(share one rw main heap lend_text lend_block)"
grant "$classes"
for run_with in '' '--heap quarantine'; do
    allowed sites
    allowed coroutine
    stopped 'writing the heap of main from one' another
    check_failures
done
run_with=
allowed number
stopped 'executing pthread_once from one' once

# Each of these grants what the library calls itself, and no more.
grant '["@memory", "@strings", "_ZTI*", "_ZSt*__throw_*", "__cxa_throw_bad_array_new_length"]'
check_failures
grant '["@exceptions", "@threads", "_Z*"]'
check_failures
allowed once
stopped 'executing strtol from one' number

for change in SETS_HANDLER REPLACES_NEW; do
    compile_with=-D$change build_way lazy
    protect one confined "$(share one rw main heap)"
    grant "$classes"
    check_failures
done
