# shellcheck shell=bash
# The servers that tests start for themselves. scripts/install-deps unpacks their packages: installing
# one would add an account, and a service that listens now and after each boot.

SERVER_FOLDER=${XDG_CACHE_HOME:-~/.cache}/cloison-servers

# server_program NAME: prints its path, whether it is installed or unpacked.
server_program() {
    local path
    for path in {/usr,"$SERVER_FOLDER"/*/usr}/{bin,sbin}/"$1"; do
        [[ -x $path ]] && echo "$path" && return
    done
    return 1
}

# unpack_server PACKAGE: in one step, so that another run sees all of it or nothing.
unpack_server() (
    mkdir -p "$SERVER_FOLDER" && staging=$(mktemp -d "$SERVER_FOLDER/.XXXXXX") || exit
    trap 'rm -rf "$staging"' EXIT
    cd "$staging" && apt-get -q download "$1" && dpkg-deb --extract ./*.deb files || exit
    mv -T files "$SERVER_FOLDER/$1" || [[ -d $SERVER_FOLDER/$1 ]]
)
