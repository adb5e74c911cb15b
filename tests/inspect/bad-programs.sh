#!/bin/bash
# A file that cannot be checked gets a message that names it and the cause.
source "$(dirname "$0")/inspect.sh"

refused() {
    expect_status "$1" "^cloison: $2: .*$3" cloison check "$2" >out
    expect_status "$1" "^cloison: $2: .*$3" cloison graph "$2" >>out
    [[ ! -s out ]] || fail "there is a report for $2"
}
echo 'int main() { return 0; }' >main.c
program good <main.c
refused 127 no-such-program 'not found in PATH'
refused 127 good 'write ./ before'
refused 127 ./absent 'No such file'
refused 126 ./ 'not a regular file'
mkfifo pipe
refused 126 ./pipe 'not a regular file'
refused 126 ./main.c 'neither an ELF file nor a #! script'
PATH=$PATH:$PWD refused 126 main.c 'Permission denied'
cc -c main.c
refused 126 ./main.o 'neither a program nor a shared library'

printf '#!/absent/sh\n' >script
refused 127 ./script 'interpreter /absent/sh: No such file'
printf '#!/bin/sh\r\n' >script
refused 127 ./script 'carriage return'
printf '#!\n' >script
refused 126 ./script 'names no interpreter'
printf '#!./script\n' >script
refused 126 ./script 'nested too deeply'

cp good foreign
printf '\xb7' | dd of=foreign bs=1 seek=18 conv=notrunc status=none
refused 126 ./foreign 'not built for x86-64'
head -c 20 good >short
refused 126 ./short 'cut short'
head -c 5000 good >short
refused 125 ./short 'cut short'

python3 "$HERE/damage.py" good
