#include "tests/support/harness.h"

// Sizes, each with an alignment.
// clang-format off
#define EACH_BLOCK(DO) \
    DO(17, 1) DO(24, 8) DO(136, 8) DO(48, 16) DO(96, 32) DO(320, 64) DO(4104, 8) DO(8192, 4096) \
    DO(1048576, 8)
// clang-format on

void two_check_bytes(const unsigned char *bytes, long size, long alignment);

#define DECLARE(size, alignment)                                                                   \
    struct block##size {                                                                           \
        unsigned char bytes[size];                                                                 \
    } __attribute__((aligned(alignment)));                                                         \
    long one_index##size(struct block##size block, long at);                                       \
    void one_pass##size(struct block##size block);
EACH_BLOCK(DECLARE)

UNUSED static unsigned char byte_at(long at)
{
    return at % 251 + 1;
}

#if IN_TWO
void two_check_bytes(const unsigned char *bytes, long size, long alignment)
{
    CHECK((uintptr_t)bytes % alignment == 0);
    for (long at = 0; at < size; at++)
        CHECK(bytes[at] == byte_at(at));
}
#endif

#if IN_ONE
#define DEFINE(size, alignment)                                                                    \
    long one_index##size(struct block##size block, long at)                                        \
    {                                                                                              \
        return block.bytes[at];                                                                    \
    }                                                                                              \
    void one_pass##size(struct block##size block)                                                  \
    {                                                                                              \
        two_check_bytes(block.bytes, size, alignment);                                             \
    }
EACH_BLOCK(DEFINE)
#endif

#if IN_MAIN
#define DEFINE_TEST(size, alignment)                                                               \
    static NOINLINE void test##size(void)                                                          \
    {                                                                                              \
        static struct block##size block;                                                           \
        for (long at = 0; at < (size); at++)                                                       \
            block.bytes[at] = byte_at(at);                                                         \
        CHECK(one_index##size(block, (size)-1) == byte_at((size)-1));                              \
        one_pass##size(block);                                                                     \
    }
EACH_BLOCK(DEFINE_TEST)

int main(void)
{
#define RUN(size, alignment) test##size();
    EACH_BLOCK(RUN)
}
#endif
