/* ./main ROUTE: libone comes to call getppid or atoi while an unrestricted compartment has run. */
#include "tests/support/harness.h"

struct coroutine {
    void *sp;
};

void one_resume_into(struct coroutine *own, struct coroutine *scheduler);
void one_convert(void);

/* A switch of stacks that each part has its own copy of, and that no hook sees. */
#define SWITCH(from, to)                                                                           \
    __asm__ volatile("sub $128, %%rsp; lea 1f(%%rip), %%rax; push %%rbp; push %%rax\n"             \
                     "mov %%rsp, (%%rdi); mov (%%rsi), %%rsp; ret\n"                               \
                     "1: pop %%rbp; add $128, %%rsp"                                               \
                     : "+D"(from), "+S"(to)                                                        \
                     :                                                                             \
                     : "rax", "rbx", "rcx", "rdx", "r8", "r9", "r10", "r11", "r12", "r13", "r14",  \
                       "r15", "memory")

#if IN_ONE
void one_resume_into(struct coroutine *own, struct coroutine *scheduler)
{
    SWITCH(own, scheduler);
    CHECK(getppid() > 0);
}

void one_convert(void)
{
    const char *text = "1";
    OPAQUE(text);
    for (int i = 0; i < 3; i++)
        CHECK(strtoul(text, NULL, 10) == 1);
    CHECK(strtod(text, NULL) == 1);
}
#endif

#if IN_MAIN
static struct coroutine scheduler, worker;

static void work(void)
{
    one_resume_into(&worker, &scheduler);
    puts("reached");
    exit(0);
}

static NOINLINE void resume(void)
{
    struct coroutine *from = &scheduler, *to = &worker;
    SWITCH(from, to);
}

int main(int count, char **words)
{
    static uintptr_t stack[32 * KIB] __attribute__((aligned(16)));
    CHECK(count == 2 && getppid() > 0 && strtod("1", NULL) == 1);
    if (strcmp(words[1], "light") == 0) {
        one_convert();
        return puts("reached") < 0;
    }
    worker.sp = &stack[COUNT(stack) - 2];
    *(uintptr_t *)worker.sp = (uintptr_t)work;
    resume();
    /* This crossing shows the runtime that the program is running again. */
    two_add(1, 2);
    resume();
}
#endif
