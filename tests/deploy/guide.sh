#!/bin/bash
# The commands of docs/deploying.md take nginx to an enforced policy, and through an upgrade. They run
# under a root folder of their own, with stand-ins for systemd and apt.
source "$(dirname "$0")/../lib.sh"
source "$ROOT/tests/support/servers.sh"

need package nginx
source "$HERE/deploy.sh"

root=$SCRATCH/root
port=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
nginx="$root/usr/sbin/nginx -p $root -e $root/errors -c nginx.conf"
policy=$root/etc/cloison/nginx.json log=$root/var/log/cloison/nginx/log
mkdir -p "$root"/{usr/sbin,lib/systemd/system,site}
cp "$(server_program nginx)" "$root/usr/sbin"
seq 20000 >"$root/site/index.html"
chmod -R go+rX "$SCRATCH"
cat >"$root/nginx.conf" <<END
pid nginx.pid;
error_log errors;
events {}
http {
    access_log off;
    gzip on;
    $(printf '%s_temp_path temporary; ' client_body proxy fastcgi uwsgi scgi)
    server { listen 127.0.0.1:$port; root site; location ~ \.secret$ { return 403; } }
}
END
cat >"$root/lib/systemd/system/nginx.service" <<END
[Service]
Type=forking
PIDFile=$root/nginx.pid
ExecStart=$nginx -g 'daemon on; master_process on;'
ExecReload=$nginx -g 'daemon on; master_process on;' -s reload
END

systemctl() {
    python3 "$HERE/systemctl.py" "$root" "$@"
}
# The new release differs in its build id.
apt-get() {
    objcopy -O binary -j .note.gnu.build-id "$root/usr/sbin/nginx" note
    { head -c -4 note && printf next; } >new-note
    objcopy --update-section .note.gnu.build-id=new-note "$root/usr/sbin/nginx" new-nginx
    mv new-nginx "$root/usr/sbin/nginx"
}
curl() {
    command curl -q --noproxy '*' "$@"
}
trap 'systemctl stop nginx; rm -rf "$SCRATCH"' EXIT

# follow HEADING: runs the commands of that section, and leaves what they print in `said`.
follow() {
    echo "== $1" >&2
    awk -v heading="## $1" '/^## / {is_here = index($0, heading) == 1} /^```/ {is_code = $0 == "```sh"; next}
        is_here && is_code' "$ROOT/docs/deploying.md" |
        sed -E "s#/usr/sbin/nginx#$root&#g; s#$root/usr/sbin/nginx -g#$nginx -g#; s#([ >=])(/etc|/var)/#\1$root\2/#g
            s#/usr/bin/cloison#$BUILD/bin/cloison#; s#http://127.0.0.1#&:$port#" >commands
    [[ -s commands ]]
    # shellcheck disable=SC1091 # It has just been written.
    (set +o pipefail && source ./commands >said)
}
serves() {
    curl -sf --compressed "http://127.0.0.1:$port/" | cmp - "$root/site/index.html" &&
        [[ $(curl -s -o /dev/null -w '%{http_code}' "http://127.0.0.1:$port/a.secret") == 403 ]]
}
is_enforcing() {
    serves
    systemctl reload nginx
    serves
    check_log "$log" 'all(.action == "passed")'
}

for step in 1 2 3 4; do follow $step.; done
[[ ! -s said ]] || fail "the policy would have stopped: $(cat said)"
follow 5.
is_enforcing
check_json "$policy" 'any(.acls[]; .subject == "libz.so.1")'

! has keys || check_json "$policy" '.compartments."libz.so.1".confined'

cp "$policy" old.json
follow 6.
grep -qx nginx said
grep -q 'the policy is stale' said
expect_refusal 125 'the policy is stale' cloison run --policy "$policy" "$root/usr/sbin/nginx" -v
for step in 2 3 5; do follow $step.; done
is_enforcing
[[ $(jq .builds.nginx old.json) != "$(jq .builds.nginx "$policy")" ]]
diff <(jq 'del(.builds.nginx)' old.json) <(jq 'del(.builds.nginx)' "$policy")

echo "== the policy is in force" >&2
jq '.shares = [] | .acls |= map(select(.subject == "libz.so.1") |= {subject, permissions: "", symbols: ["*"]})' "$policy" >tight.json
cp tight.json "$policy"
if systemctl restart nginx && serves; then
    fail "libz needs no grant"
fi
check_log "$log" 'any(.action == "stopped")'

follow 'Other services'
serves
