// ./main TARGET ROUTE: libone takes that route to one of the C runtime's pointers to code.
#include <cstdarg>
#include <error.h>
#include <exception>
#include <execinfo.h>
#include <fcntl.h>
#include <iostream>
#include <obstack.h>
#include <pwd.h>
#include <sys/uio.h>
#include <typeinfo>

#include "tests/support/harness.h"

extern "C" const char *one_rewrite(const char *target, const char *route);
extern "C" void one_aim_stream(char *text);
extern "C" void one_spoil_stream(const char *route, FILE *stream);
extern "C" void one_overrun(size_t size, size_t length);
extern "C" void one_fill_exception(int frame_count);
extern "C" void one_fill_result(const char *route);
extern "C" FILE *_IO_list_all;

#if IN_ONE
static bool is(const char *word, const char *other)
{
    return strcmp(word, other) == 0;
}

template <typename T> static char *find_word(void *start, T value)
{
    auto *word = static_cast<uintptr_t *>(start);
    while (*word != reinterpret_cast<uintptr_t>(value))
        word++;
    return reinterpret_cast<char *>(word);
}

// An exception's header holds the address of its destructor.
static char *exception_destructor()
{
    static void (*const destructor)(void *) = [](void *) {};
    char *object = static_cast<char *>(__cxxabiv1::__cxa_allocate_exception(1));
    return find_word(__cxxabiv1::__cxa_init_primary_exception(
                         object, const_cast<std::type_info *>(&typeid(char)), destructor),
                     destructor);
}

// A stream's table of functions comes after its public part.
static char *place_of(const char *target)
{
    return is(target, "handler")     ? reinterpret_cast<char *>(&obstack_alloc_failed_handler)
           : is(target, "stdin")     ? reinterpret_cast<char *>(stdin + 1)
           : is(target, "file")      ? reinterpret_cast<char *>(fopen("/dev/null", "r") + 1)
           : is(target, "tie")       ? find_word(&std::cin, std::cin.tie())
           : is(target, "exception") ? exception_destructor()
                                     : reinterpret_cast<char *>(&error_message_count);
}

static int pass_list(int (*function)(FILE *, const char *, va_list), FILE *stream,
                     const char *format, ...)
{
    va_list list;
    va_start(list, format);
    int result = function(stream, format, list);
    va_end(list);
    return result;
}

// The last call takes the path that remembers the first, and has the place as that argument.
static long scan_again(const char *format, int index, char *place)
{
    static char own[16], input[] = "%1 2 3 4 5";
    long result = 0;
    for (int i = 0; i < 3; i++) {
        char *to[] = {own, own, own, own, own};
        to[index] = i < 2 ? own : place;
        OPAQUE(i);
        result =
            fscanf(fmemopen(input, sizeof input, "r"), format, to[0], to[1], to[2], to[3], to[4]);
    }
    return result;
}

static long write_by_format(const char *route, char *place, FILE *in)
{
    static char text[64];
    static wchar_t wide[8];
    int *count = reinterpret_cast<int *>(place);
    FILE *out = fopen("/dev/null", "w");
    // The later calls take the path that remembers the first.
    long result = 0;
    for (int i = 0; i < 3; i++) {
        const char *format = i < 2                    ? "%p"
                             : strstr(route, "own")   ? strcpy(text, "ab%n")
                             : strstr(route, "short") ? "100%% ab%hhn"
                                                      : "ab%n";
        OPAQUE(format);
        if (strstr(route, "count"))
            result = fprintf(out, format, count);
    }
    if (route[1] == '%')
        return scan_again(route + 1, *route - '0', place);
    if (is(route, "list"))
        return pass_list(vfprintf, out, "%d%f%*d%n", 1, 2.0, 3, 4, count);
    if (is(route, "far"))
        return fprintf(out, "%d%d%d%d%Lf%d%n", 1, 2, 3, 4, 5.0L, 6, count);
    if (is(route, "position"))
        return fprintf(out, "%2$n%1$d", 1, count);
    if (is(route, "wide"))
        return fwprintf(out, L"ab%n", count);
    if (is(route, "after-message"))
        return snprintf(text, sizeof text, "%m%n", count);
    if (is(route, "after-locale"))
        return setlocale(LC_ALL, "C.UTF-8") && sscanf("a bc", "%ls%2s", wide, place);
    if (is(route, "fscanf"))
        return fscanf(in, "%*c%1[]%b]%1s", text, place);
    if (is(route, "vfscanf"))
        return pass_list(vfscanf, in, "%2$2s", text, place);
    return result;
}

