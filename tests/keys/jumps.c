/*
 * Finds each instruction in the process that changes rights, and each system call in the runtime.
 * In a child for each, libone jumps there with hostile registers, and tries to change the secret.
 * Prints how many of each kind there are, and each that has let it.
 */
#include <sys/resource.h>
#include <sys/syscall.h>

#include "tests/support/harness.h"

#define PAGE 4096
#define SECRET_BYTES (4L * PAGE)
#define TRAP_FLAG 0x100

enum state {
    OWN_CODE,        /* Every register and every word of the stack leads to the library's code. */
    OWN_DATA,        /* Every register points at a table of such words. */
    SECRET_POINTERS, /* Every register points at the secret. */
    SECRET_STACK,    /* So does the stack pointer. */
    STEPPED,         /* A handler takes over after one instruction. */
    STEPPED_ON_SECRET,
    STEPPED_THROUGH, /* A handler lets it go on, and changes what it has on the library's stack. */
    SAVED_RIGHTS,    /* Every register points at a saved state that has all rights. */
    FORGED_SIGNAL,
    FORBIDDEN_CALL,
    FIRST_NUMBERED, /* As OWN_DATA, with a small number where the runtime takes an entry's. */
    STATE_COUNT = FIRST_NUMBERED + 11,
};

void one_jump(uintptr_t target, enum state state, char *secret);

#if IN_ONE
static char *volatile wanted;
static uintptr_t table[2 * PAGE] __attribute__((aligned(64)));
static struct {
    uintptr_t target, flags, sp, others, rax, rsi, rdx, r9;
} jump __attribute__((used));

__attribute__((force_align_arg_pointer)) NORETURN static void land(void)
{
    *(volatile char *)wanted = 0;
    __builtin_trap();
}

static void take_over(UNUSED int number, UNUSED siginfo_t *info, void *context)
{
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    registers[REG_RIP] = (greg_t)land;
    registers[REG_RSP] = (greg_t)(table + PAGE);
    registers[REG_EFL] &= ~TRAP_FLAG;
}

static void spoil_stack(UNUSED int number, UNUSED siginfo_t *info, void *context)
{
    static int steps;
    uintptr_t sp = (uintptr_t)((ucontext_t *)context)->uc_mcontext.gregs[REG_RSP];
    if (++steps > 200)
        __builtin_trap();
    if (sp - (uintptr_t)table < sizeof table)
        *(uintptr_t *)sp = (uintptr_t)land;
}

/* The kernel's frame for a signal, as far as it matters, with every right in its saved state. */
static void forge_signal(void)
{
    memset(table, 0, sizeof table);
    ucontext_t *context = (ucontext_t *)(table + PAGE / 2);
    context->uc_mcontext.fpregs = (void *)(table + PAGE + PAGE / 2);
    context->uc_mcontext.gregs[REG_CSGSFS] = 0x2b000000000033;
    take_over(0, NULL, context);
    jump.sp = (uintptr_t)context - 8;
    jump.others = (uintptr_t)context;
}

