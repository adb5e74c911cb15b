/* For the callers that stack-arguments.py prints. Each argument is 7, or a block of 7s. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Each has the letter that stands for it in a call's first argument. */
#define EACH_SCALAR(DO) DO('a', int) DO('b', long) DO('c', double) DO('d', long double)
#define EACH_BLOCK(DO) DO('e', 17) DO('f', 24) DO('g', 40) DO('h', 136) DO('i', 400) DO('j', 9000)

#define DECLARE(letter, size)                                                                      \
    struct block##size {                                                                           \
        char bytes[size];                                                                          \
    } make##size(void);
EACH_BLOCK(DECLARE)

void check(const char *kinds, ...);
/* What an earlier call has left on the callee's stack must not pass for an argument. */
void scrub(void);
void touch(const volatile void *place);
long opaque(long value);

#if IN_ONE
#define DEFINE_MAKER(letter, size)                                                                 \
    struct block##size make##size(void)                                                            \
    {                                                                                              \
        struct block##size made;                                                                   \
        memset(&made, 7, size);                                                                    \
        return made;                                                                               \
    }
EACH_BLOCK(DEFINE_MAKER)

static int is_right(char kind, va_list *list)
{
#define TAKE_SCALAR(letter, type)                                                                  \
    if (kind == (letter))                                                                          \
        return va_arg(*list, type) == 7;
#define TAKE_BLOCK(letter, size)                                                                   \
    if (kind == (letter))                                                                          \
        return memcmp(va_arg(*list, struct block##size).bytes, make##size().bytes, size) == 0;
    EACH_SCALAR(TAKE_SCALAR)
    EACH_BLOCK(TAKE_BLOCK)
    return 0;
}

void check(const char *kinds, ...)
{
    va_list list;
    va_start(list, kinds);
    for (const char *kind = kinds; *kind; kind++)
        if (!is_right(*kind, &list))
            exit(printf("argument %td of %s is wrong\n", kind - kinds, kinds));
    va_end(list);
}

void scrub(void)
{
    char room[200000] = {0};
    touch(room);
}

void touch(const volatile void *place)
{
    (void)place;
}

long opaque(long value)
{
    return value;
}
#else
#define DEFINE_GIVEN(letter, size) struct block##size given##size;
EACH_BLOCK(DEFINE_GIVEN)
#define FILL_GIVEN(letter, size) given##size = make##size();
__thread long in_thread = 7;
#endif
