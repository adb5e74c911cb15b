#!/bin/bash
# --find lists each copy of a secret once, with both verdicts, and keeps the secret out of reports.
source "$(dirname "$0")/../lib.sh"

source "$HERE/reach.sh"

SECRET=abcde-secret-123456789
build_way lazy

# search STATUS ARGUMENT...: the copies are just those that the program has printed. They are left
# in `copies`, as NAME OWNER KIND STATE POINTERS:HARDWARE.
search() {
    local status=0
    cheritree --json reach.json "${@:2}" >reach.out 2>reach.err || status=$?
    ((status == $1)) || fail "status $status from cheritree ${*:2}: $(cat reach.out reach.err)"
    grep -E '^0x[0-9a-f]+ [a-z]+$' reach.out | sort >placed || cp printed placed
    jq -r '.find[0].copies[] |
        "\(.address) \(.owner) \(.kind) \(.state) \(.permissions):\(.hardware_permissions)"' \
        reach.json | sort >listed
    diff <(cut -d ' ' -f 1 placed) <(cut -d ' ' -f 1 listed) >&2 || fail "$(cat reach.out)"
    join placed listed | cut -d ' ' -f 2- >copies
}

expect_copies() {
    local line
    for line; do
        grep -Fqx -- "$line" copies || fail "no copy '$line' among: $(cat copies)"
    done
}

# verdicts_hold ARGUMENT...: in a run under the policy, libone can read just the copies it was said to.
verdicts_hold() {
    local name verdict outcome
    while read -r name _ _ _ verdict; do
        outcome=allowed
        (PEEK=$name cloison run --policy policy.json "$@" || exit) &>/dev/null || outcome=stopped
        [[ $outcome:${verdict#*:} == @(allowed:r*|stopped:) ]] || fail "$name is $verdict, but was $outcome"
    done <copies
}

search 1 --at one_visit --find $SECRET --html reach.html --svg reach.svg ./main
expect_copies 'shown main heap live rw:rw' 'large main heap live :rw' 'variable main data live :rw' \
    'tls main data live :rw' 'frame main stack live :rw' 'other libtwo.so heap live :rw' \
    'sparse [unowned] mapping live :rw' 'split [unowned] mapping live :rw' \
    'closed [unowned] mapping live :' 'dead main stack unused :rw'
expect_text reach.out 'a block of 50 bytes from make_token (find.c:' 'the variable variable' \
    'local, in the frame of main' 'dead stack' 'shown (register rdi of one_visit)' \
    'it is not confined, so it can read everything' \
    'libone.so can read the secret: the hardware lets it read 11 of 12 copies, and it holds a pointer to 1.'
check_json reach.json '.find[0] | .readable and (.copies[0] | .pointers == 2 and (.path | length) == 2)'
if grep -F "${SECRET:0:12}" reach.*; then fail "a report shows the secret"; fi

echo '== a freed block' >&2
search 1 --at one_visit --heap quarantine --find $SECRET ./main freed
expect_copies 'freed main heap freed :rw' 'shown main heap live rw:rw'
expect_text reach.out 'a freed block of 200 bytes from main (find.c:'

search 1 --at one_visit --heap none --find $SECRET ./main stale
expect_copies 'stale [unowned] heap unknown rw:rw'

echo '== files as people save them, and several secrets' >&2
printf '\xef\xbb\xbf%s\r\n' $SECRET >saved
search 1 --at one_visit --find-file saved --find absent-from-memory ./main
expect_text reach.out 'can read the secret in saved' 'No copy of secret 2 is in memory'
printf '\0\0\0%s\0' $SECRET >binary
cheritree --at one_visit --find-file binary --json reach.json ./main >reach.out || true
check_json reach.json '[.find[0].copies[] | select(.description == "the variable variable")] | length == 1'
cheritree --at one_visit --find absent-from-memory ./main >reach.out

echo '== a name that holds the secret' >&2
cheritree --at one_visit --find make_token --find $SECRET --json reach.json --html reach.html ./main \
    >reach.out || true
expect_text reach.out 'a block of 50 bytes from *** (find.c:'
if grep -F make_token reach.{out,json,html}; then fail "a report shows the secret"; fi

echo '== what cannot be searched for' >&2
refused() {
    expect_status 125 "^cheritree: --find-file.* bad.*$1" cheritree --at one_visit --find-file bad ./main
}
refused 'No such file'
echo >bad
refused 'it is empty'
head -c 32 /dev/zero >bad
refused 'only zeros'
head -c $((2 ** 20 + 1)) /dev/zero >bad
refused 'more than 1048576 bytes'
iconv -t UTF-16 <<<$SECRET >bad
refused UTF-16
printf '\1\1' >bad
expect_status 125 'more than 100000 copies' cheritree --at one_visit --find-file bad ./main >/dev/null
expect_status 125 'named twice' cheritree --at one_visit --find-file saved --json saved ./main

if has keys; then
    echo '== confined, and with one site shared' >&2
    one='"compartments": {"one": {"libraries": ["libone.so"], "confined": true}}'
    echo "{$one}" >policy.json
    search 1 --policy policy.json --heap quarantine --at one_visit --find $SECRET ./main freed
    expect_copies 'shown main heap live rw:' 'large main heap live :' 'variable main data live :' \
        'frame main stack live :' 'other libtwo.so heap live :' 'sparse main mapping live :' \
        'dead main stack unused :' 'freed main heap freed :'
    # TLS is open to all.
    expect_copies 'tls main data live :rw'
    expect_text reach.out 'read 2 of 13 copies'
    verdicts_hold --heap quarantine ./main freed
    echo "{$one, \"shares\": [{\"subject\": \"one\", \"permissions\": \"r\", \"owner\": \"main\",
        \"regions\": [\"heap\"], \"sites\": [\"make_token\"]}]}" >policy.json
    search 1 --policy policy.json --heap quarantine --at one_visit --find $SECRET ./main
    expect_copies 'shown main heap live rw:r' 'large main heap live :'
    verdicts_hold --heap quarantine ./main
fi

echo '== a core file, and the heap of the C library' >&2
need core-files
bash -c 'ulimit -c unlimited && ABORT=1 cloison run ./main freed; true' 2>/dev/null | sort >printed
cores=(core*)
search 1 --core "${cores[0]}" --find $SECRET
expect_copies 'freed [unowned] heap unknown :rw' 'dead main stack unused :rw'
expect_text reach.out "the C library's heap, in a live or a freed block"
