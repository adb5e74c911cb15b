#!/bin/bash
# Atomic operations give the native results, on pointers and on objects of any size.
source "$(dirname "$0")/cc.sh"

check() {
    agrees_with_native -latomic -Wno-atomic-alignment
}

on_each_target check
