#!/bin/bash
# Redis and nginx serve requests in each mode as hardened units, from a cache that was filled before.
source "$(dirname "$0")/../lib.sh"

source "$HERE/sandbox.sh"
source "$ROOT/tests/support/servers.sh"

need package redis-tools
need package nginx
nginx=$(server_program nginx) port=$(free_port)
# The server is this program under another name.
ln -s "$(command -v redis-check-rdb)" redis-server
cloison prepare --cache "$SCRATCH/prepared" ./redis-server "$nginx"
harden "$SCRATCH/prepared"

mkdir site && seq 20000 >site/numbers
chmod -R go+rX "$SCRATCH"
cat >nginx.conf <<END
daemon off;
pid nginx.pid;
error_log stderr notice;
events {}
http {
    access_log off;
    gzip on;
    gzip_types *;
    $(printf '%s_temp_path temporary; ' client_body proxy fastcgi uwsgi scgi)
    server { listen 127.0.0.1:$port; root site; }
}
END

for mode in "${MODES[@]}"; do
    use_mode "$mode" 'liblzf.so*' 'redis-*'
    # shellcheck disable=SC2086 # A list of options.
    serve log 'Ready to accept' "${hardened[@]}" cloison run $run_with ./redis-server \
        --bind 127.0.0.1 --port "$port" --dbfilename "$mode.rdb"
    grep -q libcloison-rtld "/proc/$server/maps"
    redis-benchmark -p "$port" -t incr -n 500 -c 4 -q >/dev/null
    expect_output 500 redis-cli -p "$port" get counter:__rand_int__
    # Saving this calls liblzf.
    expect_output OK redis-cli -p "$port" set long "$(printf '%0200d' 0)"
    expect_output 'Background saving started' redis-cli -p "$port" bgsave
    until grep -q 'Background saving t\|Background saving e' log; do sleep 0.05; done
    grep -q 'terminated with success' log
    stop_server log

    use_mode "$mode" 'libz.so*' nginx
    # shellcheck disable=SC2086 # A list of options.
    serve log 'start worker process ' "${hardened[@]}" cloison run $run_with "$nginx" \
        -p "$PWD" -e stderr -c nginx.conf
    grep -q libcloison-rtld "/proc/$server/maps"
    python3 - "$port" <<'END'
import gzip, http.client, sys
connection = http.client.HTTPConnection("127.0.0.1", int(sys.argv[1]), timeout=60)
for _ in range(10):
    connection.request("GET", "/numbers", headers={"Accept-Encoding": "gzip"})
    assert gzip.decompress(connection.getresponse().read()) == open("site/numbers", "rb").read()
END
    stop_server log
done
