// Small services for test programs, each of which ends the test if the system refuses it.
#include "tests/support/harness.h"

#include <sys/time.h>

bool under_cloison(void)
{
    const char *answer = getenv("UNDER_CLOISON");
    return answer && strcmp(answer, "yes") == 0;
}

bool stacks_are_separate(void)
{
    return distance(STACK_ADDRESS(), one_stack()) > 4 * KIB;
}

uintptr_t stack_tops(void)
{
    return 31 * one_stack() + two_stack();
}

long call_with_marked_registers(callback_fn *callback, long argument)
{
    register long rbx __asm__("rbx") = 0x1b, r12 __asm__("r12") = 0x12, r13 __asm__("r13") = 0x13,
                      r14 __asm__("r14") = 0x14, r15 __asm__("r15") = 0x15;
    __asm__ volatile("" : "+r"(rbx), "+r"(r12), "+r"(r13), "+r"(r14), "+r"(r15));
    long result = callback(argument);
    __asm__ volatile("" : "+r"(rbx), "+r"(r12), "+r"(r13), "+r"(r14), "+r"(r15));
    CHECK(rbx == 0x1b && r12 == 0x12 && r13 == 0x13 && r14 == 0x14 && r15 == 0x15);
    return result;
}

long process_status(const char *field)
{
    FILE *status = fopen("/proc/self/status", "r");
    CHECK(status);
    char line[256];
    size_t length = strlen(field);
    do
        CHECK(fgets(line, sizeof line, status));
    while (strncmp(line, field, length) != 0 || line[length] != ':');
    fclose(status);
    return strtol(line + length + 1, NULL, 10);
}

long count_mappings(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    CHECK(maps);
    long lines = 0;
    for (int letter; (letter = getc(maps)) != EOF;)
        lines += letter == '\n';
    fclose(maps);
    return lines;
}

bool is_readable(uintptr_t address)
{
    int ends[2];
    CHECK(pipe(ends) == 0);
    bool readable = write(ends[1], (void *)address, 1) == 1;
    close(ends[0]);
    close(ends[1]);
    return readable;
}

void handle(int signal_number, handler_fn *handler, int flags)
{
    struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | flags};
    CHECK(sigaction(signal_number, &action, NULL) == 0);
}

bool is_blocked(int signal_number)
{
    sigset_t mask;
    CHECK(pthread_sigmask(SIG_BLOCK, NULL, &mask) == 0);
    return sigismember(&mask, signal_number);
}

void use_alternate_stack(void *base, size_t size)
{
    CHECK(sigaltstack(&(stack_t){.ss_sp = base, .ss_size = size}, NULL) == 0);
}

void set_timer(long microseconds)
{
    struct itimerval timer = {{0, microseconds}, {0, microseconds}};
    CHECK(setitimer(ITIMER_REAL, &timer, NULL) == 0);
}

pthread_t start_thread(callback_fn *body, long argument)
{
    pthread_t thread;
    // On x86-64 a long and a pointer travel alike.
    CHECK(pthread_create(&thread, NULL, (void *(*)(void *))(void *)body, (void *)argument) == 0);
    return thread;
}

long join_thread(pthread_t thread)
{
    void *result;
    CHECK(pthread_join(thread, &result) == 0);
    return (long)result;
}

int wait_for(pid_t child)
{
    int status;
    CHECK(child > 0 && waitpid(child, &status, 0) == child);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

void *open_plugin(void)
{
    void *plugin = dlopen("./libplugin.so", RTLD_LAZY);
    CHECK(plugin);
    return plugin;
}

void *look_up(void *library, const char *name)
{
    void *symbol = dlsym(library, name);
    CHECK(symbol);
    return symbol;
}

void make_coroutine(ucontext_t *context, void (*body)(void), void *stack, size_t size,
                    ucontext_t *link)
{
    CHECK(stack && getcontext(context) == 0);
    context->uc_stack = (stack_t){.ss_sp = stack, .ss_size = size};
    context->uc_link = link;
    makecontext(context, body, 0);
}
