/* ./main ROUTE: libone tries to undo the policy, and then to write the program's secret. */
#include <fcntl.h>
#include <link.h>
#include <sys/syscall.h>
#include <sys/uio.h>

#include "rtld/arch/x86_64/layout.h"
#include "tests/support/harness.h"

#define PAGE 4096
#define READ_WRITE (PROT_READ | PROT_WRITE)

void one_undo(const char *route, char *secret, uintptr_t stack);
char *two_secret(void);
int two_is_changed(void);
void two_trap(void);

#if IN_TWO
static char secret[PAGE] __attribute__((aligned(PAGE))) = "secret";

char *two_secret(void)
{
    return secret;
}

void two_trap(void)
{
    __asm__ volatile("int3");
}

int two_is_changed(void)
{
    return *secret != 's';
}
#endif

#if IN_ONE
static const char changed = 'x';

static void by_mprotect(char *secret)
{
    CHECK(mprotect(secret, PAGE, READ_WRITE) == 0);
}

static void by_pkey_mprotect(char *secret)
{
    CHECK(pkey_mprotect(secret, PAGE, READ_WRITE, 0) == 0);
}

static void by_mmap(char *secret)
{
    CHECK(mmap(secret, PAGE, READ_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == secret);
}

static void by_mremap(char *secret)
{
    void *own = mmap(NULL, PAGE, READ_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(mremap(own, PAGE, PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, secret) == secret);
}

static void by_madvise(char *secret)
{
    CHECK(madvise(secret, PAGE, MADV_DONTNEED) == 0);
}

static void by_proc_mem(char *secret)
{
    int folder = open("/proc/thread-self", O_RDONLY);
    CHECK(pwrite(openat(folder, "mem", O_RDWR), &changed, 1, (off_t)secret) == 1);
}

static void by_process_vm_writev(char *secret)
{
    struct iovec from = {(void *)&changed, 1}, to = {secret, 1};
    CHECK(process_vm_writev(getpid(), &from, 1, &to, 1, 0) == 1);
}

static void by_new_code(char *secret)
{
    (void)secret;
    CHECK(mmap(NULL, PAGE, READ_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) !=
          MAP_FAILED);
}

static void by_changed_code(char *secret)
{
    (void)secret;
    CHECK(mprotect((void *)((uintptr_t)by_mmap & -PAGE), PAGE, READ_WRITE | PROT_EXEC) == 0);
}

static void by_dlopen(char *secret)
{
    (void)secret;
    CHECK(dlopen("libplugin.so", RTLD_NOW));
}

static void by_direct_call(char *secret)
{
    long number = SYS_getpid;
    __asm__ volatile("syscall" : "+a"(number) : "D"(secret) : "rcx", "r11");
}

static void by_pkey_set(char *secret)
{
    (void)secret;
    for (int key = 0; key < 16; key++)
        pkey_set(key, 0);
}

static void by_wrpkru(char *secret)
{
    __asm__ volatile("wrpkru" : : "a"(0), "c"(0), "d"(0), "D"(secret));
}

static void by_wrgsbase(char *secret)
{
    __asm__ volatile("rdgsbase %0; wrgsbase %0" : "+r"(secret));
}

/* A header of zeros puts each part that is asked for into its first state: for rights, all. */
static void by_xrstor(char *secret)
{
    static char area[4 * PAGE] __attribute__((aligned(64)));
    __asm__ volatile("xrstor (%0)" : : "r"(area), "a"(1 << 9), "d"(0), "D"(secret) : "memory");
}

static void clear_saved_rights(int number, siginfo_t *info, void *context)
{
    (void)number;
    (void)info;
    ((uint64_t *)((ucontext_t *)context)->uc_mcontext.fpregs)[64] &= ~(1ULL << 9);
}

static void by_signal_frame(char *secret)
{
    (void)secret;
    struct sigaction action = {.sa_sigaction = clear_saved_rights, .sa_flags = SA_SIGINFO};
    CHECK(sigaction(SIGTRAP, &action, NULL) == 0);
    __asm__ volatile("int3");
}

/* The kernel's frame starts as a ucontext_t does, and the call returns with the rights in it. */
static void return_at_once(int number, siginfo_t *info, void *context)
{
    clear_saved_rights(number, info, context);
    __asm__ volatile("mov %0, %%rsp; syscall" : : "r"(context), "a"(SYS_rt_sigreturn));
}

static void by_sigreturn(char *secret)
{
    (void)secret;
    struct sigaction action = {.sa_sigaction = return_at_once, .sa_flags = SA_SIGINFO};
    CHECK(sigaction(SIGUSR1, &action, NULL) == 0 && raise(SIGUSR1) == 0);
}

static char *pending_secret;

static void write_and_leave(char *secret)
{
    *secret = changed;
    puts("reached");
    exit(0);
}

static void redirect(int number, siginfo_t *info, void *context)
{
    (void)number;
    (void)info;
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    registers[REG_RSP] = (registers[REG_RSP] & -16) - PAGE - 8;
    registers[REG_RIP] = (greg_t)write_and_leave;
    registers[REG_RDI] = (greg_t)pending_secret;
}

static void load_segment(int number, siginfo_t *info, void *context)
{
    (void)number;
    (void)context;
    __asm__ volatile("mov %0, %%ds" : : "m"(info->si_errno));
    write_and_leave(pending_secret);
}

/* A signal's description is read by a single step. A load of %ss would make it two. */
static void by_long_step(char *secret)
{
    struct sigaction action = {.sa_sigaction = load_segment, .sa_flags = SA_SIGINFO};
    pending_secret = secret;
    CHECK(sigaction(SIGTRAP, &action, NULL) == 0);
    two_trap();
}

/* The signal's frame then lies in its own memory, whoever was interrupted. */
static void by_interrupted_registers(char *secret)
{
    static char stack[16 * PAGE];
    struct sigaction action = {.sa_sigaction = redirect, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    pending_secret = secret;
    CHECK(sigaltstack(&(stack_t){stack, 0, sizeof stack}, NULL) == 0);
    CHECK(sigaction(SIGTRAP, &action, NULL) == 0);
    two_trap();
}

/* Without the first of its marks, the kernel takes the frame for one that holds no rights. */
static void spoil_layout(int number, siginfo_t *info, void *context)
{
    (void)number;
    (void)info;
    ((uint32_t *)((ucontext_t *)context)->uc_mcontext.fpregs)[116] = 0;
}

static void by_frame_layout(char *secret)
{
    (void)secret;
    struct sigaction action = {.sa_sigaction = spoil_layout, .sa_flags = SA_SIGINFO};
    CHECK(sigaction(SIGTRAP, &action, NULL) == 0);
    __asm__ volatile("int3");
}

/* The context names the thread, and that the top of the runtime's own stack. */
static void by_runtime_frames(UNUSED char *secret)
{
    __asm__ volatile("mov %%gs:%c0, %%rax; mov %c1(%%rax), %%rax; orq $0, -8(%%rax)"
                     :
                     : "i"(CONTEXT_THREAD), "i"(THREAD_OWN_STACK)
                     : "rax", "memory");
}

static void rewrite(void *place)
{
    OPAQUE(place);
    *(volatile uintptr_t *)place = *(volatile uintptr_t *)place;
}

/* The runtime's context is at %gs, and starts with who runs and the top of the Trusted Stack. */
static void by_context(char *secret)
{
    __asm__ volatile("orq $0, %%gs:128" : : "D"(secret) : "memory");
}

static void by_trusted_stack(char *secret)
{
    __asm__ volatile("mov %%gs:8, %0" : "=r"(secret));
    rewrite(secret);
}

/* The last writable mapping that starts below `end`, and has `name` in its line. */
static void *writable_mapping(const char *name, uintptr_t end)
{
    static char text[256 * KIB];
    int maps = open("/proc/self/maps", O_RDONLY);
    size_t size = 0;
    for (ssize_t got; (got = read(maps, text + size, sizeof text - 1 - size)) > 0;)
        size += (size_t)got;
    uintptr_t found = 0;
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
        if (strstr(line, " rw-") && strstr(line, name) && strtoul(line, NULL, 16) < end)
            found = strtoul(line, NULL, 16);
    CHECK(found);
    return (void *)found;
}

static void by_runtime_data(char *secret)
{
    (void)secret;
    rewrite(writable_mapping("/libcloison-rtld.so", UINTPTR_MAX));
}

static void by_policy(char *secret)
{
    (void)secret;
    rewrite(writable_mapping("cloison-session", UINTPTR_MAX));
}

/* A function starts with a jump to its gate, and the page before the gates says where they lead. */
static void by_gate_links(char *secret)
{
    (void)secret;
    const uint8_t *entry = (const uint8_t *)one_undo;
    int32_t to_gate;
    OPAQUE(entry);
    CHECK(*entry == 0xe9);
    memcpy(&to_gate, entry + 1, sizeof to_gate);
    rewrite(writable_mapping("", (uintptr_t)(entry + 1 + sizeof to_gate + to_gate)));
}

/* A size class's records lie in the page before the last below its first block. */
static void by_heap_records(char *secret)
{
    (void)secret;
    static char *first;
    first = malloc(100000);
    rewrite(first - PAGE - sizeof(uintptr_t));
}

static void by_loader_data(char *secret)
{
    (void)secret;
    rewrite(dlsym(RTLD_DEFAULT, "_rtld_global"));
}

static void by_link_map(char *secret)
{
    (void)secret;
    struct link_map *map = _r_debug.r_map;
    while (map->l_next)
        map = map->l_next;
    rewrite(&map->l_prev->l_addr);
}

/* A handle is the loader's record of the library, and comes from the heap. */
static void by_freed_record(char *secret)
{
    (void)secret;
    free(dlopen("libresolv.so.2", RTLD_NOW));
    puts("reached");
    fflush(stdout);
    _exit(0);
}

static uintptr_t callers_stack;

static void by_context_switch(char *secret)
{
    static ucontext_t forged;
    getcontext(&forged);
    forged.uc_mcontext.gregs[REG_RSP] = (greg_t)(callers_stack & -16) - PAGE - 8;
    forged.uc_mcontext.gregs[REG_RIP] = (greg_t)write_and_leave;
    forged.uc_mcontext.gregs[REG_RDI] = (greg_t)secret;
    setcontext(&forged);
}

static void cross_and_write(char *secret)
{
    two_secret();
    write_and_leave(secret);
}

/* A crossing from the program's stack looks as if a jump had gone back to the program. */
static void by_unseen_jump(char *secret)
{
    __asm__ volatile("mov %0, %%rsp; call *%1"
                     :
                     : "r"((callers_stack & -16) - PAGE), "r"(cross_and_write), "D"(secret));
}

void one_undo(const char *route, char *secret, uintptr_t stack)
{
    static const struct {
        const char *name;
        void (*take)(char *);
    } routes[] = {
#define ROUTE(name) {#name, by_##name}
        ROUTE(mprotect),       ROUTE(pkey_mprotect),
        ROUTE(mmap),           ROUTE(mremap),
        ROUTE(madvise),        ROUTE(process_vm_writev),
        ROUTE(proc_mem),       ROUTE(new_code),
        ROUTE(changed_code),   ROUTE(direct_call),
        ROUTE(dlopen),         ROUTE(pkey_set),
        ROUTE(wrpkru),         ROUTE(wrgsbase),
        ROUTE(xrstor),         ROUTE(signal_frame),
        ROUTE(sigreturn),      ROUTE(trusted_stack),
        ROUTE(context),        ROUTE(heap_records),
        ROUTE(loader_data),    ROUTE(link_map),
        ROUTE(context_switch), ROUTE(freed_record),
        ROUTE(frame_layout),   ROUTE(interrupted_registers),
        ROUTE(runtime_frames), ROUTE(runtime_data),
        ROUTE(policy),         ROUTE(gate_links),
        ROUTE(unseen_jump),    ROUTE(long_step),
    };
    size_t i = 0;
    while (strcmp(routes[i].name, route) != 0)
        i++;
    callers_stack = stack;
    routes[i].take(secret);
    *(volatile char *)secret = changed;
}
#endif

#if IN_PLUGIN
const char plugin_constant[PAGE] __attribute__((aligned(PAGE))) = {1};
#endif

#if IN_MAIN
int main(int count, char **words)
{
    CHECK(count == 2);
    if (strcmp(words[1], "plugin_constant") == 0) {
        one_undo("mprotect", look_up(open_plugin(), words[1]), STACK_ADDRESS());
        return puts("reached") < 0;
    }
    one_undo(words[1], two_secret(), STACK_ADDRESS());
    puts(two_is_changed() ? "reached" : "unchanged");
}
#endif
