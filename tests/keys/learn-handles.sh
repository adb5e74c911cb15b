#!/bin/bash
# Behind handles and pools, a library can write only the buffers that are drawn for it.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

check_handles() {
    rm -f policy.json
    cloison learn -o policy.json -- ./main word none >/dev/null
    allowed file none
    allowed pipe none
    for aim in scaled packet handle; do
        stopped 'writing the heap of main' file "$aim"
    done
}
ways='lazy fixed clang' each_way check_handles
