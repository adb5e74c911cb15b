#!/bin/bash
# Programs and libraries are found as they are for a run.
source "$(dirname "$0")/inspect.sh"

mkdir -p app/bin app/lib links other
echo 'int where() { return 0; }' | library app/lib/libwhere.so
cp app/lib/libwhere.so other/
# shellcheck disable=SC2016 # The loader expands it.
flags=(-Lapp/lib -lwhere '-Wl,-rpath,$ORIGIN/../lib')
echo 'int main() { return where(); }' >main.c
program app/bin/runpath "${flags[@]}" -Wl,--enable-new-dtags <main.c
program app/bin/rpath "${flags[@]}" -Wl,--disable-new-dtags <main.c
ln -s ../app/bin/runpath links/linked

found() {
    report 0 "$1"
    realpath --relative-to=. "$(jq -r '.compartments[] | select(.name == "libwhere.so").objects[0]' report.json)"
}
expect_text app/lib/libwhere.so "$(found app/bin/runpath)"
expect_text app/lib/libwhere.so "$(found links/linked)"
expect_text other/libwhere.so "$(LD_LIBRARY_PATH=other found app/bin/runpath)"
expect_text app/lib/libwhere.so "$(LD_LIBRARY_PATH=other found app/bin/rpath)"
expect_text libwhere.so "$(cd other && LD_LIBRARY_PATH=: found ../app/bin/runpath)"

touch other/runpath
export PATH=$PWD/other:$PWD/app/bin:$PATH
expect_text app/lib/libwhere.so "$(found runpath)"

script() {
    echo "$2" >"$1"
    chmod +x "$1"
    report 0 "./$1"
    jq -r '.compartments[0].name' report.json
}
expect_text rpath "$(script direct "#! $PWD/app/bin/rpath -x")"
expect_text rpath "$(script nested "#!$PWD/direct")"
expect_text runpath "$(script by-env '#!/usr/bin/env runpath')"
expect_text runpath "$(script split '#!/usr/bin/env -S runpath -x')"
expect_text env "$(script setting '#!/usr/bin/env -S PATH=/opt runpath')"
grep -F 'warning: only /usr/bin/env is checked' report.err

echo 'int where() { return 0; }' | library libpreloaded.so
expect_text 'libpreloaded.so function' "$(LD_PRELOAD=$PWD/libpreloaded.so definer runpath runpath where)"

rm app/lib/libwhere.so
expect_status 127 '^cloison: .*libwhere.so: cannot open shared object file' cloison check runpath