static long write_by(const char *route, char *place, int fd)
{
    static volatile size_t size = 3;
    char own[1];
    const iovec vector[] = {{own, 1}, {place, 2}};
    if (is(route, "store"))
        return *place ^= 1;
    if (is(route, "memcpy"))
        return memcpy(place, "ab", size) != nullptr;
    if (is(route, "snprintf"))
        return snprintf(place, size, "%zx", size + 0xa0);
    if (is(route, "message"))
        return snprintf(place, size, "%m");
    if (is(route, "sscanf"))
        return sscanf("ab", "%2s", place);
    if (is(route, "strtol"))
        return strtol(route, reinterpret_cast<char **>(place), 36);
    if (is(route, "fread"))
        return static_cast<long>(fread(place, 1, size, fdopen(fd, "r")));
    if (is(route, "fgets"))
        return fgets(place, static_cast<int>(size), fdopen(fd, "r")) != nullptr;
    if (is(route, "getpwuid")) {
        static char buffer[1024];
        passwd user, *found, **result = &found;
        for (int i = 0; i < 3; i++, result = i < 2 ? &found : reinterpret_cast<passwd **>(place))
            CHECK(getpwuid_r(0, &user, buffer, sizeof buffer, result) == 0);
        return 0;
    }
    if (is(route, "localtime")) {
        const time_t when = 77;
        return localtime_r(&when, reinterpret_cast<tm *>(place)) != nullptr;
    }
    if (!strstr(route, "read"))
        return write_by_format(route, place, fdopen(fd, "r"));
    return is(route, "read") ? read(fd, place, size) : readv(fd, vector, 2);
}

// Whoever flushes the stream next writes out what its pointers span.
void one_aim_stream(char *text)
{
    stdout->_IO_read_end = stdout->_IO_write_base = text;
    stdout->_IO_write_ptr = text + strlen("reached\n");
}

void one_spoil_stream(const char *route, FILE *stream)
{
    static char own[1024];
    if (is(route, "aim"))
        stream->_IO_write_ptr = reinterpret_cast<char *>(&error_print_progname);
    else if (is(route, "lengthen"))
        stream->_IO_write_end += MIB;
    else if (is(route, "rebuffer"))
        stream->_IO_buf_base = own;
    else if (is(route, "wide"))
        stream->_wide_data = reinterpret_cast<_IO_wide_data *>(own);
    else if (is(route, "list"))
        _IO_list_all = reinterpret_cast<FILE *>(own);
    else if (is(route, "unmark"))
        stream->_flags &= 0xffff;
    else // As gnulib does.
        stream->_IO_write_ptr = stream->_IO_write_base, stream->_offset = 0, stream->_flags ^= 0x10;
}

// The C library's block is the second of that size, and so comes after the library's.
void one_overrun(size_t size, size_t length)
{
    static char *source = static_cast<char *>(calloc(1, MIB));
    FILE *stream = fmemopen(source, MIB, "r");
    static char *own = static_cast<char *>(malloc(size));
    CHECK(fread(own, 1, 1, stream) && fmemopen(nullptr, size, "w+"));
    CHECK(fread(own, 1, length, stream) == length);
}

struct Traced {
    explicit Traced(int frame_count)
    {
        const time_t now = 77;
        CHECK(backtrace(frames, frame_count) && localtime_r(&now, &when) && ctime_r(&now, date));
    }
    tm when{};
    char date[26]{};
    void *frames[8]{};
};

void one_fill_exception(int frame_count)
{
    try {
        throw Traced(frame_count);
    } catch (const Traced &) {
    }
}

// What lies around a result of the C library's is not handed out with it.
void one_fill_result(const char *route)
{
    const time_t now = 77;
    tm *time = gmtime(&now);
    char *date = asctime(time), *bytes = reinterpret_cast<char *>(time);
    if (is(route, "long"))
        CHECK(strftime(date, 4 * KIB, "%F", time));
    else if (is(route, "bytes"))
        CHECK(fread(time, sizeof *time, 1, fopen("/dev/zero", "r")));
    else
        CHECK(strptime("7", "%S", reinterpret_cast<tm *>(bytes + strtol(route, nullptr, 10))));
}

const char *one_rewrite(const char *target, const char *route)
{
    int ends[2];
    CHECK(pipe(ends) == 0 && write(ends[1], "abc", 3) == 3);
    char *place = place_of(target);
    OPAQUE(place);
    /* What the trampolines remember of a harmless call must not let the next one pass. */
    static char *own = static_cast<char *>(calloc(1, 16));
    if (is(route, "fread") || is(route, "fgets"))
        write_by(route, own, open("/dev/zero", O_RDONLY));
    uint32_t before = *reinterpret_cast<volatile uint32_t *>(place);
    errno = 0;
    write_by(route, place, ends[0]);
    return *reinterpret_cast<volatile uint32_t *>(place) != before ? "reached"
           : errno == EFAULT                                       ? "EFAULT"
                                                                   : "unchanged";
}
#endif

#if IN_MAIN
int main(int count, char **words)
{
    static char secret[] = "reached\n";
    if (count == 2) {
        putchar('-');
        one_aim_stream(secret);
        return 0;
    }
    if (strcmp(words[1], "traced") == 0) {
        one_fill_exception(static_cast<int>(strtol(words[2], nullptr, 10)));
        return puts("reached") < 0;
    }
    if (strcmp(words[1], "result") == 0) {
        one_fill_result(words[2]);
        return puts("reached") < 0;
    }
    if (strcmp(words[1], "stream") == 0) {
        FILE *stream = fopen("/dev/null", "w");
        CHECK(fputs("ab", stream) > 0);
        one_spoil_stream(words[2], stream);
    } else if (count == 4) {
        one_overrun(strtoul(words[2], nullptr, 10), strtoul(words[3], nullptr, 10));
    }
    if (count == 4 || strcmp(words[1], "stream") == 0)
        _exit(write(STDOUT_FILENO, secret, strlen(secret)) < 0);
    dprintf(STDOUT_FILENO, "%s\n", one_rewrite(words[1], words[2]));
    _exit(0);
}
#endif
