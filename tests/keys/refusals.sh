#!/bin/bash
# What cannot be guarded is refused before it runs.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

# refused PATTERN SOURCE [FLAG]...: a library made of SOURCE runs, but cannot be protected.
refused() {
    gcc -shared -fPIC -O2 -o libone.so -x c - "${@:3}" <<<"$2"
    gcc -o main -x c - -L. -Wl,--no-as-needed,-rpath,"$PWD" -lone \
        <<<'int puts(const char *); int main(void) { return puts("reached") < 0; }'
    reaches_unguarded
    expect_refusal 125 "$1" guarded
}

protect one confined
refused 'would change its rights if it jumped to them' 'long one(void) { return 0xc3ef010f; }'
# Intel APX has a second encoding.
refused 'would change its rights if it jumped to them' 'long one(void) { return 0xc3ef01a4d5; }'
refused 'asks for an executable stack' 'int one;' -z execstack
protect two confined
amend '.compartments.two.optional = true'
# shellcheck disable=SC2016 # It is assembly.
refused 'would change the rights of any code that jumped to them' \
    'void one(void) { __asm__("push $0x28ae0f; pop %rax"); }'
protect one private
refused 'brings its own allocator' \
    'void *__libc_malloc(unsigned long); void *malloc(unsigned long n) { return __libc_malloc(n); }'
refused 'brings its own allocator' 'void mallocx(void) {}'
protect one confined
allowed
protect one private
jq '.compartments.one.native_stack = true' policy.json >native.json
mv native.json policy.json
refused "needs the thread's own stack" 'int one;'
