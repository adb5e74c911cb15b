# shellcheck shell=bash
# What the command-line tests share.

# Builds sample.c as ./main.
build_sample() {
    sources=sample build_way "${1:-lazy}"
}

# The crossings that sample.c always makes.
# shellcheck disable=SC2034 # Tests read it.
SAMPLE_CROSSINGS=(main-one=4 one-two=3 two-main=3)

# ./main, built from sample.c, runs in its compartments and makes those crossings.
check_run() {
    expect_output compartments cloison run --stats stats.json ./main
    check_crossings stats.json "${SAMPLE_CROSSINGS[@]}"
}

# copy_tree FOLDER: copies what an installation holds.
copy_tree() {
    mkdir -p "$1"
    cp -a "$BUILD"/{bin,lib,libexec,share} "$1"
}

# change_bytes FILE OFFSET BYTES: BYTES is in printf's notation.
change_bytes() {
    printf '%b' "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

NOBODY=65534
as_nobody() {
    setpriv --reuid=$NOBODY --regid=$NOBODY --clear-groups "$@"
}
