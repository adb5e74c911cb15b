#!/bin/bash
# Learned policies confine libraries of stock programs, and hold on other inputs.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

# learn LIBRARY COMMAND...: adds what COMMAND needs of LIBRARY to LIBRARY.json.
learn() {
    echo "{\"compartments\": {\"$1\": {\"libraries\": [\"$1.so*\"], \"confined\": true}}}" >start.json
    cloison learn --policy start.json -o "$1.json" -- "${@:2}" >learn.out 2>learn.err ||
        fail "$(cat learn.err)"
}

holds() {
    check_json "$1.json" ".compartments[\"$1\"].confined"
    run_with="--policy $1.json" same_as_native "${@:2}"
    check_json stats.json "[.edges[] | select(.callee == \"$1\")] | length > 0"
    # Plain XML needs none of its shares.
    [[ $1 != libxml2 ]] && jq -e '.shares | any(.[]?; .permissions == "rw")' "$1.json" >&2 || return 0
    # The shares are what makes it work.
    jq 'del(.shares)' "$1.json" >unshared.json
    expect_failure "policy forbids .* from $1" cloison run --policy unshared.json -- "${@:2}" >/dev/null
}

"$ROOT/examples/demo/make_capture.py" small.pcap 20
"$ROOT/examples/demo/make_capture.py" large.pcap 300
learn libpcap tcpdump -n -r small.pcap 'tcp port 80'
holds libpcap tcpdump -nvvv -r large.pcap 'udp or icmp'

echo '<a x="1"><b>text &amp; more</b><!-- c --></a>' >small.xml
for number in {1..200}; do
    echo "<item id=\"$number\"><name>n&#233; $number</name><empty/></item>"
done | cat <(echo '<?xml version="1.0"?><list>') - <(echo '</list>') >large.xml
learn libxml2 xmllint --format small.xml
holds libxml2 xmllint --format large.xml

export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_SYSTEM=/dev/null
git init -q .
learn libz git hash-object -w small.xml
learn libz git cat-file -p "$(git hash-object small.xml)"
holds libz git cat-file -p "$(git hash-object -w large.xml)"

# clip NAME WIDTH HEIGHT FRAMES: encodes noise.
clip() {
    python3 -c 'import random, sys; sys.stdout.buffer.write(random.Random(1).randbytes(int(sys.argv[1])))' \
        $(($2 * $3 * $4 * 3 / 2)) >"$1.yuv"
    aomenc -q --ivf --i420 -w "$2" -h "$3" --cpu-used=9 --rt -o "$1.ivf" "$1.yuv"
}
clip small 64 64 3
clip large 160 96 10
# QEMU 7.2 gets its AVX2 code wrong.
learn libdav1d dav1d -q --cpumask ssse3 --threads 2 -i small.ivf --muxer md5 -o -
holds libdav1d dav1d -q --cpumask ssse3 --threads 4 -i large.ivf --muxer md5 -o -
