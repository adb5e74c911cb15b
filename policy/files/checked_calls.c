#include "policy/checked_calls.h"

#include <string.h>

#include "base/numbers.h"

/* None calls back other than by a gate, or keeps a pointer that it will write through. */
static const struct {
    const char *name, *arguments;
} calls[] = {
    // clang-format off
    {"_ZNSt8ios_base4InitC1Ev", "!"}, {"__assert_fail", ""}, {"__chk_fail", ""},
    {"__cxa_atexit", "D-o"}, {"__cxa_finalize", "o"}, {"__cxa_thread_atexit_impl", "d-o"},
    {"__dprintf_chk", "--p"}, {"__fgets_chk", "B--f"}, {"__fprintf_chk", "f-p"},
    {"__fread_chk", "B---f"}, {"__overflow", "F"}, {"__printf_chk", "-p"}, {"__stack_chk_fail", ""},
    {"__uflow", "F"}, {"__vfprintf_chk", "f-pv"}, {"__vprintf_chk", "-pv"},
    {"__xpg_strerror_r", "-B"}, {"abort", ""}, {"asctime", ""}, {"bindtextdomain", "!"},
    {"clearerr", "f"}, {"ctime", ""}, {"dcgettext", "n"}, {"dcngettext", "n"}, {"dgettext", "n"},
    {"dngettext", "n"}, {"dprintf", "-p"}, {"drand48", ""}, {"exit", ""}, {"fclose", "c"},
    {"fdopen", "-m"}, {"feof", "f"}, {"ferror", "f"}, {"fflush", "f"}, {"fgetc", "f"},
    {"fgets", "L-f"}, {"fileno", "f"}, {"fopen", "-m"}, {"fprintf", "fp"}, {"fputc", "-f"},
    {"fputs", "-f"}, {"fputs_unlocked", "-F"}, {"fread", "E--f"}, {"fread_unlocked", "E--F"},
    {"fseek", "f"}, {"fseeko", "f"}, {"ftell", "f"}, {"ftello", "f"}, {"fwrite", "---f"},
    {"fwrite_unlocked", "---F"}, {"getc", "f"}, {"getchar", ""}, {"gettext", ""}, {"gmtime", ""},
    {"gmtime_r", "-t"}, {"localeconv", ""}, {"localtime", ""}, {"localtime_r", "-t"},
    {"lrand48", ""}, {"mktime", "t"}, {"ngettext", ""}, {"perror", ""}, {"printf", "p"},
    {"pthread_create", "Pag"}, {"pthread_detach", "s"}, {"pthread_join", "jP"},
    {"pthread_key_create", "Ng"}, {"pthread_key_delete", "x"}, {"pthread_setspecific", "k"},
    {"putc", "-f"}, {"putchar", ""}, {"puts", ""}, {"rand", ""}, {"random", ""}, {"rewind", "f"},
    {"srand", ""}, {"srand48", ""}, {"srandom", ""}, {"strerror", ""}, {"strerror_r", "-B"},
    {"strftime", "B"}, {"strptime", "--t"}, {"timegm", "t"}, {"tzset", ""}, {"ungetc", "-f"},
    {"vfprintf", "fpv"}, {"vprintf", "pv"},
    // clang-format on
};

const char *checked_call_arguments(const char *soname, const char *name)
{
    if (strcmp(soname, name[0] == '_' && name[1] == 'Z' ? "libstdc++.so.6" : "libc.so.6") != 0)
        return NULL;
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        if (strcmp(name, calls[i].name) == 0)
            return calls[i].arguments;
    return NULL;
}
