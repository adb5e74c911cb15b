#!/bin/bash
# The program is looked up as env does it: status 127 if it is missing, and 126 if it cannot be
# executed.
source "$(dirname "$0")/../lib.sh"

source "$HERE/cli.sh"

build_sample
mkdir -p first/main second 'odd: name'
touch second/main
PATH=$PWD/first:$PWD/second:$PATH:$PWD expect_output compartments cloison run main
PATH=$PATH: expect_output compartments cloison run main
cp main libone.so libtwo.so 'odd: name'
ln -s 'odd: name/main' link
LD_LIBRARY_PATH=. expect_output compartments cloison run ./link

expect_refusal 127 main cloison run main
expect_refusal 127 './absent' cloison run ./absent
expect_refusal 127 '' cloison run ''
expect_refusal 126 'second/main' cloison run second/main
expect_refusal 126 'first' cloison run ./first
mkfifo -m 755 pipe
expect_refusal 126 pipe cloison run ./pipe

rm libtwo.so
expect_status 127 libtwo.so cloison run ./main
