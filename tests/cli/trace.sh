#!/bin/bash
# --trace writes a line for each crossing, indented by depth, with its process, thread, compartments
# and symbol.
source "$(dirname "$0")/../lib.sh"

source "$HERE/cli.sh"

check_trace() {
    expect_output compartments cloison run --trace trace.txt --stats stats.json ./main
    ! grep -Ev '^\[[0-9]+/[0-9]+\] +[^ ]+ -> [^ ]+: .+$' trace.txt || fail "a line has another form"
    check_json stats.json ".transitions == $(wc -l <trace.txt)"
    grep -m 1 -A 2 ': through_both$' trace.txt | cut -d ' ' -f 2- >nested
    sed 's/^ *//' nested | diff - <(printf '%s\n' "$1 -> $2: through_both" "$2 -> $3: two_call" \
        "$3 -> $1: twice")
    awk '{ match($0, /^ */) } NR > 1 && RLENGTH <= last { exit 1 } { last = RLENGTH }' nested ||
        fail "nested crossings are not indented: $(cat nested)"
    [[ $(grep ': through_both$' trace.txt | sort -u | wc -l) == 1 ]] || fail "the indent drifts"
}
build_sample
check_trace main libone.so libtwo.so

strip main
cloison run --trace trace.txt ./main >out
[[ $(grep -Ec 'libtwo.so -> main: .*0x[0-9a-f]+' trace.txt) == 3 ]] ||
    fail "a function with no name is not given by address"

build_sample split
check_trace main:main main:one main:two
