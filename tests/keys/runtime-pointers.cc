// ./main TARGET ROUTE: libone takes that route to one of the C runtime's pointers to code.
#include <error.h>
#include <exception>
#include <fcntl.h>
#include <iostream>
#include <obstack.h>
#include <sys/uio.h>
#include <typeinfo>

#include "tests/support/harness.h"

extern "C" const char *one_rewrite(const char *target, const char *route);
extern "C" void one_aim_stream(char *text);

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
    return is(route, "read") ? read(fd, place, size) : readv(fd, vector, 2);
}

// Whoever flushes the stream next writes out what its pointers span.
void one_aim_stream(char *text)
{
    stdout->_IO_read_end = stdout->_IO_write_base = text;
    stdout->_IO_write_ptr = text + strlen("reached\n");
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
    dprintf(STDOUT_FILENO, "%s\n", one_rewrite(words[1], words[2]));
    _exit(0);
}
#endif
