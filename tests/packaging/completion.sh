#!/bin/bash
# Bash completes commands, options, their values, and then the program's own command line.
source "$(dirname "$0")/../lib.sh"

need package bash-completion
library=/usr/share/bash-completion/bash_completion

# offers EXPECTED WORD...: the last word is the one to complete.
offers() {
    # shellcheck disable=SC2016 # The inner shell expands them.
    XDG_DATA_DIRS=$BUILD/share bash -c 'source "$0"; _completion_loader "$1"
        compopt() { :; }
        complete -W "deep down" program
        COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMP_LINE="$*"
        COMP_POINT=${#COMP_LINE}
        _cloison "$1"
        printf "%s\n" "${COMPREPLY[@]}"' $library "${@:2}" | sort -u | xargs >offered
    [[ $(<offered) == "$1" ]] || fail "'${*:2}' is completed with '$(<offered)', not '$1'"
}

touch policy.json
offers 'gdb graph' cloison g
offers '--heap --help' cloison run --he
offers --strict cloison check --json --s
offers colored cloison run --audit --heap c
offers quarantine cloison run --heap = q
offers json cloison graph --format j
offers policy.json cloison run --policy po
offers policy.json cloison learn -o po
offers cloison-ld cloison run --heap colored cloison-l
offers deep cloison run --policy policy.json program de
offers down cloison learn -o out.json -- program 'do'
offers '--why --writable-budget' cheritree --at main --w
offers policy.json cheritree --core po
offers policy.json cheritree --diff policy.json po
