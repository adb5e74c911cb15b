#!/bin/bash
# The manual pages are well formed, and name every command, option, policy key and function.
source "$(dirname "$0")/../lib.sh"

pages=$BUILD/share/man
mandoc -T lint -W warning "$pages"/man?/*

# names PAGE: the page has each of the words on standard input.
names() {
    local word count=0
    mandoc -T ascii -O width=1000 "$pages/man${1##*.}/$1" | sed 's/.\x08//g' >page
    grep -q "$(cloison --version | cut -d' ' -f2)" page
    while read -r word; do
        grep -qwF -- "$word" page || fail "man/$1 does not mention $word"
        ((++count))
    done
    ((count > 4)) || fail "there is little to look for in $1"
}

options() {
    grep -Eo -- '--[a-z][-a-z0-9]*'
}

commands=$(cloison --help | sed -n 's/^  \([a-z]*\) .*/\1/p')
for command in $commands; do
    echo "$command"
    cloison "$command" --help | { options || true; }
done | names cloison.1
cheritree --help | options | names cheritree.1
cloison-ld --help | sed '/^OVERVIEW/,$d' | options | names cloison-ld.1
jq -r '.. | .properties? // empty | keys[]' "$BUILD/share/cloison/policy.schema.json" |
    names cloison-policy.5
grep -Eo '\b(cloison|dl_c18n)_[a-z_]+' "$BUILD/include/cloison.h" | names libcloison.3

mandoc -T ascii "$pages/man5/cloison-policy.5" | sed -n '/^ *{$/,/^ *}$/p' >example.json
cloison check --policy example.json | grep codecs
