#!/bin/bash
# Code that seems to be there for copying still has its gate in a guarded library, even a prepared one.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

build_way lazy
protect one confined
stopped 'writing the data of main from one' blob
stopped 'writing the data of main from one' stub

cloison prepare --cache prepared ./libone.so
CLOISON_CACHE=$PWD/prepared expect_refusal 134 'writing the data of main from one' guarded blob

echo '{"compartments": {"main": {"libraries": ["main"], "private": true}}}' >policy.json
stopped 'writing the data of main from libone.so' blob
