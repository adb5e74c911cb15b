/* ./main INPUT: libone calls handlers that the program takes from a table or puts on the stack. */
#include <fcntl.h>

#include "tests/support/harness.h"

void one_set_handler(long which, callback_fn *handler);
void one_parse(const char *input, long a, long b, long c, long d, long e, callback_fn *on_error);

#if IN_ONE
static callback_fn *handlers[2];

void one_set_handler(long which, callback_fn *handler)
{
    handlers[which] = handler;
}

void one_parse(const char *input, long a, long b, long c, long d, long e, callback_fn *on_error)
{
    const char *target = getenv("TARGET");
    char byte;
    handlers[0](a + b + c + d + e);
    if (*input == 'c')
        handlers[1](0);
    if (*input == 'e')
        on_error(0);
    if (*input == 'h' && target)
        ((callback_fn *)strtoul(target, NULL, 16))(0);
    if (*input == 'r')
        CHECK(read(open("/dev/urandom", O_RDONLY), &byte, 1) == 1);
    if (*input == 'z')
        CHECK(read(open("/dev/zero", O_RDONLY), &byte, 1) == 1);
    KEEP_FRAME();
}
#endif

#if IN_MAIN
static volatile long calls;

#define HANDLER(name, number)                                                                      \
    static long name(long count)                                                                   \
    {                                                                                              \
        return calls = count + (number);                                                           \
    }
HANDLER(on_element, 1)
HANDLER(on_comment, 2)
HANDLER(on_error, 3)
HANDLER(administer, 4)

/* No code takes an address that would show where the table ends. */
static struct {
    struct record {
        const char *name;
        callback_fn *handler;
    } records[400];
    callback_fn *unrelated;
} table = {{{"element", on_element}, {"comment", on_comment}}, administer};

static NOINLINE void set_handlers(const struct record *records)
{
    OPAQUE(records);
    for (long i = 0; records[i].name; i++)
        one_set_handler(i, records[i].handler);
    char text[32];
    snprintf(text, sizeof text, "%p", *(void *const *)(records + 400));
    setenv("TARGET", text, 1);
}

int main(UNUSED int count, char **arguments)
{
    set_handlers(table.records);
    one_parse(arguments[1], 1, 2, 3, 4, 5, on_error);
    puts("reached");
}
#endif
