#!/bin/bash
# Version scripts hide and version symbols as usual, and patterns ignore versions.
source "$(dirname "$0")/linker.sh"

compile a.c <<'EOF'
int helper(void);
__attribute__((symver("api@V1"))) int old_api(void) { return 1; }
__attribute__((symver("api@@V2"))) int new_api(void) { return helper() + 1; }
EOF
compile b.c <<<'int helper(void) { return 41; }'
compile main.c <<<'int api(void); int main(void) { return api() != 42; }'
echo 'V1 { global: api; local: *; }; V2 { global: api; } V1;' >versions
policy '{"compartments": {"a": {"symbols": ["api"]}, "b": {"files": ["b.o"]}}}'
link -shared a.o b.o -Wl,--version-script=versions
owns a old_api new_api
embeds 'function helper b entry'
prints 'api@@V2 api@V1' xargs < <(nm -D --defined-only out | awk '$2 == "T" { print $3 }' | sort)
gcc main.o ./out -o main
./main
