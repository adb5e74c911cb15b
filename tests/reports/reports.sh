# shellcheck shell=bash
# What the tests of stacks in reports share.

# shellcheck disable=SC2034 # ways.sh reads them.
sources=${sources:-program} compile_with=-g

# stops COMMAND...: leaves its report in failure.err.
stops() {
    expect_status 134 '^cloison: ' "$@" >out
}

# expect_stack FUNCTION...: the last stack in failure.err has these, at the lines that say so in a
# comment. Frames outside the test's own source are left out.
expect_stack() {
    local found line function file
    found=$(tac failure.err | sed '/ #0 /q' | tac |
        sed -En "s|^cloison:     #[0-9]+ (.*) at (.*/$sources\.c+):([0-9]+) \(.*\)$|\3 \2 \1|p")
    [[ $(cut -d' ' -f3- <<<"$found" | xargs -d'\n') == "$*" ]] || fail "the stack is not: $*"
    while read -r line file function; do
        sed -n "${line}p" "$file" | grep -q '// reported' || fail "$function at line $line"
    done <<<"$found"
}
