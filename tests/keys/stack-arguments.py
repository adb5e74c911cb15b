"""usage: stack-arguments.py SEED COUNT. Prints so many callers, each with random arguments."""
import random
import sys

SCALARS = {'a': 'int', 'b': 'long', 'c': 'double', 'd': 'long double'}
BLOCKS = {'e': 17, 'f': 24, 'g': 40, 'h': 136, 'i': 400, 'j': 9000}
# Some of these branch, or call a helper, while other arguments are already in place.
SEVENS = ['7', 'seed', 'opaque(7)', 'in_thread', '(in_thread > 3 ? 7 : seed)',
          '((__int128)seed * 13 / opaque(13))']
LOCALS = [
    'static char local[1];',
    'char local[40]; touch(local);',
    'volatile long local[3] = {seed, 1, 2};',
    'char *local = __builtin_alloca(seed); touch(local);',
    'char local[64] __attribute__((aligned(64))); touch(local);',
    'char local[5000]; memcpy(local, &given9000, sizeof local);',
]
STATEMENTS = [
    '@', '@', 'if (opaque(1)) @ else @', 'if (opaque(0)) @ else @',
    'for (long i = 0; i < opaque(2); i++) @',
    'switch (opaque(3)) { case 0: @ case 1: @ break; case 2: @ case 3: @ case 4: @ }',
]


def argument(kind, name):
    """Returns it, and what is to be done before the call."""
    if kind in SCALARS:
        return f'({SCALARS[kind]}){random.choice(SEVENS)}', ''
    size = BLOCKS[kind]
    return random.choice([(f'given{size}', ''), (f'make{size}()', ''),
                          (name, f'struct block{size} {name} = given{size}; touch(&{name});')])


def call():
    alphabet = random.choice(['ab', 'abcd', 'efg', 'abcdefghij'])
    kinds = ''.join(random.choices(alphabet, k=random.choice([0, 1, 2, 7, 9, 14])))
    arguments = [argument(kind, f'copy{index}') for index, kind in enumerate(kinds)]
    before = ''.join(text for _, text in arguments)
    passed = ''.join(f', {text}' for text, _ in arguments)
    return f'{{ {before} check("{kinds}"{passed}); scrub(); }}'


def main():
    random.seed(int(sys.argv[1]))
    names = [f'caller{number}' for number in range(int(sys.argv[2]))]
    print('#include "tests/keys/random-calls.h"')
    for name in names:
        shape = ' '.join(random.choices(STATEMENTS, k=random.randint(1, 2)))
        body = ''.join(call() if letter == '@' else letter for letter in shape)
        print(f'__attribute__((noinline)) void {name}(long seed)')
        print(f'{{ {random.choice(LOCALS)} {body} touch(local); }}')
    print('int main(void) { EACH_BLOCK(FILL_GIVEN)')
    print(*(f'{name}(opaque(7));' for name in names), 'puts("reached"); }')


main()
