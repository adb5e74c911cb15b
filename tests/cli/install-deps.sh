#!/bin/bash
# install-deps asks apt for exactly the packages that are missing, says so, and leaves apt alone
# when there are none. It also gets the emulator a kernel.
source "$(dirname "$0")/../lib.sh"

mkdir mocks
cat >mocks/dpkg-query <<'EOF'
#!/bin/bash
[[ " $MISSING " != *" ${*: -1} "* ]] && echo installed
EOF
printf '#!/bin/sh\necho "$*" >>apt.log\n' >mocks/apt-get
printf '#!/bin/sh\nexec "$@"\n' >mocks/sudo
chmod +x mocks/*
PATH=$PWD/mocks:$PATH
export XDG_CACHE_HOME=$PWD/cache
mkdir -p cache/cloison-emulator/boot
touch cache/cloison-emulator/boot/vmlinuz-1

MISSING='' "$ROOT/scripts/install-deps" 2>messages
[[ ! -e apt.log ]] || fail "apt was run: $(cat apt.log)"
MISSING='jq lld' "$ROOT/scripts/install-deps" 2>messages
grep -q 'installing jq lld$' messages
grep -q 'install --yes --no-install-recommends jq lld$' apt.log

# With no kernel for the emulator, it unpacks one, by Debian's name or from Ubuntu's two packages.
cat >mocks/apt-cache <<'EOF'
#!/bin/bash
for name in "${@:2}"; do
    sed -n "s/^$name /  Depends: /p" <<<"$DEPENDS"
done
EOF
cat >mocks/apt-get <<'EOF'
#!/bin/bash
[[ $2 == download ]] || exit
umask 022
for name in "${@:3}"; do
    mkdir -p "$name"/{DEBIAN,boot,lib/modules}
    printf 'Package: %s\nVersion: 1\nArchitecture: all\n' "$name" >"$name/DEBIAN/control"
    [[ $name != linux-image-* ]] || touch "$name/boot/vmlinuz-1"
    [[ $name != "$HAS_MODULES" ]] || touch "$name"/lib/modules/{9p,sound}.ko.zst
    dpkg-deb --build "$name" >/dev/null 2>&1
done
EOF
chmod +x mocks/*
unpacks() {
    rm -r cache
    MISSING='' "$ROOT/scripts/install-deps"
    [[ $(find cache -type f -printf '%P\n' | sort | xargs) == \
        'cloison-emulator/boot/vmlinuz-1 cloison-emulator/lib/modules/9p.ko.zst' ]] || fail "$(find cache)"
}
DEPENDS='linux-image-amd64 linux-image-6-amd64' HAS_MODULES=linux-image-6-amd64 unpacks
DEPENDS='linux-image-virtual linux-image-6-generic
linux-image-6-generic kmod
linux-image-6-generic linux-modules-6-generic' HAS_MODULES=linux-modules-6-generic unpacks

# A server is unpacked too. Installing it would start it.
MISSING=nginx "$ROOT/scripts/install-deps" 2>messages
[[ -d cache/cloison-servers/nginx/boot ]] || fail "nginx is not unpacked"
! grep installing messages || fail "a server is installed"
