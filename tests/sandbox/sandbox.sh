# shellcheck shell=bash
# What the tests of sandboxes and hardened units share.

need seccomp
need one-machine
need package libseccomp-dev

MODES=(default quarantine colored)
! has keys || MODES+=(confined)

# use_mode MODE LIBRARY [OWNER]: sets run_with to the options of that mode, which may confine LIBRARY
# and let it use the heap and the stack of OWNER.
use_mode() {
    echo "== $1" >&2
    case $1 in
    default) run_with= ;;
    confined)
        jq -n --arg library "$2" '{compartments: {c: {libraries: [$library], confined: true}},
            shares: [{subject: "c", permissions: "rw", owner: $ARGS.positional[],
                      regions: ["heap", "stack"]}]}' --args "${@:3}" >"$SCRATCH/confined.json"
        run_with="--policy $SCRATCH/confined.json"
        ;;
    *) run_with="--heap $1" ;;
    esac
}

# Leaves the program of unit.c in $UNIT.
build_unit() {
    UNIT=$SCRATCH/unit
    gcc -D_GNU_SOURCE -I"$ROOT" -o "$UNIT" "$HERE/unit.c" -lseccomp
}

# shellcheck disable=SC2034 # Tests read it.
SYSTEM_SERVICE=$(grep -v '^#' "$HERE/system-service.txt")

# shellcheck disable=SC2034 # Tests read it.
UNSHARE=(unshare --mount)
((EUID == 0)) || UNSHARE+=(--user --map-current-user --keep-caps)

# harden CACHE: sets the array hardened to a prefix that runs a command as a hardened unit does. The
# root is read-only but for the current folder, there is no home, and CACHE is mounted noexec too.
harden() {
    need mount-namespace
    build_unit
    local calls="$SYSTEM_SERVICE pkey_alloc pkey_free pkey_mprotect" rules=(mdwe-filter)
    ! has mdwe || rules+=(mdwe)
    # shellcheck disable=SC2016 # The inner shell expands them.
    hardened=("${UNSHARE[@]}" sh -ec 'mount -n --bind "$PWD" "$PWD" && cd "$PWD"
        mount -n --bind "$0" "$0" && mount -n -o remount,bind,ro,noexec "$0"
        mount -n -o remount,bind,ro / && exec "$@"' "$1"
        env -u HOME -u XDG_CACHE_HOME "CLOISON_CACHE=$1"
        "$UNIT" "${rules[@]}" kill=memfd_create "only=$calls" --)
}

free_port() {
    python3 -c 'import socket; s = socket.create_server(("127.0.0.1", 0)); print(s.getsockname()[1])'
}

# serve LOG PATTERN COMMAND...: starts a server, and waits for PATTERN in its messages.
serve() {
    rm -f "$1"
    "${@:3}" >"$1" 2>&1 &
    server=$!
    trap 'kill "$server" 2>/dev/null; wait; chmod -R u+rwX "$SCRATCH"; rm -rf "$SCRATCH"' EXIT
    until grep -qs "$2" "$1"; do
        kill -0 "$server" 2>/dev/null || fail "the server has ended: $(cat "$1")"
        sleep 0.05
    done
}

# stop_server LOG: it ends as asked, and Cloison has had nothing to say.
stop_server() {
    kill "$server"
    wait "$server" || fail "the server ends with status $?: $(cat "$1")"
    trap 'chmod -R u+rwX "$SCRATCH"; rm -rf "$SCRATCH"' EXIT
    ! grep -E 'cloison:|signal (6|11|31)' "$1" || fail "the server has met with trouble"
}
