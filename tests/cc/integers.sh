#!/bin/bash
# intptr_t, addresses and __int128 compute as they do natively, whatever the optimizer knows of them.
source "$(dirname "$0")/cc.sh"

check() {
    agrees_with_native -fwrapv -Wno-tautological-compare
}

on_each_target check
