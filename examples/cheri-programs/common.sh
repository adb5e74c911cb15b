# shellcheck shell=bash
# What the scripts here share. They work in $BUILD/examples/cheri-programs, and keep what they have
# built there. TARGETS may name just one target.

set -euo pipefail

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
build=$(realpath "${BUILD:-$here/../../build}")
out=$build/examples/cheri-programs
# shellcheck disable=SC2034 # The scripts use it.
read -ra targets <<<"${TARGETS:-riscv morello}"
# Variables given to an outer make are not meant for the programs' own.
export PATH=$build/bin:$PATH MAKEFLAGS='' TZ=UTC LC_ALL=C

die() {
    echo "${0##*/}: $*" >&2
    exit 1
}

# logged LOG COMMAND...: shows the end of the log if the command fails.
logged() {
    "${@:2}" >"$1" 2>&1 && return
    tail -n 20 "$1" >&2
    die "$2 failed; see $PWD/$1"
}

# source_of PACKAGE: prints the folder of its source package.
source_of() {
    [[ -e $build/source/$1 ]] || "$here/../../scripts/fetch-source" "$1" "$build/source/$1"
    echo "$build/source/$1"
}

# enter FOLDER: what an older compiler left there goes.
enter() {
    [[ $out/$1/started -nt $build/libexec/cloison/cloison-compile ]] || rm -rf "${out:?}/$1"
    mkdir -p "$out/$1"
    cd "$out/$1"
    [[ -e started ]] || touch started
}

# counted OUTPUT [OPTION]... PROGRAM...: runs it, and prints its instructions. OUTPUT.err has its messages.
counted() {
    "$build/libexec/cloison/cloison-machine" run --count "${@:2}" >"$1" 2>"$1.err" || die "$(cat "$1.err")"
    sed -n 's/^cloison: \([0-9]*\) instructions$/\1/p' "$1.err"
}

# Aligns columns that tabs separate.
table() {
    awk -F '\t' '{ printf "%-34s", $1; for (i = 2; i <= NF; i++) printf " %16s", $i; print "" }'
    echo
}

[[ -x $build/bin/cloison-cc ]] || die "there is no $build/bin/cloison-cc; run make cc"
