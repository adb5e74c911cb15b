#!/bin/bash
# With 180 compartments and names that look like markup, the picture is whole and the page works.
source "$(dirname "$0")/../lib.sh"

source "$HERE/reach.sh"

NAME='</script><b>&"é'
COUNT=180

# Each compartment has a variable, which points to a block of its own making and to a constant.
{
    echo '#include <stdlib.h>
    struct link { struct link *next; };
    void *table[200];
    struct link *chain;
    char deepest_1_[100000];
    __attribute__((noipa)) void stop(void) {}'
    for ((i = 1; i <= COUNT; i++)); do
        echo "const char text_${i}_[$((i * 30))] = \"x\"; const void *state_${i}_[$i + 2] = {text_${i}_};
        __attribute__((noipa)) void start_${i}_(void) { state_${i}_[1] = malloc($i * 50); }"
    done
    echo 'void lengthen_1_(void) { struct link *link = malloc(sizeof *link);
        link->next = chain ? chain : (void *)deepest_1_; chain = link; }
    int main(void) { for (int i = 0; i < 40; i++) lengthen_1_();'
    for ((i = 1; i <= COUNT; i++)); do
        echo "start_${i}_(); table[$i] = state_${i}_;"
    done
    echo '__asm__ volatile("xor %%eax, %%eax" ::: "rax"); stop(); }'
} >many.c
jq -n --argjson count $COUNT '{compartments: ([range(1; $count + 1)
    | {key: "part-\(.)", value: {symbols: ["*_\(.)_"]}}] | from_entries)}' >parts.json
jq -n --arg name "$NAME" '{compartments: {($name): {libraries: ["many:part-7"]}}}' >policy.json
gcc -g -ffunction-sections -fdata-sections -c many.c
gcc -B "$(cloison-ld --print-dir)" -Wl,--compartment-policy=parts.json -o many many.o
objcopy --redefine-sym 'deepest_1_=<i>deepest' many

reach --policy policy.json --at stop --svg reach.svg --html reach.html ./many
grep -Eq '^[0-9]+ others ' reach.out || fail "$(cat reach.out)"
python3 -B "$HERE/picture.py" reach.svg reach.json "$NAME" $COUNT
! grep -Eq '(src|href)=|url\(|@import' reach.html || fail "the page needs other files"

cat reach.html <(echo "<script>const NAME = $(jq -n --arg name "$NAME" '$name' | sed 's/</\\x3c/g');") \
    "$HERE/clicks.js" <(echo '</script>') >test.html
render test.html >dom
grep -q '<title>every click works</title>' dom || fail "$(grep -m 1 '<title>' dom)"
