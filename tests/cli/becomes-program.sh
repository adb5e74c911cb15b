#!/bin/bash
# run becomes the program: the process id, name, parent, descriptors, limits, signal state and exit
# status are those of a plain exec.
source "$(dirname "$0")/../lib.sh"

# shellcheck disable=SC2016 # The inner shells expand these.
sh -c 'echo $$; exec cloison run -- sh -c "echo \$\$"' >ids
[[ $(wc -l <ids) == 2 && $(uniq ids | wc -l) == 1 ]] || fail "process ids differ: $(cat ids)"

ends_with=7 same_as_native sh -c 'echo out; echo error >&2; exit 7'
expect_output input cloison run -- cat <<<input
same_as_native cat /proc/self/comm /proc/self/cmdline /proc/self/limits /proc/thread-self/children
same_as_native readlink /proc/self/exe

# No descriptor is added or taken, nor is a closed standard one filled.
ls /proc/self/fd 7</dev/null <&- >native.fds
cloison run -- ls /proc/self/fd 7</dev/null <&- >cloison.fds
diff native.fds cloison.fds

signal_state=(grep -E '^Sig(Blk|Ign)' /proc/self/status)
inherit=(env --ignore-signal=HUP --block-signal=USR1)
expect_output "$("${inherit[@]}" "${signal_state[@]}")" \
    "${inherit[@]}" cloison run -- "${signal_state[@]}"
