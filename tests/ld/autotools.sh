#!/bin/bash
# A libtool project takes the policy at configure time, although no test program matches it.
source "$(dirname "$0")/linker.sh"

make_program
rm ./*.o
cat >configure.ac <<'EOF'
AC_INIT([sample], [1])
AM_INIT_AUTOMAKE([foreign no-dependencies])
LT_INIT([disable-static])
AC_CHECK_FUNC([system], [], [AC_MSG_ERROR([the policy changed a test's answer])])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
EOF
cat >Makefile.am <<'EOF'
lib_LTLIBRARIES = libparts.la
libparts_la_SOURCES = one.c two.c
EOF
by_file one two -- '{"subject": "*", "permissions": "x", "symbols": ["two"]}'
autoreconf -i
./configure CC="gcc -B$LINKER_FOLDER" LDFLAGS="-Wl,--compartment-policy=$PWD/policy.json"
MAKEFLAGS='' make
read_table .libs/libparts.so
owns one one
owns two two
gcc main.c .libs/libparts.so -o main
LD_LIBRARY_PATH=.libs prints 42 ./main
