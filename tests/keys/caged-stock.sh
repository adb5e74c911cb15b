#!/bin/bash
# Stock libraries work in a cage, on other input than they were learned from.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

# holds LIBRARIES SUFFIX COMMAND...: learns from small.SUFFIX, and runs on large.SUFFIX.
holds() {
    jq -n --arg names "$1" \
        '{compartments: {cage: {libraries: $names | split(" ") | map(. + ".so*"), caged: true}}}' >start.json
    rm -f policy.json
    cloison learn --policy start.json -o policy.json -- "${@:3}" "small.$2" >/dev/null 2>learn.err ||
        fail "$(cat learn.err)"
    run_with='--policy policy.json' same_as_native "${@:3}" "large.$2"
    check_json stats.json '[.edges[] | select(.callee == "cage")] | length > 0'
    cloison check --json --policy policy.json "$3" >check.json
    check_json check.json '.compartments[] | select(.name == "cage") | .caged'
}

for size in small large; do
    count=$([[ $size == small ]] && echo 20 || echo 300)
    seq -f '<item id="%g">n&#233;</item>' "$count" | cat <(echo '<list>') - <(echo '</list>') >$size.xml
    xz -T2 --block-size=200 -c $size.xml >$size.xz
    jq -n "[range($count) | {id: ., name: \"n\\(.)\"}]" >$size.json
    { echo "P5 $count $count 255" && head -c $((count * count)) /dev/urandom; } | cjpeg >$size.jpg
    { echo $'YUV4MPEG2 W32 H32 F1:1 Ip C420\nFRAME' && head -c 1536 /dev/urandom; } >$size.y4m
    aomenc -q --ivf --cpu-used=8 -o $size.ivf $size.y4m
    bzip2 -c $size.xml >$size.bz2
    "$ROOT/examples/demo/make_capture.py" $size.pcap "$count"
    python3 - "$count" >$size.png <<'END'
import random, struct, sys, zlib
side = int(sys.argv[1])
rows = b"".join(b"\0" + random.Random(row).randbytes(side) for row in range(side))
sys.stdout.buffer.write(b"\x89PNG\r\n\x1a\n")
for chunk in (b"IHDR" + struct.pack(">IIB4x", side, side, 8), b"IDAT" + zlib.compress(rows), b"IEND"):
    sys.stdout.buffer.write(struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)))
END
    sqlite3 $size.db "create table t as select value, value * value from generate_series(1, $count)"
done

holds libbz2 bz2 bzip2 -dc
holds 'libpng16 libz' png pngfix
holds libexpat xml xmlwf
holds libsqlite3 db sqlite3 -cmd 'select sum(value) from t' -cmd .quit
holds libpcap pcap tcpdump -nvvv -r
holds libjpeg jpg djpeg
holds 'libjq libonig' json jq -c '.[] | select(.name | test("1"))'
holds libdav1d ivf dav1d -q --threads 1 --muxer md5 -o - -i
holds libxml2 xml xmllint
check_json check.json '[.warnings[] | select(.kind == "cage").message] | any(contains("iconv_open"))'
holds liblzma xz xz -T"$(has guard-regions && echo 2 || echo 1)" -dc

jq 'del(.syscalls)' policy.json >unlimited.json
expect_status 1 'cage cannot be caged: the policy must limit' sh -c 'cloison check --policy unlimited.json xz >&2'
