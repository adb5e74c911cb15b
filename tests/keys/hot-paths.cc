// ./main WORK COUNT: libone does that work so many times, and the program prints what came of it.
#include <stdexcept>

#include "tests/support/harness.h"

extern "C" long one_repeat(char initial, long count);
extern "C" void one_throw(bool is_expected);

#if IN_ONE
struct Cleanup {
    ~Cleanup()
    {
        CHECK(write(STDOUT_FILENO, ".", 1) == 1);
    }
};

void one_throw(bool is_expected)
{
    Cleanup cleanup;
    if (is_expected)
        throw std::out_of_range("message");
    throw std::runtime_error("message");
}

/* So short that its gate takes the test of the stream's limit. */
extern "C" NOINLINE int one_get(FILE *stream)
{
    return getc_unlocked(stream);
}

static long copy_through_stream(long count)
{
    FILE *stream = tmpfile();
    long sum = 0;
    for (long i = 0; i < count; i++)
        CHECK(putc_unlocked(static_cast<int>('a' + i % 26), stream) != EOF);
    rewind(stream);
    for (int first; (first = getc_unlocked(stream)) != EOF;)
        sum = (sum * 31 + first + one_get(stream)) % 1000003;
    fclose(stream);
    return sum;
}

struct Placed : std::runtime_error {
    explicit Placed(long line) : std::runtime_error("message"), line(line)
    {
    }
    long line;
};

static long throw_and_catch(long count)
{
    long sum = 0;
    for (long i = 0; i < count; i++) {
        try {
            if (i % 2)
                throw Placed(i);
            throw std::runtime_error("message");
        } catch (const std::exception &error) {
            sum += error.what()[i % 7];
        }
    }
    return sum;
}

long one_repeat(char initial, long count)
{
    for (long i = 0; initial == 'p' && i < count; i++)
        putchar_unlocked('.');
    for (long i = 0; initial == 'd' && i < count; i++)
        __atomic_add_fetch(&opterr, 1, __ATOMIC_RELAXED);
    return initial == 's'   ? copy_through_stream(count)
           : initial == 'e' ? throw_and_catch(count)
                            : 0;
}
#endif

#if IN_MAIN
static NOINLINE void ask(bool is_expected)
{
    one_throw(is_expected);
    abort();
}

static NOINLINE void ask_and_catch(bool is_expected)
{
    try {
        ask(is_expected);
    } catch (const std::out_of_range &) {
    }
}

// NOLINTNEXTLINE(bugprone-exception-escape): two kinds of work end that way
int main(int count, char **words)
{
    CHECK(count == 3);
    // An exception that nobody catches must still run no cleanup, after others that were caught.
    if (strncmp(words[1], "leave", 5) == 0) {
        for (long left = strtol(words[2], nullptr, 10); left; left--)
            ask_and_catch(left > 1 || strcmp(words[1], "leave-as-other-type") != 0);
        if (strcmp(words[1], "leave-by-other-caller") == 0)
            ask(true);
        return 0;
    }
    printf("start ");
    printf(" %ld\n", one_repeat(*words[1], strtol(words[2], nullptr, 10)));
}
#endif
