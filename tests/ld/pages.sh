#!/bin/bash
# Each kind of memory gets pages that hold nothing else, whatever the compiler and the kind of
# output.
source "$(dirname "$0")/linker.sh"

for name in one two; do
    cat >$name.c <<EOF
const char ${name}_text[5000] = "$name";
const char *const ${name}_relro = ${name}_text;
int ${name}_data = 1, ${name}_zero;
_Alignas(16384) char ${name}_aligned[8] = "x";
int $name(void) { return *${name}_relro + ${name}_data + ${name}_zero++; }
EOF
done
cat >main.c <<'EOF'
extern char __data_start[], __bss_start[], _end[], one_aligned[], one_data[], two_zero[];
int one(void), two(void);
int main(void)
{
    char *volatile aligned = one_aligned;
    return one() + two() != 'o' + 't' + 2 || (long)aligned % 16384 || one_data < __data_start ||
           two_zero < __bss_start || two_zero >= _end;
}
EOF
by_file one two
for way in 'gcc -fPIE -pie' 'gcc -fno-pie -no-pie -fcommon' 'clang -fPIC -pie -fno-plt' \
    'gcc -fPIC -pie -mcmodel=large -mlarge-data-threshold=100000' \
    'clang -fPIE -pie -ffunction-sections -fdata-sections -fno-unique-section-names'; do
    read -r driver position kind flags <<<"$way"
    # shellcheck disable=SC2086 # A list of flags.
    $driver -O2 -g "$position" $flags -c main.c one.c two.c
    link "$kind" main.o one.o two.o
    ./out
    for name in one two; do
        owns $name $name ${name}_{text,relro,data,zero,aligned}
        embeds "range $name "{code,rodata,data,bss}' .*' "function $name $name entry.*"
        ! grep -E "^symbol [^ ]+ $name " table | grep -Ev "^symbol ($name|_end|\.L)" ||
            fail "the pages of $name hold something else"
    done
done
