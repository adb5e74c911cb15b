#!/bin/bash
# An inline function that several compartments bring is shared, and what it uses is charged to each
# that reaches it. One with a single origin stays there.
source "$(dirname "$0")/linker.sh"

cat >common.h <<'EOF'
extern "C" int guarded();
inline int &counter() { static int count; return count; }
inline const char *word() { return "word"; }
inline int deeper() { return guarded(); }
inline int risky() { return deeper(); }
// GCC 14 drops the call to a function whose result it knows.
template <int N> int only() { volatile int result = N; return result; }
EOF
for flags in -O0 '-O2 -fno-inline'; do
    for cc in g++ clang++; do
        read -ra options <<<"$flags -include common.h"
        compile a.cc "${options[@]}" <<<'int a() { return ++counter() + only<7>() + *word() + risky(); }'
        compile b.cc "${options[@]}" <<<'int b() { return ++counter() + *word() + risky(); }'
        compile c.cc "${options[@]}" <<<'int c() { return ++counter() + *word(); }'
        compile main.cc <<<'int a(), b(), c(); extern "C" int guarded() { return 0; }
            int main() { return a() + b() + c() != 13 + 3 * 119; }'
        driver=$cc
        by_file a b c -- '{"subject": "[ac]", "permissions": "x", "symbols": ["guarded"]}'
        link main.o a.o b.o c.o
        ./out
        owns shared _ZZ7countervE5count _Z5riskyv
        owns a '_Z4onlyILi7EEiv'
        embeds 'function guarded default entry' 'reference b executes default guarded'
        lacks 'reference c executes.*'

        by_file a b c -- '{"subject": "[bc]", "permissions": "x", "symbols": ["nothing"]}'
        refused 'executing guarded from compartment b \(used by _Z6deeperv' main.o a.o b.o c.o
        errors 1
    done
done

policy '{"compartments": {"a": {"files": ["a.o"]}, "r": {"symbols": ["_Z5riskyv"]}}}'
link main.o a.o b.o c.o
embeds 'function _Z5riskyv r entry.*'
