#!/bin/bash
# A protection that cannot be given is refused, never dropped.
source "$(dirname "$0")/../lib.sh"

refuse() {
    echo "$2" >policy.json
    expect_refusal 125 "$1" cloison run --policy policy.json -- echo ran
}
refuse confined '{"compartments": {"c": {"libraries": ["echo"], "confined": true}}}'
refuse private '{"compartments": {"c": {"libraries": ["echo"], "private": true}}}'
refuse shares '{"shares": [{"subject": "a", "permissions": "r", "owner": "b", "regions": ["heap"]}]}'
