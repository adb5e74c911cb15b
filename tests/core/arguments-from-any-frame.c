#include "tests/support/harness.h"

long one_last(int count, ...);

#if IN_ONE
long one_last(int count, ...)
{
    va_list list;
    va_start(list, count);
    long sum = 0;
    while (count-- > 0)
        sum = sum * 2 + va_arg(list, long);
    va_end(list);
    return sum;
}
#endif

#if IN_MAIN
#define CHECK_CALL() CHECK(one_last(9, 1L, 0L, 0L, 0L, 0L, 1L, 0L, 1L, 1L) == 0x10b)

static NOINLINE void from_varying_frame(long size)
{
    char *area = alloca(size);
    OPAQUE(area);
    CHECK_CALL();
}

static NOINLINE void from_realigned_frame(long size)
{
    char local[64] __attribute__((aligned(256)));
    char *area = alloca(size), *address = local;
    OPAQUE(area);
    OPAQUE(address);
    CHECK_CALL();
}

static void from_generated_code(void)
{
    static const unsigned char code[] = {
        0x6a, 1,                // push $1
        0x6a, 2,                // push $2
        0x6a, 3,                // push $3
        0x31, 0xc0,             // xor  %eax, %eax
        0x49, 0x89, 0xf3,       // mov  %rsi, %r11
        0x31, 0xf6,             // xor  %esi, %esi
        0x41, 0xff, 0xd3,       // call *%r11
        0x48, 0x83, 0xc4, 0x18, // add  $24, %rsp
        0xc3,                   // ret
    };
    void *page = mmap(NULL, 4 * KIB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(page != MAP_FAILED);
    memcpy(page, code, sizeof code);
    CHECK(mprotect(page, 4 * KIB, PROT_READ | PROT_EXEC) == 0);
    long (*generated)(long, void *, long, long, long, long) = page;
    CHECK(generated(8, one_last, 0, 0, 0, 0) == 3 * 4 + 2 * 2 + 1);
}

static long from_top_of_stack(UNUSED long unused)
{
    CHECK_CALL();
    return 0;
}

int main(void)
{
    from_varying_frame(16);
    from_varying_frame(3 * MIB / 2);
    from_varying_frame(100);
    from_realigned_frame(1000);
    from_generated_code();
    join_thread(start_thread(from_top_of_stack, 0));
}
#endif
