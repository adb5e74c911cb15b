#!/bin/bash
# A #! script runs its interpreter in compartments, with the arguments that the kernel gives it.
source "$(dirname "$0")/../lib.sh"

source "$HERE/cli.sh"

script() {
    printf '%b' "$2" >"$1"
    chmod +x "$1"
}

build_sample
script direct "#!$PWD/main\n"
script nested "#! $PWD/direct"
script by-env '#!/usr/bin/env ./main\n'
for name in direct nested by-env; do
    expect_output compartments cloison run ./$name
done

script echoes '#!/bin/echo  one  argument \nignored\n'
same_as_native ./echoes more 'and more'

script lost '#!/absent/interpreter\n'
expect_refusal 127 /absent/interpreter cloison run ./lost
script saved-on-windows '#!/bin/sh\r\necho ran\r\n'
expect_refusal 127 'carriage return|CRLF|\\r|\\x0[dD]' cloison run ./saved-on-windows
script loop "#!$PWD/loop\n"
expect_refusal 126 loop cloison run ./loop
