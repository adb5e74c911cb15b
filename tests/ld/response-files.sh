#!/bin/bash
# Options and inputs may come from response files, however they were saved and however long they
# are.
source "$(dirname "$0")/linker.sh"

make_program
mv one.o 'o n\e.o'
echo '{"compartments": {"one": {"files": ["o n?e.o"]}}}' >'my policy.json'
printf '\xef\xbb\xbf-shared\r\n"--compartment-policy=my policy.json"\r\n@inner\r\n' >outer
printf '%s\n' "-o out 'o n\\\\e.o' two.o" >inner
cloison-ld @outer
read_table out
owns one one
mv out short

seq -f '-Lno/such/folder/%.0f/to/make/the/command/line/too/long/for/the/kernel' 50000 >long
cloison-ld @outer @long
cmp out short

echo @loop >loop
expect_status 1 'loop: response files include one another' cloison-ld @loop
echo '"one.o' >open
expect_status 1 'open: a " is never closed' cloison-ld @open
iconv -t UTF-16 inner >wide
expect_status 1 'wide holds a NUL byte' cloison-ld @wide
