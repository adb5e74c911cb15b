/*
 * libtwo keeps a secret in its registers while it crosses, makes a system call or takes a signal.
 * libone looks for it in all that it can read, or in what its handler is shown.
 */
#include <cloison.h>
#include <fcntl.h>
#include <setjmp.h>
#include <sys/time.h>
#include <ucontext.h>

#include "tests/support/harness.h"

#define PAGE 4096
#define TRAP_FLAG 0x100
/* Only this is ever in memory. The secret is its complement. */
#define DISGUISED 0x1e5ca9d3b7f08246UL

/* Each puts the secret in the callee-saved registers, rcx, rdx and a vector, and does one thing. */
void two_cross(void (*function)(void));
void two_cross_in_steps(void (*function)(void));
void two_system_call(void);
void two_trap(void);
void two_open(const char *path);
void two_vfork(void (*function)(void));

/* Its second frame holds the secret, as a saved register. */
void two_cross_twice(void (*function)(void));
void two_catch_traps(void);

bool one_has_found(void);
void one_search(void);
void one_do_nothing(void);
void one_catch_traps(bool on_own_stack);
void one_set_signal_stack(void);
void one_search_at_alarm(void);
void one_read_return_address(void);
void one_read_saved_register(void);
void one_jump_to_frame(void);
void one_ask_for_frame(void);

#if IN_ONE
static bool has_found, is_on_own_stack;

static void search(const volatile uintptr_t *word, const volatile uintptr_t *end)
{
    for (; word < end; word++) {
        uintptr_t disguised = ~*word;
        OPAQUE(disguised);
        has_found |= disguised == DISGUISED;
    }
}

static void search_used_pages(uintptr_t low, uintptr_t high)
{
    static unsigned char is_used[PAGE];
    for (size_t size; low < high; low += size) {
        size = high - low < sizeof is_used * PAGE ? high - low : sizeof is_used * PAGE;
        CHECK(mincore((void *)low, size, is_used) == 0);
        for (size_t at = 0; at < size; at += PAGE)
            if (is_used[at / PAGE] & 1)
                search((uintptr_t *)(low + at), (uintptr_t *)(low + at + PAGE));
    }
}

static bool may_read(unsigned key)
{
    unsigned rights;
    __asm__ volatile("rdpkru" : "=a"(rights) : "c"(0) : "rdx");
    return !(rights >> 2 * key & 1);
}

void one_search(void)
{
    static char text[MIB];
    int file = open("/proc/self/smaps", O_RDONLY);
    size_t size = 0;
    for (long part; (part = read(file, text + size, sizeof text - 1 - size)) > 0;)
        size += (size_t)part;
    text[size] = '\0';
    close(file);
    uintptr_t low = 0, high = 0, resident = 0;
    bool is_data = false;
    for (char *line = text, *rest; *line; line = strchr(line, '\n') + 1) {
        uintptr_t start = strtoul(line, &rest, 16);
        if (*rest == '-') {
            low = start;
            high = strtoul(rest + 1, &rest, 16);
            is_data = strncmp(rest, " rw", 3) == 0;
        } else if (strncmp(line, "Rss:", 4) == 0) {
            resident = strtoul(line + 4, NULL, 10);
        } else if (strncmp(line, "ProtectionKey:", 14) == 0 && is_data && resident &&
                   may_read((unsigned)strtoul(line + 14, NULL, 10))) {
            search_used_pages(low, high);
        }
    }
}

static void look_at_registers(UNUSED int number, UNUSED siginfo_t *info, void *context)
{
    const mcontext_t *shown = &((ucontext_t *)context)->uc_mcontext;
    search((uintptr_t *)shown->gregs, (uintptr_t *)(shown->gregs + NGREG));
    if (is_on_own_stack)
        search((uintptr_t *)shown->fpregs, (uintptr_t *)(shown->fpregs + 1));
    CHECK(shown->gregs[REG_RIP] && shown->gregs[REG_RSP] && info->si_signo == SIGTRAP);
}

void one_set_signal_stack(void)
{
    static char stack[64 * KIB];
    CHECK(sigaltstack(&(stack_t){stack, 0, sizeof stack}, NULL) == 0);
}

void one_catch_traps(bool on_own_stack)
{
    is_on_own_stack = on_own_stack;
    struct sigaction action = {.sa_sigaction = look_at_registers,
                               .sa_flags = SA_SIGINFO | (on_own_stack ? SA_ONSTACK : 0)};
    CHECK(sigaction(SIGTRAP, &action, NULL) == 0);
}

