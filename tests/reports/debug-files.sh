#!/bin/bash
# Lines come from the loaded file or its debug file. Otherwise a frame has its object and address.
source "$(dirname "$0")/../lib.sh"

source "$HERE/reports.sh"

echo '{"acls": [{"subject": "libtwo.so", "permissions": "x", "symbols": ["__cxa_finalize"]}]}' >acl.json
WHOLE=(inlined two_forbidden middle one_outer main)

report() {
    stops "${cloison:-cloison}" run --policy ../acl.json ./main "$@"
}

# check_address PATTERN FILE: the address on that line is one that addr2line takes.
check_address() {
    local address
    address=$(sed -En "s/^cloison:     $1$/\1/p" failure.err)
    addr2line -f -e "$2" "$address" | grep -q '^inlined$' || fail "no frame matches '$1'"
}

check_files() {
    LD_LIBRARY_PATH=. report leave
    expect_stack "${WHOLE[@]}"

    cp libtwo.so whole.so
    mkdir .debug
    objcopy --only-keep-debug libtwo.so .debug/two.debug
    objcopy --strip-all --add-gnu-debuglink=.debug/two.debug libtwo.so
    report
    expect_stack "${WHOLE[@]}"

    # A server that has the file is not asked.
    mkdir -p "server/buildid/$(readelf -n libtwo.so | sed -n 's/.*Build ID: //p')"
    mv .debug/two.debug "$(echo server/buildid/*)/debuginfo"
    DEBUGINFOD_URLS=file://$PWD/server DEBUGINFOD_CACHE_PATH=$PWD/fetched report
    check_address '#0 two_forbidden \(libtwo.so\+(0x.*)\)' whole.so

    # Another build has taken the library's place, and its lines would be wrong.
    gcc -g -O0 -shared -fPIC -D_GNU_SOURCE -DIN_TWO -I"$ROOT" -o other.so "$HERE/program.c"
    report replace
    check_address '#0 libtwo.so\+(0x.*)' whole.so
    expect_stack middle one_outer main
    cp whole.so libtwo.so

    # Where the helper cannot run, as in a sandbox, each crossing is still there.
    mkdir copy
    cp -RP "$BUILD"/{bin,lib,libexec} copy
    mv copy/libexec/cloison/cloison-helper{,.real}
    # shellcheck disable=SC2016 # For the other shell.
    printf '#!/bin/sh\n[ "$1" != stack ] && exec "$0.real" "$@"\n' >copy/libexec/cloison/cloison-helper
    chmod +x copy/libexec/cloison/cloison-helper
    cloison=copy/bin/cloison report
    [[ $(sed -En 's/^cloison:     #[0-9] (.*)\+0x.*/\1/p' failure.err | xargs) == 'main libone.so main'* ]] ||
        fail "the crossings are missing"
}
ways=lazy each_way check_files
