#!/bin/bash
# A program can be executed by its descriptor after the first thread has ended, which empties /proc/self.
source "$(dirname "$0")/../lib.sh"

gcc -O2 -D_GNU_SOURCE -pthread -o main "$HERE/exec-after-first-thread.c"
for form in fexecve execveat; do
    expect_output started ./main $form
    expect_output started cloison run --trace $form.trace ./main $form
    grep -q 'main -> .*: .*puts' $form.trace
done
