# shellcheck shell=bash
# What the heap's tests share.

# shellcheck disable=SC2034 # Tests read it.
ABORTED=134

# build [NAME [OPTION]...]: compiles NAME.c, by default the test's own, as ./NAME or ./main.
build() {
    gcc -D_GNU_SOURCE -O1 -g -w -fno-builtin -pthread -I"$ROOT" -o "${1:-main}" \
        "$HERE/${1:-$(basename "$0" .sh)}.c" "${@:2}"
}

colored() {
    cloison run --heap colored "$@"
}

quarantine() {
    cloison run --heap quarantine "$@"
}

# without FEATURE COMMAND...: see without.c.
without() {
    [[ -e without ]] || build without
    ./without "$@"
}

# The colored heap, as on a kernel that has no guard regions.
unguarded() {
    without guards cloison run --heap colored "$@"
}

# in_each_heap ARGUMENT...: the program prints "ok", and there is no message.
in_each_heap() {
    local heap
    for heap in colored unguarded quarantine; do
        expect_output ok "$heap" "$@"
    done
}
