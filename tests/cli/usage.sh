#!/bin/bash
# A mistake on the command line names its cause, gives status 125 and runs nothing. Options end at
# the program's name.
source "$(dirname "$0")/../lib.sh"

expect_status 125 '^cloison: |[Uu]sage' cloison
expect_refusal 125 walk cloison walk echo ran
expect_refusal 125 'program|PROGRAM' cloison run
expect_refusal 125 'program|PROGRAM' cloison run --audit --
expect_refusal 125 --stat-file cloison run --stat-file x -- echo ran
for option in --policy --stats --trace; do
    expect_refusal 125 $option cloison run $option
    expect_refusal 125 absent/file cloison run $option absent/file -- echo ran
done

expect_output '--stats x -- --help' cloison run echo --stats x -- --help
cp /bin/echo ./--audit
PATH=$PATH:. expect_output ran cloison run -- --audit ran
