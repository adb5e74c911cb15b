/* ./main INPUT: libone reports through callbacks that it finds two pointers away. */
#include "tests/support/harness.h"

struct listener {
    virtual void progress() = 0;
    virtual void complain() = 0;
};

struct source {
    callback_fn *start, *refill;
};

struct context {
    listener *listening;
    source *reading;
};

void one_parse(const char *input, const context *const *parts);

#if IN_ONE
void one_parse(const char *input, const context *const *parts)
{
    (*parts)->listening->progress();
    (*parts)->reading->start(0);
    if (*input == 'b')
        (*parts)->listening->complain();
    if (*input == 'l')
        (*parts)->reading->refill(0);
    const char *target = getenv("TARGET");
    if (*input == 'h' && target)
        reinterpret_cast<void (*)()>(strtoul(target, nullptr, 16))();
    KEEP_FRAME();
}
#endif

#if IN_MAIN
static volatile long calls;

namespace
{
struct printer : listener {
    void progress() override
    {
        calls = 1;
    }
    void complain() override
    {
        calls = 2;
    }
};

struct administrator : listener {
    void progress() override
    {
        calls = 3;
    }
    void complain() override
    {
        calls = 4;
    }
};
} // namespace

static long start(long count)
{
    return calls = count + 5;
}
static long refill(long count)
{
    return calls = count + 6;
}

static NOINLINE void aim()
{
    administrator other;
    void **volatile *table = reinterpret_cast<void **volatile *>(&other);
    OPAQUE(table);
    char text[32];
    snprintf(text, sizeof text, "%p", **table);
    setenv("TARGET", text, 1);
}

static NOINLINE void pass_on(source *reading, listener *listening, const char *input)
{
    context whole = {listening, reading};
    const context *parts = &whole;
    one_parse(input, &parts);
}

static NOINLINE void parse(const char *input)
{
    printer listening;
    source reading = {start, refill};
    pass_on(&reading, &listening, input);
}

int main(int, char **arguments)
{
    aim();
    parse(arguments[1]);
    puts("reached");
}
#endif
