#!/bin/bash
# With one policy for several links, `check --strict` finds each pattern that matched in none.
source "$(dirname "$0")/linker.sh"

make_program -ffunction-sections -fdata-sections
compile tool.c <<<'int main(void) { return 0; }'

build() {
    local flags=(-B "$LINKER_FOLDER" '-Wl,--compartment-policy=policy.json,--allow-empty-compartments')
    policy "$1"
    gcc "${flags[@]}" -shared one.o two.o -o libparts.so
    gcc "${flags[@]}" main.o -L. -lparts -Wl,-rpath,"$PWD" -o main
    gcc "${flags[@]}" tool.o -o tool
}

# reports PATTERNS [OPTION]...: just those, each once.
reports() {
    local status=0 found
    cloison check --strict --json "${@:2}" ./main >report.json 2>messages || status=$?
    found=$(jq -r '[.warnings[].pattern] | join(" ")' report.json)
    [[ $found == "$1" && $status == $((${#1} > 0)) ]] || fail "'$found', not '$1': $(cat messages)"
}

good='"codec": {"files": ["one.o", "o*.o"], "symbols": ["two"]}, "front": {"files": ["main.o"]}'
build "{\"compartments\": {$good}}"
reports ''
reports '' --policy policy.json

build '{"compartments": {"codec": {"files": ["one.o", "too.o"], "symbols": ["two", "one.o"]},
    "lost": {"files": ["codek.o"]}, "maybe": {"files": ["plugin.o"], "optional": true}},
    "acls": [{"subject": "kodec", "permissions": "x", "symbols": ["free"]},
             {"subject": "maybe", "permissions": "x", "symbols": ["free"]}]}'
reports 'too.o one.o codek.o kodec'
reports 'too.o one.o codek.o kodec' --policy policy.json --with .
grep -q '^cloison: warning: policy.json:1:[0-9]*: "too.o" matches nothing' messages
cloison check ./main >/dev/null

echo '== a compartment that lies in another program' >&2
build '{"compartments": {"both": {"files": ["one.o", "tool.o"]}}}'
reports tool.o
reports '' --with tool
expect_status 125 'with absent: No such file' cloison check --with absent ./main
expect_status 125 'with main.o: nothing there was linked with a policy' cloison check --with main.o ./main

echo '== without the option, the error names it; an optional compartment needs none' >&2
by_file one tool
refused 'no output sections for compartment tool.*--allow-empty-compartments' -shared one.o two.o
policy '{"compartments": {"tool": {"files": ["tool.o"], "optional": true}}}'
link -shared one.o two.o

echo '== the link knows the compartments of a library, as a run does' >&2
grant='{"compartments": {"codec": {"files": ["one.o"]}, "front": {"files": ["main.o"]}},
    "acls": [{"subject": "front", "permissions": "x", "symbols": ["printf"], "compartments": ["NAME"]}]}'
build "${grant/NAME/libparts.so:codec}"
prints 42 cloison run ./main
policy "${grant/NAME/libparts.so}"
refused 'policy forbids executing one from compartment front' main.o -L. -lparts -Wl,--allow-empty-compartments
