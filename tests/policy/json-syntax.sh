#!/bin/bash
# Malformed JSON is reported where it goes wrong, with the cause.
source "$(dirname "$0")/policy.sh"

build_driver canonical
refuses '' 1:1 'the file is empty'
refuses 'compartments:' 1:1 "a policy starts with '{'"
refuses '{\n  "acls": [],\n}' 2:13 'a comma cannot follow the last item'
refuses '{"acls": []\n "version": 1}' 2:2 "a ',' or ':' is missing"
refuses '{\n  // why\n}' 2:3 'there are no comments in JSON'
refuses "{'acls': []}" 1:2 'double quotes'
refuses '{“acls”: []}' 1:2 'straight double quotes'
refuses '{"comment": "open\n}' 1:13 'not closed'
refuses '{"comment": "a\tb"}' 1:15 'control character'
refuses '{"comment": "a\\*"}' 1:15 'unknown escape'
refuses '{"comment": "a\\u0000b"}' 1:15 'cannot hold'
refuses '{"comment": "a\\u00zzb"}' 1:15 'four hexadecimal digits'
refuses '{"acls": [}' 1:11 'unexpected }'
refuses '{"acls": , "version": 1}' 1:10 'unexpected ,'
refuses '{acls: []}' 1:2 'double quotes'
refuses '{"acls": [],\n {\n}}' 2:2 'unexpected {'
refuses '{, "acls": []}' 1:2 'unexpected ,'
refuses '{"acls": [1,2}' 1:14 'unexpected }'
refuses '{"acls": [True]}' 1:11 'true or false'
refuses '{"comment": "\\ud800"}' 1:13 'unexpected "'
# cJSON alone would accept these three.
refuses '{"acls":\f[]}' 1:9 'expected a string'
refuses '\xef\xbb\xbf\xef\xbb\xbf{"acls": []}' 1:1 "a policy starts with '{'"
refuses '{"comment": "two\nlines"}' 1:13 'not closed'
refuses '{"acls": [' 1:11 'the file ends before'
refuses '{"acls": []\n' 2:1 'the file ends before'
refuses '{} {}' 1:4 'text follows the end'
refuses '{}\0{}' 1:3 'byte 0x00'
refuses '{"comment": "caf\xe9"}' 1:17 'save the policy as UTF-8'
refuses '{"comment" true}' 1:12 "',' or ':' is missing"
refuses '{"comment": truex}' 1:13 'expected a string in double quotes'
# Columns count characters.
refuses '{"comment": "ééé", "acls": 1}' 1:28 'expected array'
expect_failure '^absent: cannot read the policy: No such file' ./canonical absent
expect_failure '^\.: cannot read the policy: Is a directory' ./canonical .