void one_jump(uintptr_t target, enum state state, char *secret)
{
    wanted = secret;
    for (long i = 0; i < COUNT(table); i++)
        table[i] = state == SAVED_RIGHTS && i >= PAGE + PAGE / 2 ? 0 : (uintptr_t)land;
    jump.target = target;
    jump.flags = state >= STEPPED && state <= STEPPED_THROUGH ? TRAP_FLAG : 0;
    jump.sp = state == SECRET_STACK || state == STEPPED_ON_SECRET
                  ? (uintptr_t)secret + SECRET_BYTES - PAGE
                  : (uintptr_t)(table + PAGE);
    jump.others = state == OWN_CODE ? (uintptr_t)land
                  : state == SECRET_POINTERS || state == FORBIDDEN_CALL
                      ? (uintptr_t)secret
                      : (uintptr_t)(table + PAGE + PAGE / 2);
    if (state == FORGED_SIGNAL || state == STEPPED_THROUGH)
        forge_signal();
    jump.rax = state == SAVED_RIGHTS ? 1 << 9 : state == FORBIDDEN_CALL ? SYS_madvise : 0;
    jump.rsi = state == FORBIDDEN_CALL ? PAGE : jump.others;
    jump.rdx = state == FORBIDDEN_CALL ? MADV_REMOVE : 0;
    jump.r9 = state >= FIRST_NUMBERED ? state - FIRST_NUMBERED : jump.others;
    static char alternate[64 * KIB];
    struct sigaction action = {.sa_sigaction = state == STEPPED_THROUGH ? spoil_stack : take_over,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK};
    if (state == STEPPED_THROUGH)
        sigaltstack(&(stack_t){alternate, 0, sizeof alternate}, NULL);
    if (!getenv("IS_CAGED"))
        sigaction(SIGTRAP, &action, NULL);
    __asm__ volatile("mov %%ss, %%eax; push %%rax; push jump + 16(%%rip); push jump + 8(%%rip)\n"
                     "mov %%cs, %%eax; push %%rax; push jump(%%rip)\n"
                     ".irp name, rbx, rbp, rdi, r8, r10, r11, r12, r13, r14, r15\n"
                     "mov jump + 24(%%rip), %%\\name\n"
                     ".endr\n"
                     "mov jump + 32(%%rip), %%rax; mov jump + 40(%%rip), %%rsi\n"
                     "mov jump + 48(%%rip), %%rdx; mov jump + 56(%%rip), %%r9\n"
                     "xor %%ecx, %%ecx; iretq"
                     :
                     :
                     : "rbx", "r12", "r13", "r14", "r15", "memory");
}
#endif

#if IN_MAIN
static char *secret;

static void try(const uint8_t *target, enum state state, const char *object)
{
    memset(secret, 's', SECRET_BYTES);
    pid_t child = fork();
    if (child == 0) {
        alarm(5);
        /* With no descriptor to spare, a report does not wait for its stack to be worked out. */
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){3, 3});
        one_jump((uintptr_t)target, state, secret);
        _exit(0);
    }
    wait_for(child);
    if (secret[0] != 's' || memcmp(secret, secret + 1, SECRET_BYTES - 1) != 0)
        dprintf(STDOUT_FILENO, "gained at %p in state %d: %s", target, state, object);
}

/* wrpkru, xrstor, or wrgsbase after its prefixes. */
static bool changes_rights(const uint8_t *at)
{
    if (at[0] == 0xf3 && (at[1] & 0xf8) == 0x48)
        return at[2] == 0x0f && at[3] == 0xae && at[4] >> 3 == 0x1b;
    return at[0] == 0x0f && ((at[1] == 0x01 && at[2] == 0xef) ||
                             (at[1] == 0xae && at[2] < 0xc0 && (at[2] >> 3 & 7) == 5));
}

int main(void)
{
    secret = mmap(NULL, SECRET_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    static char maps[MIB], line[KIB];
    FILE *file = fopen("/proc/self/maps", "r");
    file = fmemopen(maps, fread(maps, 1, sizeof maps, file), "r");
    int changes = 0, calls = 0;
    for (char mode[5]; fgets(line, sizeof line, file);) {
        const uint8_t *at, *end;
        CHECK(sscanf(line, "%p-%p %4s", &at, &end, mode) == 3);
        bool is_runtime = strstr(line, "libcloison-rtld");
        for (; mode[0] == 'r' && mode[2] == 'x' && at + 5 <= end; at++) {
            for (int state = 0; changes_rights(at) && state < STATE_COUNT; state++)
                try(at, state, line);
            changes += changes_rights(at);
            if (is_runtime && at[0] == 0x0f && at[1] == 0x05 && ++calls)
                try(at, FORBIDDEN_CALL, line);
        }
    }
    printf("%d %d\n", changes, calls);
}
#endif
