/* Handing libc a function to call is a way to call it, so an ACL must judge these arguments too. */
#include "tools/lib/analysis/callbacks.h"

#include "formats/plan.h"

#define ARGUMENT(index) (1U << (index))

static const struct {
    const char *name;
    uint8_t callbacks;
} functions[] = {
    {"clone", ARGUMENT(0)},
    {"__cxa_atexit", ARGUMENT(0)},
    {"__cxa_at_quick_exit", ARGUMENT(0)},
    {"__cxa_thread_atexit_impl", ARGUMENT(0)},
    {"on_exit", ARGUMENT(0)},
    {"dl_iterate_phdr", ARGUMENT(0)},
    {"mcheck", ARGUMENT(0)},
    {"thrd_create", ARGUMENT(1)},
    {"pthread_once", ARGUMENT(1)},
    {"call_once", ARGUMENT(1)},
    {"pthread_key_create", ARGUMENT(1)},
    {"tss_create", ARGUMENT(1)},
    {"makecontext", ARGUMENT(1)},
    {"signal", ARGUMENT(1) | CALLBACK_IS_HANDLER},
    {"sysv_signal", ARGUMENT(1) | CALLBACK_IS_HANDLER},
    {"sigset", ARGUMENT(1) | CALLBACK_IS_HANDLER},
    {"twalk", ARGUMENT(1)},
    {"twalk_r", ARGUMENT(1)},
    {"tdestroy", ARGUMENT(1)},
    {"ftw", ARGUMENT(1)},
    {"ftw64", ARGUMENT(1)},
    {"nftw", ARGUMENT(1)},
    {"nftw64", ARGUMENT(1)},
    {"_pthread_cleanup_push", ARGUMENT(1)},
    {"pthread_create", ARGUMENT(2)},
    {"tsearch", ARGUMENT(2)},
    {"tfind", ARGUMENT(2)},
    {"tdelete", ARGUMENT(2)},
    {"glob", ARGUMENT(2)},
    {"glob64", ARGUMENT(2)},
    {"fts_open", ARGUMENT(2)},
    {"fts64_open", ARGUMENT(2)},
    {"qsort", ARGUMENT(3)},
    {"qsort_r", ARGUMENT(3)},
    {"bsearch", ARGUMENT(4)},
    {"lfind", ARGUMENT(4)},
    {"lsearch", ARGUMENT(4)},
    {"__register_atfork", ARGUMENT(0) | ARGUMENT(1) | ARGUMENT(2)},
    {"scandir", ARGUMENT(2) | ARGUMENT(3)},
    {"scandir64", ARGUMENT(2) | ARGUMENT(3)},
    {"scandirat", ARGUMENT(3) | ARGUMENT(4)},
    {"scandirat64", ARGUMENT(3) | ARGUMENT(4)},
    {"sigaction", ARGUMENT(1) | CALLBACK_IS_HANDLER | CALLBACK_IN_ACTION},
};

uint8_t callbacks_of(const char *name)
{
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++)
        if (strcmp(functions[i].name, name) == 0)
            return functions[i].callbacks;
    return 0;
}
