# shellcheck shell=bash
# Hands a command to the machine of $EMULATOR. A job is a folder that both sides see.

new_job() {
    job=$(mktemp -d "$EMULATOR/job.XXXXXX")
}

# Prints a command for the other side that has this one's environment, folder and limits.
as_here() {
    local variables
    mapfile -d '' variables < <(env -0 -u _)
    printf '(umask %s; ulimit -S -c %s -s %s; cd %q && ' \
        "$(umask)" "$(ulimit -S -c)" "$(ulimit -S -s)" "$PWD"
    # A shell starts its background jobs with these signals ignored.
    printf '%q ' exec /usr/bin/env --default-signal=INT,QUIT -i "${variables[@]}" "$@"
    printf ')'
}

# Starts $job/script, which must end by writing $job/status.
start_job() {
    local IFS=,
    echo "$EUID ${GROUPS[0]} ${GROUPS[*]} $job/script" >"$EMULATOR/orders.in"
}

# Fails if the machine stops first.
await_job() {
    until [[ -s $job/status ]]; do
        if [[ ! -e /proc/$EMULATOR_PID ]]; then
            echo "tests/emulator: the machine has stopped: $(tail -n 20 "$EMULATOR/console")" >&2
            return 125
        fi
        sleep 0.02
    done
}
