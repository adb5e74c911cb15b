#!/bin/bash
# install-deps asks apt for exactly the packages that are missing, says so, and leaves apt alone
# when there are none.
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
