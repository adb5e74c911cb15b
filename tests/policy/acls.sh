#!/bin/bash
# ACLs, trust and export lists mean what they mean to CHERI lld and CheriBSD.
source "$(dirname "$0")/policy.sh"

build_driver acls
./acls
