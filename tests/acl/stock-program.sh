#!/bin/bash
# The system's tcpdump runs with libpcap limited to what an audit of it reports, and stops when one
# of those grants is taken away.
source "$(dirname "$0")/../lib.sh"

source "$HERE/acl.sh"

PATH=$PATH:/usr/sbin
"$ROOT/examples/demo/make_capture.py" capture.pcap 100
read_capture=(tcpdump -nvvv -r capture.pcap)
grant_libpcap() {
    policy "{\"acls\": [$(grant 'libpcap.so*' rx "$@"),
        {\"subject\": \"libpcap.so*\", \"permissions\": \"x\", \"compartments\": [\"tcpdump\"]}]}"
}

grant_libpcap none
cloison run --audit --policy policy.json -- "${read_capture[@]}" >audit.out 2>audit.err
mapfile -t needed < <(sed -En 's/^cloison: policy forbids [a-z]+ ([^ ]+) from.*/\1/p' audit.err)
grant_libpcap "${needed[@]}"
expect_allowed "${read_capture[@]}"

mapfile -t fewer < <(printf '%s\n' "${needed[@]}" | grep -v fopen)
grant_libpcap "${fewer[@]}"
expect_violation 'executing [_A-Z]*fopen(64)? from libpcap' "${read_capture[@]}"
