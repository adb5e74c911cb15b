# shellcheck shell=bash
# Shared by the policy tests, which drive the library through small programs.

source "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

# build_driver NAME [ARGUMENT]...: ./NAME from NAME.c. Sources among the arguments replace the
# library's own objects.
build_driver() {
    cc -std=gnu11 -D_GNU_SOURCE -O1 -g -Wall -Wextra -I"$ROOT" -o "$1" "$HERE/$1.c" "${@:2}" \
        "$BUILD/obj/libtools.a" -lcjson
}

# refuses TEXT PLACE CAUSE: ./canonical fails on TEXT at LINE:COLUMN with a fixed string.
refuses() {
    printf '%b' "$1" >bad
    expect_failure "^bad:$2: failed to parse compartmentalization policy: " ./canonical bad
    grep -Fq -- "$3" failure.err || fail "the message for $1 lacks: $3"
}
