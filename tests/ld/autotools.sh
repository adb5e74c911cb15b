#!/bin/bash
# A libtool project takes one policy at configure time, and its probes answer as they do without it.
source "$(dirname "$0")/project.sh"

make_project .o
cat >configure.ac <<'EOF'
AC_INIT([sample], [1])
AM_INIT_AUTOMAKE([foreign no-dependencies])
LT_INIT([disable-static])
AC_CHECK_FUNC([getrandom], [], [AC_MSG_ERROR([the policy changed a probe's answer])])
saved=$LDFLAGS LDFLAGS="$LDFLAGS -Wl,--unique"
AC_LINK_IFELSE([AC_LANG_PROGRAM], [], [AC_MSG_ERROR([the policy changed a probe's answer])])
LDFLAGS=$saved
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
EOF
cat >Makefile.am <<'EOF'
lib_LTLIBRARIES = libparts.la
libparts_la_SOURCES = one.c two.c
bin_PROGRAMS = main tool
main_LDADD = libparts.la
EOF
autoreconf -i
./configure CC="gcc ${FLAGS%% *}" LDFLAGS="${FLAGS#* }"
MAKEFLAGS='' make
export LD_LIBRARY_PATH=$PWD/.libs
check_project . .libs/libparts.so .libs/main
