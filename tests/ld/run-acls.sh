#!/bin/bash
# The embedded rules judge calls through pointers, by names that survive strip.
source "$(dirname "$0")/linker.sh"

compile a.c <<<'int a(int (*callback)(void)) { return callback() + 1; }'
compile main.c <<'EOF'
int a(int (*)(void));
static int granted(void) { return -1; }
static int denied(void) { return -1; }
int main(int argc, char **argv) { return a(argc > 1 ? denied : granted); }
EOF
by_file a -- '{"subject": "a", "permissions": "x", "symbols": ["granted"]}'
link main.o a.o -s
same_as_native ./out
./out other
expect_failure 'policy forbids executing .* from .*out:a' cloison run -- ./out other
