#!/bin/bash
# With --relay, cloison runs on the emulated machine, and its caller on the host.
source "$(dirname "$0")/../lib.sh"

need package qemu-system-x86
need one-machine
cat >sample <<'END'
#!/bin/bash
id=/proc/sys/kernel/random/boot_id
cat $id >outer
"$ROOT/tests/support/lacks" keys >lacking
echo input | WORD=word cloison run sh -c "cat $id >inner; cat; echo \$WORD >&2; exit 7"
END
chmod +x sample
expect_status 7 '^word$' "$ROOT/tests/emulator/run" --relay ./sample >output
[[ $(<output) == input && ! -s lacking ]]
[[ $(<outer) == "$(</proc/sys/kernel/random/boot_id)" && -s inner && $(<inner) != "$(<outer)" ]]
