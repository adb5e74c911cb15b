#!/bin/bash
# With keys, the loader's system calls for a library take no signal, however it was started.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

echo 'int main(void) { return 0; }' | cc -xc -o main - -Wl,--no-as-needed -lm -l:libz.so.1
echo '{"compartments": {"z": {"libraries": ["libz.so.1"], "confined": true}}}' >policy.json
loader=$(readelf -l main | sed -n 's/.*interpreter: \(.*\)]/\1/p')
for through in '' "$loader"; do
    cloison run --policy policy.json --stats stats.json -- ${through:+"$through"} ./main
    # Each of the three libraries takes at least eight calls.
    jq -e '.traps.system_call < 12' stats.json
done
