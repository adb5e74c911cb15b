/* The start and the end of a program. The loader runs its constructors and destructors. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "libc.h"
#include "pthread_impl.h"
#include "purecap/musl/loader.h"
#include "stdio_impl.h"

#define PAGE_BYTES 4096

hidden extern void *__pthread_tsd_main[];

struct pthread __only_thread = {
    .self = &__only_thread,
    .prev = &__only_thread,
    .next = &__only_thread,
    .tid = 1,
    .tsd = __pthread_tsd_main,
    .locale = &libc.global_locale,
    .robust_list.head = &__only_thread.robust_list.head,
};

/* Apart from the thread's record, so that a pointer to it reaches nothing else. */
int *__errno_location(void)
{
    static int number;
    return &number;
}

weak_alias(__errno_location, ___errno_location);

int pthread_create(pthread_t *restrict thread, const pthread_attr_t *restrict attributes,
                   void *(*function)(void *), void *restrict argument)
{
    return EAGAIN;
}

int pthread_join(pthread_t thread, void **result)
{
    return EDEADLK;
}

/* With no command, it asks whether there is a shell. */
int system(const char *command)
{
    errno = ENOSYS;
    return command ? -1 : 0;
}

/* musl has each thread run this, to change its identity. */
void __synccall(void (*function)(void *), void *argument)
{
    function(argument);
}

/* Every other file needs this one, so these two run first and last. */
__attribute__((constructor)) static void start(void)
{
    static size_t no_auxiliary_vector[2];
    static char *no_environment[1];
    libc.page_size = PAGE_BYTES;
    libc.auxv = no_auxiliary_vector;
    __environ = no_environment;
}

__attribute__((destructor)) static void finish(void)
{
    __stdio_exit();
}

void exit(int status)
{
    __funcs_on_exit();
    loader_exit(status, 1);
}

void __libc_start1(int count, char **arguments, char **environment, void (*unused)(void),
                   int (*main)(int, char **, char **))
{
    char *slash = strrchr(*arguments, '/');
    __progname_full = *arguments;
    __progname = slash ? slash + 1 : *arguments;
    exit(main(count, arguments, __environ));
}
