# shellcheck shell=bash
# What the tests of installation share.

source "$ROOT/tests/cli/cli.sh"

# The tree is taken as it is: a test must not rebuild it under the others.
make_built() {
    MAKEFLAGS='' make -s -C "$ROOT" -o all BUILD="$BUILD" "$@"
}

# as_user COMMAND...: with no privilege and a bare environment, in a home of its own.
as_user() {
    local drop=()
    mkdir -p "$SCRATCH/home"
    if ((EUID == 0)); then
        need other-user
        chmod go+x "$SCRATCH" "$SCRATCH/work"
        chown -R $NOBODY:$NOBODY "$SCRATCH/home"
        drop=(as_nobody)
    fi
    (cd "$SCRATCH/home" && "${drop[@]}" env -i HOME="$PWD" PATH=/usr/bin:/bin:/usr/sbin "$@")
}

# check_main_job PREFIX: a user runs tcpdump in compartments, learns a policy and is held to it.
check_main_job() {
    local cloison=$1/bin/cloison home=$SCRATCH/home dissect=(tcpdump -nvvv -r capture.pcap)
    mkdir -p "$home"
    "$ROOT/examples/demo/make_capture.py" "$home/capture.pcap" 200
    echo '{"acls": [{"subject": "libpcap.so*", "permissions": "rw", "symbols": ["*"]}]}' \
        >"$home/strict.json"
    as_user "${dissect[@]}" >native 2>&1

    as_user "$cloison" run --heap colored --stats stats.json "${dissect[@]}" >protected 2>&1
    cmp native protected
    check_json "$home/stats.json" '.transitions > 1000 and .heap.allocations > 0'
    [[ -n $(ls "$home/.cache/cloison") ]] || fail "the user has no cache"

    as_user "$cloison" learn -o learned.json "${dissect[@]}" >/dev/null
    as_user "$cloison" run --policy learned.json "${dissect[@]}" >restricted 2>&1
    cmp native restricted
    expect_failure 'policy forbids executing .* from libpcap' \
        as_user "$cloison" run --policy strict.json "${dissect[@]}"
    as_user "$cloison" run cat /proc/self/maps >maps
    ! grep -F -e "$BUILD/" -e "$ROOT/" maps || fail "$cloison uses the checkout"
}
