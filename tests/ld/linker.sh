# shellcheck shell=bash
# Sourced by the linker's tests. Most link a file and then ask about its table (see dump.c).
source "$(dirname "$0")/../lib.sh"

LINKER_FOLDER=$(cloison-ld --print-dir)
DUMP=${TEST_FIXTURES:-$SCRATCH}/dump-table
if [[ ! -e $DUMP ]]; then
    mkdir -p "${DUMP%/*}"
    gcc -I"$ROOT" -o "$DUMP.$$" "$HERE/dump.c" "$ROOT/formats/embed/reader.c" -lelf
    mv "$DUMP.$$" "$DUMP"
fi

# compile SOURCE [FLAG]... <TEXT: writes SOURCE and makes its object, with $cc or else gcc.
compile() {
    mkdir -p "$(dirname "$1")"
    cat >"$1"
    "${cc:-gcc}" -O1 -fPIC -Wa,--noexecstack "${@:2}" -c "$1" -o "${1%.*}.o"
}

policy() {
    echo "$1" >policy.json
}

# by_file NAME... [-- ACLS]: a policy that puts each NAME.o in the compartment NAME.
by_file() {
    local rules=
    while (($#)) && [[ $1 != -- ]]; do
        rules+="${rules:+, }\"$1\": {\"files\": [\"$1.o\"]}"
        shift
    done
    policy "{\"compartments\": {$rules}, \"acls\": [${2:-}]}"
}

# Reads the table of a file, and checks that each function is where the symbol table says.
read_table() {
    "$DUMP" "$1" >table
    awk '$1 == "address" { wanted[$2 " " $3] }
         $1 == "symbol" { sub("@.*", "", $2); delete wanted[$2 " " $NF]; any = 1 }
         END { if (any) for (row in wanted) { print "misplaced: " row; exit 1 } }' table >&2
}

# link ARGUMENT...: links ./out by policy.json, with $driver or else gcc, and reads its table.
link() {
    "${driver:-gcc}" -B "$LINKER_FOLDER" -Wl,--compartment-policy=policy.json -o out "$@" &&
        read_table out
}

# embeds LINE...: each pattern matches a whole line of the table.
embeds() {
    local line
    for line; do
        grep -Eqx -- "$line" table || fail "no '$line' in: $(grep -v '^address' table)"
    done
}

lacks() {
    ! grep -Ex -- "$1" table || fail "the table has '$1'"
}

# owns COMPARTMENT SYMBOL...
owns() {
    local symbol
    for symbol in "${@:2}"; do
        embeds "symbol $symbol $1 [0-9]+"
    done
}

# refused PATTERN ARGUMENT...: the link fails with that message, and makes no output.
refused() {
    rm -f out
    expect_failure "$1" link "${@:2}"
    [[ ! -e out ]] || fail "a failed link left an output"
}

# errors COUNT [PATTERN]...: the last refusal had that many errors, these among them.
errors() {
    local pattern
    (($(grep -c '^cloison-ld: error: ' failure.err) == $1)) || fail "there are not $1 errors"
    for pattern in "${@:2}"; do
        grep -Eq -- "$pattern" failure.err || fail "no error matches '$pattern'"
    done
}

# make_program [FLAG]...: main.o, one.o and two.o, which together print 42.
# shellcheck disable=SC2120 # Few tests have flags.
make_program() {
    compile main.c "$@" <<<'int one(int); int printf(const char *, ...);
        int main(void) { printf("%d\n", one(20)); }'
    compile one.c "$@" <<<'int two(int); int calls; int one(int x) { return two(x) + ++calls + 1; }'
    compile two.c "$@" <<<'int factor = 2; int two(int x) { return factor * x; }'
}

prints() {
    local output
    output=$("${@:2}")
    [[ $output == "$1" ]] || fail "${*:2} printed '$output', not '$1'"
}
