#!/bin/bash
# Compiled C gives the native results: calls, intptr_t, copies of pointers, stacks and extensions.
source "$(dirname "$0")/cc.sh"

on_each_target agrees_with_native
