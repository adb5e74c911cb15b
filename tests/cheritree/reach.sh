# shellcheck shell=bash
# What the tests of cheritree share.

need_gdb
# shellcheck disable=SC2034 # ways.sh reads them.
compile_with=-g link_with="-L$BUILD/lib -Wl,-rpath,$BUILD/lib -lcloison"

# reach ARGUMENT...: leaves the report in reach.json and the summary in reach.out.
reach() {
    rm -f reach.json
    cheritree --json reach.json "$@" >reach.out 2>reach.err ||
        fail "status $? from cheritree $*: $(cat reach.err)"
    [[ ! -s reach.err ]] || fail "messages from cheritree $*: $(cat reach.err)"
    python3 "$HERE/report.py" reach.json >found
}

# The file `found` has the lines of `expected` and no others, apart from roots and stack frames.
same_as_expected() {
    grep -v ' stack$' found | diff -u <(sort expected) - >&2 ||
        fail "other intervals than expected: $(cat reach.out)"
}

# expect_frames NAME...: the frames of other compartments that it reaches.
expect_frames() {
    local frames
    frames=$(jq -r '.intervals[] | select(.kind == "stack" and .name != "its own stack") | .name' \
        reach.json | sed 's/^the frame of //' | sort | paste -sd ' ')
    [[ $frames == "$*" ]] || fail "it reaches the frames '$frames', not '$*': $(cat reach.out)"
}

# expect_text FILE TEXT...: each is part of a line.
expect_text() {
    local text
    for text in "${@:2}"; do
        grep -Fq -- "$text" "$1" || fail "$1 lacks '$text': $(cat "$1")"
    done
}

# render PAGE: prints the document as Chromium has it, once its scripts have run.
render() {
    need package chromium
    # The page is a local file of our own, and Chromium's sandbox does not start as root.
    HOME=$PWD timeout 120 "$(command -v chromium chromium-browser google-chrome | head -n 1)" \
        --headless --no-sandbox --disable-gpu --window-size=1500,900 \
        --disable-background-networking --host-resolver-rules='MAP * ~NOTFOUND' \
        --user-data-dir="$PWD/profile" --dump-dom "file://$PWD/$1" 2>browser.err ||
        fail "$(cat browser.err)"
}

# await FILE: a program in the background makes it when it is ready.
await() {
    for _ in {1..600}; do
        [[ ! -e $1 ]] || return 0
        sleep 0.05
    done
    fail "$1 has not appeared"
}
