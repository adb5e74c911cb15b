#!/bin/bash
# A share with `frames` opens those functions' frames and what they call, to its own subject alone.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

address_of() {
    nm main | awk -v name="$1" '$3 == name {print "0x" $1}'
}

check_frames() {
    jq -n '{compartments: {one: {libraries: ["libone.so"], confined: true},
                           two: {libraries: ["libtwo.so"], confined: true}},
            shares: [{subject: "one", permissions: "rw", owner: "main", regions: ["stack"], frames: ["lent_*"]},
                     {subject: "two", permissions: "rw", owner: "main", regions: ["stack"], frames: ["for_two*"]}]}' >policy.json
    allowed all
    expect_output "$(./main 5)" guarded 5
    stopped 'writing the stack of main from two' older
    grep -qF '"frames": ["lent_outer"]' failure.err
    stopped 'changing a saved return address into lent_misreturning' return
    expect_refusal 134 'policy forbids a jump into the runtime from one' guarded forged
    allowed patched
    amend '.acls = [{subject: "one", permissions: "rx", compartments: ["*"]}]'
    stopped 'writing the data of main from one' inner $(($(address_of lent_inner) - $(address_of reached)))
    amend 'del(.acls) | .shares[0].permissions = "r"'
    stopped 'writing the stack of main from one' all

    amend '.shares[0].regions = ["heap"]'
    expect_failure 'frames narrow the "stack" region' cloison check --policy policy.json
    amend '.shares[0] |= (del(.frames) | .regions = ["data"] | .variables = ["main+0x40:many"])'
    expect_failure '0xADDRESS:SIZE' cloison check --policy policy.json

    rm policy.json
    cloison learn -o policy.json -- ./main all >/dev/null
    check_json policy.json '[.shares[] | select(.regions == ["stack"]) | .frames] | length > 0 and all'
    allowed all
}
ways='lazy fixed' each_way check_frames
