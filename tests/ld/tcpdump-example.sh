#!/bin/bash
# The tcpdump example passes its own checks, and its ACLs keep a dissector from opening a file.
source "$(dirname "$0")/linker.sh"

example=$ROOT/examples/tcpdump
if [[ -z ${TCPDUMP_SRC:-} ]]; then
    need mirror tcpdump
    "$ROOT/scripts/fetch-source" tcpdump source
    export TCPDUMP_SRC=$PWD/source
fi
# A tree of its own, so that the example's builds go away with the test.
mkdir tree
ln -s "$BUILD"/{bin,include,lib} tree
BUILD=$PWD/tree "$example/run" >report
grep -Eq 'own.pcap, and [1-9][0-9]+ packets cut short' report
! has keys || grep -q 'with each dissector confined' report || fail "no dissector was confined"
made=$PWD/tree/examples/tcpdump
read_table "$made/split/libnetdissect.so"
owns print-nfs Parse_fh
owns print-smb smb_fdata
owns signature signature_verify

compile print-http.c -include stdio.h -include stdlib.h <<<'
    void http_print(void) { system(fgets(malloc(9), 9, fopen("command", "r"))); }'
cp "$example/policy.json" .
refused 'policy forbids' -shared print-http.o -Wl,--compartment-policy="$made/dissectors.json" \
    -Wl,--whole-archive,--allow-multiple-definition "$made/ordinary/libnetdissect.a" \
    -Wl,--no-whole-archive
errors 3 'executing '{system,fopen,fgets}' from compartment print-http'

# The study is tested here so that tcpdump is built only once.
need_gdb
BUILD=$PWD/tree "$example/study" --built >report
grep -Eq '^  2\. ndo->ndo_early_end.*, demangled = ' report || fail "$(cat report)"
jq -s 'map(.reachable_bytes), map(any(.intervals[]; .name == "the frame of pretty_print_packet"))' \
    "$made"/study/{plain,split,sealed}.json | jq -s . >figures.json
check_json figures.json '.[0][0] > 50 * .[0][1] and .[0][1] > .[0][2] and .[1][1:] == [true, false]'
