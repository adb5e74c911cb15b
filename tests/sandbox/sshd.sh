#!/bin/bash
# A login through sshd works in each mode, although it reads the first packets in a child that has a
# seccomp filter, no descriptor to spare and, under root, an empty chroot.
source "$(dirname "$0")/../lib.sh"

source "$HERE/sandbox.sh"
source "$ROOT/tests/support/servers.sh"

need package openssh-server
sshd=$(server_program sshd) port=$(free_port) prefix=()
ssh-keygen -q -t ed25519 -N '' -f host
ssh-keygen -q -t ed25519 -N '' -f user
echo "[127.0.0.1]:$port $(<host.pub)" >known
cat >config <<END
ListenAddress 127.0.0.1:$port
HostKey $PWD/host
AuthorizedKeysFile $PWD/user.pub
AuthenticationMethods publickey
StrictModes no
PermitUserRC no
PidFile none
END
# Later releases are in several programs, which an unpacked one has beside it.
for part in session auth; do
    program=${sshd%/sbin/sshd}/lib/openssh/sshd-$part
    [[ ! -e $program ]] || echo "Sshd${part^}Path $program" >>config
done

# Under root it wants an account and a folder, which only it is shown.
if ((EUID == 0)); then
    need mount-namespace
    printf '%s\n' "root:*:0:0::$PWD:/bin/sh" 'sshd:*:65534:65534::/run/sshd:/bin/false' >passwd
    # shellcheck disable=SC2016 # The inner shell expands it.
    prefix=("${UNSHARE[@]}" sh -ec 'mount -n --bind passwd /etc/passwd; mount -n -t tmpfs none /run
        mkdir -m 755 /run/sshd; exec "$@"' sh)
fi

for mode in "${MODES[@]}"; do
    use_mode "$mode" 'libz.so*' 'sshd*'
    # shellcheck disable=SC2086 # A list of options.
    serve log 'Server listening' "${prefix[@]}" cloison run $run_with "$sshd" -De -f "$PWD/config"
    ssh -C -F none -p "$port" -i user -o UserKnownHostsFile=known -o IdentityAgent=none -o BatchMode=yes \
        127.0.0.1 'cat /proc/$$/maps' >maps 2>messages || fail "no login: $(cat messages log)"
    grep -q libcloison-rtld maps || fail "the user's shell is not in compartments"
    ! grep cloison: messages || fail "the user sees messages"
    stop_server log
done
