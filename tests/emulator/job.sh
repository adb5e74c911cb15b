# shellcheck shell=bash
# Hands a command to the machine of $EMULATOR. A job is a folder that both sides see, with the files
# request, in, out and err. serve.c adds status when the command has ended.

new_job() {
    job=$(mktemp -d "$EMULATOR/job.XXXXXX")
    touch "$job"/{in,out,err}
}

# start_job COMMAND...: it gets this process's limits, folder and environment.
start_job() {
    {
        printf '%s\0' "$(umask)" "$(ulimit -S -c)" "$(ulimit -S -s)" "$PWD" $# "$@"
        env -0
    } >"$job/request"
    echo "$job" >"$EMULATOR/orders.in"
}

# Fails if the machine stops first.
await_job() {
    until [[ -s $job/status ]]; do
        if [[ ! -e /proc/$EMULATOR_PID ]]; then
            echo "tests/emulator: the machine has stopped: $(tail -n 20 "$EMULATOR/console")" >&2
            return 125
        fi
        # Nothing comes from there: this is a pause that starts no process.
        read -r -t 0.02 <>"$EMULATOR/orders.out" || true
    done
}
