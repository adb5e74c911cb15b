#!/bin/bash
# A local constant follows the only function that reads it, even without inference.
source "$(dirname "$0")/linker.sh"

compile all.c -ffunction-sections -fdata-sections <<'EOF'
static const int own[] = {3, 1, 4, 1, 5}, common[] = {2, 7, 1, 8};
int a(int i) { return own[i] + common[i]; }
int rest(int i) { return common[i]; }
EOF
policy '{"compartments": {"a": {"symbols": ["a"]}}}'
link -shared all.o -Wl,--no-compartment-inference
owns a a own
owns default rest common
embeds 'reference a accesses default common'