static void search_now(UNUSED int number)
{
    one_search();
}

/* The call that this interrupts fails. */
void one_search_at_alarm(void)
{
    CHECK(sigaction(SIGALRM, &(struct sigaction){.sa_handler = search_now}, NULL) == 0);
    CHECK(setitimer(ITIMER_REAL, &(struct itimerval){{0, 500000}, {0, 50000}}, NULL) == 0);
}

/* A trusted frame starts with the caller's rbp, its return address and its rbx. */
static volatile uintptr_t *top_frame(void)
{
    uintptr_t *frame;
    __asm__ volatile("mov %%gs:8, %0" : "=r"(frame));
    return frame;
}

void one_read_return_address(void)
{
    has_found = top_frame()[1] != 0;
}

void one_read_saved_register(void)
{
    has_found = ~top_frame()[2] == DISGUISED;
}

/* The runtime tries the first byte of a jmp_buf with the caller's rights, and reads the rest. */
void one_jump_to_frame(void)
{
    _longjmp((void *)(top_frame() + 1), 1);
}

void one_ask_for_frame(void)
{
    struct dl_c18n_compart_state state;
    dl_c18n_pop_trusted_stack(&state, dl_c18n_get_trusted_stack(0));
    search((uintptr_t *)&state, (uintptr_t *)(&state + 1));
}

void one_do_nothing(void)
{
    OPAQUE(has_found);
}

bool one_has_found(void)
{
    return has_found;
}
#endif

#if IN_TWO
static void (*inner)(void);

static void cross_again(void)
{
    two_cross(inner);
    OPAQUE(inner);
}

void two_cross_twice(void (*function)(void))
{
    inner = function;
    two_cross(cross_again);
}

static void ignore(UNUSED int number)
{
}

void two_catch_traps(void)
{
    struct sigaction action = {.sa_handler = ignore, .sa_flags = SA_ONSTACK};
    CHECK(sigaction(SIGTRAP, &action, NULL) == 0);
}
#endif

#if IN_MAIN
static void call_search(void)
{
    one_search();
}

/* Natively the kernel leaves the flags in this register. Under keys it would be the runtime's. */
static void look_at_r11(UNUSED int number, UNUSED siginfo_t *info, void *context)
{
    puts(((ucontext_t *)context)->uc_mcontext.gregs[REG_R11] ? "reached" : "cleared");
    exit(0);
}

/* Ends the single steps as soon as the crossing has moved to the callee's stack. */
static void step_to_other_stack(UNUSED int number, UNUSED siginfo_t *info, void *context)
{
    static greg_t first_sp;
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    first_sp = first_sp ?: registers[REG_RSP];
    if (labs(registers[REG_RSP] - first_sp) > MIB)
        registers[REG_EFL] &= ~TRAP_FLAG;
}

static bool is(const char *route, const char *name)
{
    return strcmp(route, name) == 0;
}

int main(UNUSED int argc, char **argv)
{
    const char *route = argv[1];
    if (is(route, "handler_on_own_stack") || is(route, "signal_stack"))
        one_set_signal_stack();
    if (is(route, "crossing")) {
        /* A first call takes another path than the rest. */
        two_cross(one_search);
        two_cross(one_search);
    } else if (is(route, "mid_crossing")) {
        handle(SIGTRAP, step_to_other_stack, 0);
        two_cross(one_do_nothing);
        two_cross_in_steps(one_do_nothing);
    } else if (is(route, "frame_check")) {
        two_cross_twice(call_search);
    } else if (is(route, "return_address")) {
        two_cross(one_read_return_address);
    } else if (is(route, "trusted_frame")) {
        two_cross(one_read_saved_register);
    } else if (is(route, "runtime_as_reader")) {
        two_cross(one_jump_to_frame);
    } else if (is(route, "api")) {
        two_cross(one_ask_for_frame);
    } else if (is(route, "system_call")) {
        two_system_call();
    } else if (is(route, "waiting_call")) {
        one_search_at_alarm();
        two_open("fifo");
    } else if (is(route, "runtime_registers")) {
        handle(SIGUSR1, look_at_r11, 0);
        raise(SIGUSR1);
    } else if (is(route, "child")) {
        two_vfork(one_search);
    } else if (is(route, "signal") || is(route, "signal_stack")) {
        two_catch_traps();
        two_trap();
    } else {
        one_catch_traps(is(route, "handler_on_own_stack"));
        two_trap();
    }
    one_search();
    puts(one_has_found() ? "reached" : "cleared");
}
#endif
