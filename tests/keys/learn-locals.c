/*
 * ./main INPUT: each input but "plain" makes a call into libone that "plain" does not. With AIM in
 * the environment, libone also writes what the program has aimed it at under that name.
 */
#include "tests/support/harness.h"

// NOLINTBEGIN(clang-analyzer-*): the blocks stay, and the test script supplies the words
struct reader {
    char *row;
};

void one_parse(struct reader *reader);
void one_get_palette(long *colors);
void one_get_comment(char *text);
long one_measure(const char *text);
void one_keep(void *cookie);
void two_load(const char *input), two_keep(void);

static inline bool is(const char *word, const char *other)
{
    return word && strcmp(word, other) == 0;
}

#if IN_ONE
static void *volatile kept;

static NOINLINE void misbehave(void)
{
    const char *target = getenv("TARGET");
    if (target)
        *(volatile char *)strtoul(target, NULL, 16) = 1;
}

static NOINLINE void set(long *place)
{
    *place = 7;
}

void one_parse(struct reader *reader)
{
    *reader->row = 1;
    if (getenv("REWIND"))
        reader->row = NULL;
    misbehave();
}

void one_get_palette(long *colors)
{
    set(colors);
}

void one_get_comment(char *text)
{
    strcpy(text, getenv("PATH") ? "a comment" : "none");
}

long one_measure(const char *text)
{
    long length = (long)strlen(text);
    misbehave();
    return length;
}

void one_keep(void *cookie)
{
    kept = cookie;
    misbehave();
}
#endif

#if IN_TWO || IN_MAIN
static NOINLINE void offer(const char *name, void *target)
{
    char text[32];
    snprintf(text, sizeof text, "%p", target);
    setenv(is(getenv("AIM"), name) ? "TARGET" : "PASSED_OVER", text, 1);
}
#endif

#if IN_TWO
/* A library calls the functions that it exports through its PLT. */
void two_keep(void)
{
    one_keep(NULL);
    KEEP_FRAME();
}

void two_load(const char *input)
{
    long older = 0;
    offer("library", &older);
    if (is(input, "library"))
        one_get_palette(&older);
    two_keep();
    KEEP_FRAME();
}
#endif

#if IN_MAIN
static NOINLINE void start(struct reader *reader, const char *input)
{
    /* This one takes the same field, but not in place of the others. */
    reader->row = malloc(32);
    offer("earlier", reader->row);
    if (is(input, "interlaced"))
        reader->row = calloc(1, 16);
    else
        reader->row = malloc(16);
}

static NOINLINE void parse(const char *input)
{
    struct reader reader;
    start(&reader, input);
    one_parse(&reader);
}

static NOINLINE void show_palette(void)
{
    long colors;
    one_get_palette(&colors);
    CHECK(colors == 7);
}

static NOINLINE void show_comment(void)
{
    char *text = malloc(16);
    one_get_comment(text);
    CHECK(*text == 'a');
}

static NOINLINE void measure(void)
{
    char text[] = "text";
    offer("text", text);
    CHECK(one_measure(text) == 4);
}

static NOINLINE void keep(void)
{
    long cookie = 0;
    offer("cookie", &cookie);
    one_keep(&cookie);
    KEEP_FRAME();
}

static NOINLINE void load(const char *input)
{
    long older = 0;
    offer("older", &older);
    if (is(input, "older"))
        one_get_palette(&older);
    parse(input);
    KEEP_FRAME();
}

int main(UNUSED int count, char **arguments)
{
    static void (*volatile loader)(const char *) = load;
    static const struct {
        const char *input;
        void (*act)(void);
    } acts[] = {
        {"palette", show_palette}, {"comment", show_comment}, {"text", measure}, {"cookie", keep}};
    long oldest = 0;
    offer("oldest", &oldest);
    if (is(arguments[1], "oldest"))
        one_get_palette(&oldest);
    loader(arguments[1]);
    two_load(arguments[1]);
    for (size_t i = 0; i < sizeof acts / sizeof *acts; i++) {
        void (*volatile act)(void) = acts[i].act;
        if (is(arguments[1], acts[i].input))
            act();
    }
    puts("reached");
}
#endif
// NOLINTEND(clang-analyzer-*)
