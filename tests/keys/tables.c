/*
 * ./main numbers NUMBER...: libone makes each system call in a child, and prints those that pass.
 * ./main function: it has a function that the table lacks write to a function pointer of libc's.
 */
#include <netinet/ether.h>
#include <obstack.h>

#include "tests/support/harness.h"

void one_make(long number);
void one_overwrite(void);

#if IN_ONE
void one_make(long number)
{
    syscall(number, -1L, -1L, -1L, -1L, -1L, -1L);
}

void one_overwrite(void)
{
    ether_aton_r("1:2:3:4:5:6", (struct ether_addr *)&obstack_alloc_failed_handler);
}
#endif

#if IN_MAIN
int main(int count, char **words)
{
    if (strcmp(words[1], "function") == 0)
        one_overwrite();
    for (int i = 2; i < count; i++) {
        int status;
        if (fork() == 0) {
            one_make(strtol(words[i], NULL, 0));
            _exit(0);
        }
        wait(&status);
        if (!WIFSIGNALED(status) || WTERMSIG(status) != SIGABRT)
            printf("%s ", words[i]);
    }
    puts("reached");
}
#endif
