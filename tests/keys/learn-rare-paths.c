/* ./main INPUT: each input but "plain" has libone use something that it imports or is handed. */
#include <fcntl.h>
#include <iconv.h>
#include <libintl.h>
#include <linux/futex.h>
#include <locale.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "tests/support/harness.h"

struct options {
    const char *input;
    callback_fn *complain;
};

void one_parse(const struct options *options);

#if IN_ONE
static void use_locale(void)
{
    CHECK(setlocale(LC_ALL, "C.UTF-8") && bindtextdomain("one", "/usr/share/locale"));
    iconv_t converter = iconv_open("UTF-8", "ISO-8859-15");
    CHECK(converter != (iconv_t)-1 && iconv_close(converter) == 0);
}

void one_parse(const struct options *options)
{
    const char *input = options->input;
    CHECK(close(open("data", O_RDONLY)) == 0 && stat("data", &(struct stat){0}) == 0);
    if (strcmp(input, "locale") == 0)
        use_locale();
    if (strcmp(input, "complain") == 0)
        options->complain(1);
    if (strcmp(input, "data") == 0 || strcmp(input, "other") == 0)
        CHECK(access(input, R_OK) == 0 &&
              fclose(fopen(*input == 'd' ? "data" : "secret", "r")) == 0);
    if (strcmp(input, "wake") == 0)
        syscall(SYS_futex, &(int){0}, FUTEX_WAKE, 1);
    if (strcmp(input, "socket") == 0)
        syscall(SYS_socket, 0, 0, 0);
    if (strcmp(input, "remove") == 0)
        unlink("other");
    if (strcmp(input, "quit") == 0)
        exit(puts("reached") < 0);
    KEEP_FRAME();
}
#endif

#if IN_MAIN
static long complain(long count)
{
    return count;
}

static NOINLINE void parse(const char *input)
{
    one_parse(&(struct options){input, complain});
}

int main(UNUSED int count, char **arguments)
{
    parse(arguments[1]);
    puts("reached");
}
#endif
