#!/bin/bash
# A command in the emulated machine has keys and a loopback interface, and gets and gives what it
# would on the host.
source "$(dirname "$0")/../lib.sh"

need package qemu-system-x86
mkdir 'a folder'
cd 'a folder'
head -c 300000 /dev/urandom >input
cat >sample <<'END'
#!/bin/bash
set -e
grep -qw ospke /proc/cpuinfo
(($(</sys/class/net/lo/flags) & 1))
sleep 1000 &
cat
printf '[%s]' "$@" "$ODD" "$PWD" "$EUID" "$(umask)" >/dev/stderr
echo written >file
kill -TERM $$
END
chmod +x sample
export ODD=$'two\nlines "\xff'
expect_status 143 . "$ROOT/tests/emulator/run" ./sample '' "it's" <input >output
cmp input output
printf '[%s]' '' "it's" "$ODD" "$PWD" "$EUID" "$(umask)" | cmp - failure.err
[[ $(<file) == written ]]

expect_status 125 'there is no kernel in \.' "$ROOT/tests/emulator/run" --kernel . true
