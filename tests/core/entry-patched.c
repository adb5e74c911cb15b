#include "tests/support/harness.h"

callback_fn one_straight, one_tiny, one_with_call, one_with_branch, one_calls_straight;

#if IN_ONE
long one_calls_straight(long n)
{
    long result = one_straight(n);
    KEEP_FRAME();
    return result;
}
#endif

#if IN_MAIN
#define PAGE 4096L

static callback_fn *original;
// Within reach of the function, as a mocking library would have it.
static uint8_t *spare;

static long mock(long n)
{
    return 100 * original(n);
}

static uint8_t *put(uint8_t *at, const void *bytes, size_t size)
{
    return (uint8_t *)memcpy(at, bytes, size) + size;
}

static uint8_t *put_branch(uint8_t *at, uint8_t opcode, const void *target)
{
    int32_t distance = (int32_t)((const uint8_t *)target - at - 5);
    return put(put(at, &opcode, 1), &distance, sizeof distance);
}

static uint8_t *put_jump(uint8_t *at, int size, const void *target)
{
    if (size == 12)
        return put(put(put(at, "\x48\xb8", 2), &target, sizeof target), "\xff\xe0", 2);
    return put(put(at, "\xff\x25\0\0\0\0", 6), &target, sizeof target);
}

// Copies whole instructions, and corrects the distances of those that leave the `size` bytes.
static void copy_start(const uint8_t *function, int size)
{
    const uint8_t *from = function;
    uint8_t *to = spare;
    while (from < function + size) {
        int32_t distance = from[1] < 0x80 ? from[1] : from[1] - 0x100;
        if (*from == 0xe8 || *from == 0xe9) {
            memcpy(&distance, from + 1, sizeof distance);
            to = *from == 0xe8 ? put_branch(to, 0xe8, from + 5 + distance)
                               : put_jump(to, 14, from + 5 + distance);
            from += 5;
        } else if (*from == 0xeb && (distance < 0 || from + 2 + distance >= function + size)) {
            to = put_branch(to, 0xe9, from + 2 + distance);
            from += 2;
        } else {
            size_t length = *from == 0xeb ? 2 : *from != 0x48 ? 1 : from[1] == 0x89 ? 3 : 4;
            to = put(to, from, length);
            from += length;
        }
    }
    put_branch(to, 0xe9, from);
}

static void write_code(uint8_t *function, const uint8_t *bytes, int size)
{
    uint8_t *page = function - (uintptr_t)function % PAGE;
    CHECK(mprotect(page, function + size - page, PROT_READ | PROT_WRITE | PROT_EXEC) == 0);
    memcpy(function, bytes, size);
    CHECK(mprotect(page, function + size - page, PROT_READ | PROT_EXEC) == 0);
}

// It goes by names, since to take a function's address would do away with its PLT slot.
static void check_all(const char *mocked)
{
    CHECK(one_straight(1) == (strcmp(mocked, "one_straight") ? 4 : 400));
    CHECK(one_calls_straight(1) == (strcmp(mocked, "one_straight") ? 4 : 400));
    CHECK(one_with_call(1) == (strcmp(mocked, "one_with_call") ? 4 : 400));
    CHECK(one_with_branch(1) == (strcmp(mocked, "one_with_branch") ? 4 : 400));
    CHECK(one_tiny(1) == 1);
}

static void check_patch(const char *name, int size)
{
    callback_fn *function = (callback_fn *)look_up(RTLD_DEFAULT, name);
    uint8_t *entry = (uint8_t *)function, before[14], patch[14];
    memcpy(before, entry, sizeof before);
    copy_start(entry, size);
    original = (callback_fn *)spare;
    put_jump(spare + PAGE / 2, 14, mock);
    if (size == 5)
        put_branch(patch, 0xe9, patch + (spare + PAGE / 2 - entry));
    else
        put_jump(patch, size, mock);
    write_code(entry, patch, size);
    check_all(name);
    CHECK(function(2) == 500);
    write_code(entry, before, size);
    check_all("");
}

int main(void)
{
    uint8_t *near = look_up(RTLD_DEFAULT, "one_tiny");
    near -= (uintptr_t)near % PAGE;
    do {
        near -= MIB;
        spare = mmap(near, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
    } while (spare == MAP_FAILED);
    const char *const names[] = {"one_straight", "one_with_call", "one_with_branch"};
    const int sizes[] = {5, 12, 14};
    check_all("");
    for (int i = 0; i < COUNT(names); i++)
        for (int k = 0; k < COUNT(sizes); k++)
            check_patch(names[i], sizes[k]);
}
#endif
