#!/bin/bash
# A trusted function runs in its caller, so its call to a static neighbour crosses. The registers
# that the compiler keeps live across that call survive.
source "$(dirname "$0")/../lib.sh"
source "$HERE/acl.sh"
cat >library.c <<'END'
static __attribute__((noinline)) long helper(long value) { return value + 1; }
long (*address)(long) = helper;
long mix(long a, long b, long c, long d, long e) { return helper(a) + b * 10 + c * 100 + d * e; }
END
cat >main.c <<'END'
long mix(long, long, long, long, long);
int main(void) { return mix(1, 2, 3, 4, 5) != 342; }
END
gcc -O2 -fPIC -shared -o libmix.so library.c
gcc -o main main.c -L. -lmix -Wl,-rpath,.
policy '{"trusted": [{"subject": "*", "symbols": ["mix"]}]}'
expect_allowed ./main
