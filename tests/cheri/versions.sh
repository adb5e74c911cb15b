#!/bin/bash
# A program keeps the version of a symbol that it was linked with.
source "$(dirname "$0")/cheri.sh"

check() {
    echo 'V1 { which; };' >old.map
    echo 'V1 { which; }; V2 { which; } V1;' >new.map
    link_purecap libwhich.so -DIS_OLD "$SOURCE" --version-script=old.map
    link_purecap old "$SOURCE" libwhich.so
    link_purecap libwhich.so -DIS_NEW "$SOURCE" --version-script=new.map
    link_purecap new "$SOURCE" libwhich.so
    run ./old
    ((status == 1)) || fail "the old program got $status: $(cat err)"
    run ./new
    ((status == 2)) || fail "the new program got $status: $(cat err)"
}

on_each_target check
