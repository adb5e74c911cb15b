#!/bin/bash
# An unconfined library that a confined one calls has only its caller's rights, unless it is a deputy.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

echo 'void plugin_fill(char *place) { *place = 1; }' | gcc -shared -fPIC -o libthree.so -x c -

check_deputies() {
    protect one confined
    allowed own
    allowed callback
    stopped 'writing the data of main from one' direct
    stopped 'writing the data of main from one' further
    stopped '(read|writ)ing the data of libtwo.so from one' state
    stopped 'one to hand two_fill to pthread_create: libtwo.so would act for it' thread
    stopped 'one to hand two_count to .*signal: libtwo.so would act for it' handler
    stopped 'writing the data of main from one' destructor

    protect one confined "$(share three rw one stack | jq -c '.frames = ["lend_frame"]')"
    amend '.compartments.three = {libraries: ["libthree.so"], confined: true}'
    allowed lent-own
    stopped 'writing the stack of one from three' lent-borrowers

    protect one confined
    amend '.syscalls = [{subject: "one", allow: []}]'
    stopped 'the system call openat from one' open

    amend '.paths = [{subject: "libtwo.so", permissions: "r", allow: ["*"]}]'
    stopped 'the system call openat from one' open
    amend '.paths = [{subject: "one", permissions: "r", allow: []}] | .syscalls[0].subject = "libtwo.so" |
        .syscalls[0].allow = ["openat"]'
    stopped 'reading the path /dev/null from one' open

    amend '.compartments["libtwo.so"] = {deputy: true}'
    for route in direct further state open thread handler destructor; do
        allowed $route
    done
    cloison check --json --policy policy.json ./main >report.json
    check_json report.json '[.exposures[].message] | any(contains("libtwo.so is a deputy"))'
}

# A part of the caller's own object is not another library, and keeps its own rights.
check_parts() {
    echo '{"compartments": {"libboth.so:one": {"confined": true}}}' >policy.json
    allowed state
}

link_with="-Wl,--no-as-needed,-rpath,$PWD -L$PWD -lthree"
each_way check_deputies
ways=split-library each_way check_parts
