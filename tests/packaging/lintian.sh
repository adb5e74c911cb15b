#!/bin/bash
# lintian finds no error in the Debian package, and no warning, beyond the overrides that it explains.
source "$(dirname "$0")/../lib.sh"

source "$HERE/packaging.sh"

need package dpkg-dev
need package lintian
lintian --profile debian --fail-on error,warning "$(make_built deb DEB_FOLDER="$PWD")" >&2
