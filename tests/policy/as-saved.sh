#!/bin/bash
# A byte-order mark, CRLF and stray spacing change nothing; UTF-16 is named as the cause.
source "$(dirname "$0")/policy.sh"

build_driver canonical
for sample in "$HERE"/samples/*; do
    ./canonical "$sample" >expected
    { printf '\xef\xbb\xbf' && cat "$sample"; } | ./canonical /dev/stdin | diff expected -
    sed 's/$/\r/' "$sample" | ./canonical /dev/stdin | diff expected -
    sed 's/$/ \t\n/' "$sample" | ./canonical /dev/stdin | diff expected -
    head -c -1 "$sample" | ./canonical /dev/stdin | diff expected -
    iconv -f UTF-8 -t UTF-16 "$sample" >wide
    expect_failure '^wide:1:1: .*save the policy as UTF-8' ./canonical wide
done
refuses '\xef\xbb\xbf{"acl": []}' 1:2 'unknown key'
refuses '{\r\n  "acl": []\r\n}' 2:3 'unknown key'

# A name that only looks right would match nothing, and so leave its compartment unrestricted.
subject() { refuses "{\"acls\": [{\"subject\": \"$1\"}]}" 1:23 "$2"; }
subject ' decoder' 'starts or ends with white space'
subject 'decoder\\t' 'starts or ends with white space'
subject 'decoder\xc2\xa0' 'a no-break space or an invisible character'
subject 'de\\u200bcoder' 'a no-break space or an invisible character'
refuses '{"compartments": {"decoder ": {}}}' 1:19 'invalid name at (root).compartments.decoder : it'
refuses 'Version 1\ncompartment a\n\tlibz.so.1\xc2\xa0\n' 3:1 'a no-break space'
refuses 'Version 1\ncompartment\xc2\xa0a\n' 2:1 'a no-break space'
echo '{"compartments": {"a": {"files": ["my file.o", "odd[ ]"]}}}' | ./canonical /dev/stdin
