// libone makes ordinary use of the memory that the C runtime shares, and prints what comes of it.
#include <clocale>
#include <functional>
#include <future>
#include <iconv.h>
#include <iomanip>
#include <iostream>
#include <pwd.h>
#include <sched.h>
#include <sstream>
#include <stdio_ext.h>
#include <system_error>

#include "tests/support/harness.h"

extern "C" void one_use();
extern "C" void two_convert();

#if IN_ONE
struct Base : std::runtime_error {
    std::function<int()> callback = [] { return 7; };
    char text[8] = {};

    Base() : std::runtime_error("base")
    {
        snprintf(text, sizeof text, "%d", callback());
    }
};

struct Derived : Base {
};

static void throw_objects()
{
    try {
        std::rethrow_exception(std::make_exception_ptr(Derived()));
    } catch (const Base &error) {
        printf("%s %s %d\n", error.what(), error.text, error.callback());
    }
    try {
        throw std::system_error(ENOENT, std::generic_category(), "system");
    } catch (const std::exception &error) {
        puts(error.what());
    }
}

static void use_streams()
{
    static char buffer[64];
    FILE *file = tmpfile();
    CHECK(setvbuf(file, buffer, _IOFBF, sizeof buffer) == 0);
    CHECK(putc_unlocked('a', file) == 'a' && putc_unlocked('b', file) == 'b' && fclose(file) == 0);
    std::cin.tie(nullptr);
    std::ostringstream text;
    auto *console = std::cout.rdbuf(text.rdbuf());
    std::cout << std::setw(4) << std::hex << 255;
    std::cout.rdbuf(console);
    std::cout << text.str() << __freading(stdout) << std::endl;
}

static void fill_blocks_of_libc()
{
    cpu_set_t *processors = CPU_ALLOC(8192);
    FILE *zeros = fopen("/dev/zero", "r");
    CHECK(sched_getaffinity(0, CPU_ALLOC_SIZE(8192), processors) == 0 && CPU_COUNT(processors));
    CHECK(fread(processors, sizeof *processors, 1, zeros) == 1 && !CPU_COUNT(processors));
    CPU_FREE(processors);
}

static void fill_results_of_libc()
{
    const time_t when = 86400, later = 40 * when;
    tm *time = localtime(&when);
    char *date = ctime(&when);
    CHECK(strptime("2001-02-03", "%F", time) && timegm(time) > 0 && asctime_r(time, date));
    CHECK(fputs(date, stdout) > 0 && gmtime_r(&later, time) && strftime(date + 4, 22, "%F", time));
    CHECK(puts(date) > 0 && memset(time, 0, sizeof *time) && snprintf(date, 26, "%s", "7 8"));
    CHECK(sscanf(date, "%d%d", &time->tm_hour, &time->tm_min) == 2 && puts(asctime(time)) > 0);
}

static void load_modules_of_libc()
{
    void *library = dlopen("libm.so.6", RTLD_NOW);
    CHECK(dlsym(library, "cos") && !dlsym(library, "absent") && dlclose(library) == 0);
    char in[] = "\xb1", out[4] = {}, *from = in, *to = out;
    size_t left = 1, room = sizeof out;
    iconv_t converter = iconv_open("UTF-8", "ISO-8859-2");
    CHECK(iconv(converter, &from, &left, &to, &room) == 0 && iconv_close(converter) == 0);
    printf("%s %s\n", out, getpwnam("no such user") ? "found" : getpwuid(0)->pw_name);
}

void one_use()
{
    char text[8];
    throw_objects();
    use_streams();
    fill_blocks_of_libc();
    fill_results_of_libc();
    load_modules_of_libc();
    // What snprintf loads for the one must serve the other too.
    CHECK(setlocale(LC_ALL, "C.UTF-8") && snprintf(text, sizeof text, "%ls", L"\xe9") == 2);
    two_convert();
    printf("%d\n", std::async(std::launch::async, [] { return 4; }).get());
}
#endif

#if IN_TWO
void two_convert()
{
    char text[8];
    printf("%d\n", snprintf(text, sizeof text, "%ls", L"\x20ac"));
}
#endif

#if IN_MAIN
int main()
{
    one_use();
}
#endif
