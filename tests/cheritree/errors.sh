#!/bin/bash
# Each mistake gets a message that names its cause, and no report is left half written.
source "$(dirname "$0")/../lib.sh"

source "$HERE/reach.sh"

refused() {
    expect_status 125 "^cheritree: .*$1" cheritree "${@:2}" >out
    [[ ! -s out ]] || fail "cheritree ${*:2} prints: $(cat out)"
}

cheritree --help | grep -q -e --budget
refused 'give one of --at, --pid'
refused 'give one of --at, --pid' --pid 1 --core x
refused "unknown option '--form'" --form x
refused '--at needs a value' --at
refused 'no program was named' --at main
refused '--hit 0: it must be a number from 1' --at main --hit 0 true
refused '--pid 12x: it must be a number' --pid 12x
refused '--policy goes only with --at' --policy x --pid 1
refused '--json may be given only once' --json a --json b --pid 1
refused '--budget lots: it must be a size' --budget lots --pid 1
refused 'percent goes only with --diff' --budget 5% --pid 1

echo '== a missing function is told before the program does anything' >&2
refused '--at no_such_function: there is no function of that name in echo' \
    --at no_such_function --json missing.json echo ran
refused 'it is an IFUNC' --at strlen echo ran
expect_status 127 'cannot run ./absent' cheritree --at main ./absent
echo '{' >broken.json
expect_status 125 'broken.json:[0-9]+:[0-9]+' cheritree --policy broken.json --at main true
gcc -static -x c -o static - <<<'int main(void) { return 0; }'
expect_status 126 'it is statically linked' cheritree --at main ./static

echo '== processes and core files' >&2
refused "process $$: it is not running under Cloison" --pid $$
refused 'there is no such process' --pid "$(($(cat /proc/sys/kernel/pid_max) + 1))"
refused 'absent: No such file' --core absent
refused 'broken.json: it is not a core file' --core broken.json
refused 'static: it is not a core file' --core static
refused 'it is not a core file' --core .
run_gdb -ex starti -ex 'gcore native.core' ./static
refused 'native.core: it is of a process that was not under Cloison' --core native.core

echo '== reports' >&2
echo old >kept.json
refused 'no such compartment; there are \[libc\], echo' --at exit --from x --json kept.json echo
refused '--why no_such_thing: there is no compartment or symbol' --at exit --why no_such_thing \
    --json kept.json echo
refused 'cannot write absent/a.svg: No such file' --at exit --svg absent/a.svg echo ran
refused 'kept.json: it is named twice' --at exit --policy kept.json --json ./kept.json echo
refused 'a: it is named twice' --at exit --html a --json a echo
refused 'cannot write /dev/full: No space' --at exit --json /dev/full true
[[ $(cat kept.json) == old && ! -e missing.json && -z $(find . -name '*.part') ]] || fail "$(ls)"
cheritree --at exit --json - true | jq -e '.from == "[libc]"'

echo "== without the colored heap, the report says that its bounds are loose" >&2
cloison run -- sh -c ': >ready; read -r _' < <(await loose.json) &
await ready
cheritree --pid $! --json loose.json >out 2>err
expect_text err 'for exact bounds, start it with --heap colored'
check_json loose.json '(.caveats | length == 1) and .writable_bytes > 100000'
