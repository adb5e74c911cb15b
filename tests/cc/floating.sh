#!/bin/bash
# Floating point gives the native bits, in software and on Morello's registers.
source "$(dirname "$0")/cc.sh"

on_each_target agrees_with_native
