#!/bin/bash
# An unprivileged user clones what is committed, builds and installs it, deletes the clone, and does
# the main job.
source "$(dirname "$0")/../lib.sh"

source "$HERE/packaging.sh"

need git-checkout
# git trusts only a repository of the user's own.
git clone -q --bare --depth 1 "file://$ROOT" "$SCRATCH/home/cloison.git"
as_user git clone -q "file://$SCRATCH/home/cloison.git"
# Unoptimized and without the CHERI targets, it takes a fraction of the time.
as_user make -s -C cloison -j"$(nproc)" CFLAGS=-O0 CHERI_TARGETS= \
    install PREFIX="$SCRATCH/home/.local"
[[ -z $(as_user git -C cloison status --porcelain) ]] || fail "building changes the checkout"
rm -rf "$SCRATCH/home/cloison"
check_main_job "$SCRATCH/home/.local"
