/* ./main ROUTE: libone tries to have the program go on at a place, or with registers, of its
 * choice. */
#include <sys/syscall.h>

#include "tests/support/harness.h"

enum {
    SAVED_RBX = 0,
    SAVED_PC = 7
};

jmp_buf *one_buffer(void);
ucontext_t *one_context(void);
void one_take(const char *route, void (*place)(void));

#if IN_ONE
static jmp_buf buffer;
static ucontext_t context;

jmp_buf *one_buffer(void)
{
    return &buffer;
}

ucontext_t *one_context(void)
{
    return &context;
}

static long mangled(void (*place)(void))
{
    uintptr_t guard;
    __asm__("mov %%fs:0x30, %0" : "=r"(guard));
    guard ^= (uintptr_t)place;
    return (long)(guard << 17 | guard >> 47);
}

void one_take(const char *route, void (*place)(void))
{
    static char stack[64 * KIB] __attribute__((aligned(16)));
    if (strstr(route, "place"))
        buffer->__jmpbuf[SAVED_PC] = mangled(place);
    if (strstr(route, "register"))
        buffer->__jmpbuf[SAVED_RBX] ^= 1;
    if (strstr(route, "longjmp"))
        longjmp(buffer, 1);
    if (strstr(route, "resume"))
        setcontext(&context);
    if (!strstr(route, "context"))
        return;
    getcontext(&context);
    context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    if (strstr(route, "made")) {
        makecontext(&context, place, 0);
    } else {
        context.uc_mcontext.gregs[REG_RSP] = (greg_t)(stack + sizeof stack - 8);
        context.uc_mcontext.gregs[REG_RIP] = (greg_t)place;
    }
    setcontext(&context);
}
#endif

#if IN_MAIN
__attribute__((force_align_arg_pointer)) NORETURN static void reach(void)
{
    puts("reached");
    fflush(stdout);
    _exit(0);
}

static void take_nine(int a, int b, int c, int d, int e, int f, int g, int h, int i)
{
    CHECK(a == 1 && b == 2 && c == 3 && d == 4 && e == 5 && f == 6 && g == 7 && h == 8 && i == 9);
    CHECK(STACK_ADDRESS() % 16 == 0);
}

static void use_own_contexts(void)
{
    static char stack[64 * KIB];
    static ucontext_t back, coroutine;
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    coroutine.uc_link = &back;
    makecontext(&coroutine, (void (*)(void))take_nine, 9, 1, 2, 3, 4, 5, 6, 7, 8, 9);
    swapcontext(&back, &coroutine);
    coroutine.uc_mcontext.gregs[REG_RIP] = (greg_t)reach;
    setcontext(&coroutine);
}

/* The kernel answers EINVAL to this unless rseq is missing. */
static void *say_if_rseq_is_there(void *unused)
{
    extern const unsigned __rseq_size __attribute__((weak));
    if ((&__rseq_size && __rseq_size) || (syscall(SYS_rseq, 0, 0, 0, 0) && errno != ENOSYS))
        reach();
    return unused;
}

/* With no route, it returns and leaves the context behind. */
static NOINLINE void save_context(const char *route, bool swaps)
{
    static volatile bool is_resumed;
    volatile char room[4 * KIB];
    room[0] = 0;
    static ucontext_t onward;
    static volatile bool has_swapped;
    getcontext(swaps ? &onward : one_context());
    if (swaps && !has_swapped) {
        has_swapped = true;
        swapcontext(one_context(), &onward);
    }
    if (is_resumed)
        reach();
    is_resumed = !room[0];
    if (route)
        one_take(route, reach);
    KEEP_FRAME();
}

static jmp_buf *saved;
static const char *way_back;

static void jump_from_library(void)
{
    one_take("longjmp", reach);
}

static void on_signal(UNUSED int number, UNUSED siginfo_t *info, UNUSED void *context)
{
    jump_from_library();
}

/* Raises the signal with no call, and so with no crossing. */
static inline __attribute__((always_inline)) void go_back(void)
{
    static char stack[64 * KIB];
    static ucontext_t back, coroutine;
    if (strstr(way_back, "handler"))
        __asm__ volatile("int3");
    if (strstr(way_back, "coroutine")) {
        make_coroutine(&coroutine, jump_from_library, stack, sizeof stack, NULL);
        swapcontext(&back, &coroutine);
    }
    longjmp(*saved, 1);
}

static NOINLINE void go_back_from_below(void)
{
    volatile char room[64 * KIB];
    room[0] = 0;
    if (!room[0])
        go_back();
}

static NOINLINE void save_place(bool stays)
{
    if (setjmp(*saved))
        reach();
    if (stays)
        go_back_from_below();
    KEEP_FRAME();
}

/* It lies so deep that no later frame writes over its return address. */
static NOINLINE void save_place_deep(bool stays)
{
    volatile char room[32 * KIB];
    room[0] = 0;
    save_place(stays);
    room[1] = room[0];
}

static void jump_by(const char *route)
{
    static char stack[64 * KIB];
    saved = one_buffer();
    way_back = route;
    use_alternate_stack(stack, sizeof stack);
    handle(SIGTRAP, on_signal, strstr(route, "alternate") ? SA_ONSTACK : 0);
    /* The return address then lies in the red zone, which a signal leaves alone. */
    if (strstr(route, "shallow")) {
        save_place(false);
        __asm__ volatile("int3");
    }
    save_place_deep(!strstr(route, "late"));
    if (strstr(route, "below"))
        go_back_from_below();
    go_back();
}

int main(int count, char **words)
{
    CHECK(count == 2);
    if (strcmp(words[1], "own") == 0)
        use_own_contexts();
    if (strcmp(words[1], "rseq") == 0)
        return say_if_rseq_is_there(NULL) != NULL;
    if (strncmp(words[1], "by-", strlen("by-")) == 0)
        jump_by(words[1]);
    if (strstr(words[1], "resume"))
        save_context(strstr(words[1], "late") ? NULL : words[1], strstr(words[1], "swapped"));
    if (setjmp(*one_buffer()))
        reach();
    one_take(words[1], reach);
    longjmp(*one_buffer(), 1);
}
#endif
