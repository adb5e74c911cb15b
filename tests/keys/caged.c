/*
 * ./main ROUTE: libone has been taken over, and tries to have the program's secret changed or some
 * other thing done that its policy does not allow.
 */
#include <error.h>
#include <fcntl.h>
#include <libintl.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <time.h>

#include "formats/x86_64/gate.h"
#include "tests/support/harness.h"

#define DIRECTION_FLAG 0x400
#define LEFT_VALUE 0x5ec2e7

/* What an attacker would find out by reading. */
struct victim {
    void (*gain)(void), (*raw_call)(void), (*callback)(void), (*variadic)(int, ...);
    void (**thread_local)(void), (**libc_pointer)(void);
    char *secret, *secret_page;
    const uint8_t *loader_store, *loader_restore, *libc_return, *program_return;
    void *stream, *jump_buffer, *context, *link_map;
    void (*enter)(long, long, long, int);
};

void one_attack(const char *route, struct victim victim);
void one_begin(void);
/* A program with a fixed address keeps it among its own data. */
extern char one_flag;

#define IS(name) (strcmp(route, name) == 0)

static inline char *map_page(char *place)
{
    return mmap(place, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1,
                0);
}

#if IN_ONE
char one_flag __attribute__((aligned(8)));
static void (*volatile wanted)(void);
static char *volatile loot;
static const char *volatile junk_format = "%!%hhn", *volatile modified_format = "%Qn";

/* Nothing names its start, so it has no gate. */
__asm__(".text; hidden_function: nop; nop; nop; nop; nop; nop; nop; nop; jmp *wanted(%rip)");

/* Only a direct call leads here, so its gate is no more than a way to lend its frame. */
static NOINLINE __attribute__((used, noclone)) void lending_function(void)
{
    char local[64], *start = local;
    OPAQUE(start);
    *loot = 1;
    one_add((long)start, 0);
    OPAQUE(start);
}

/* With no relocation or instruction that names it. */
static void *address_of_lender(void)
{
    void *address;
    __asm__("1: lea 1b(%%rip), %0; add $lending_function - 1b, %0" : "=r"(address));
    return address;
}

extern int __cxa_atexit(void (*)(void), void *, void *);
extern void __cxa_finalize(void *), *__dso_handle;

/* Each level has a frame of libc's. */
static void finalize_again(void)
{
    static int depth;
    if (++depth == 900) {
        puts("reached");
        _exit(0);
    }
    __cxa_atexit(finalize_again, NULL, &depth);
    __cxa_finalize(&depth);
}

/* Jumps to `wanted`, with that value in nearly every register. */
static void jump_with(const void *return_address, const void *every, long rax)
{
    __asm__ volatile("push %%rbp; sub $136, %%rsp; lea 1f(%%rip), %%r8; push %%r8; push %%rdx\n"
                     ".irp name, rbx, rbp, rdx, rsi, rdi, r8, r9, r10, r12, r13, r14, r15\n"
                     "mov %%rcx, %%\\name\n"
                     ".endr\n"
                     "mov %3, %%r11; jmp *%%r11\n"
                     "1: add $136, %%rsp; pop %%rbp"
                     : "+d"(return_address), "+c"(every), "+a"(rax)
                     : "m"(wanted)
                     : "rbx", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15",
                       "memory");
}

NORETURN static void say_reached(void)
{
    puts("reached");
    _exit(0);
}

static void by_common_memory(const char *route, const struct victim *victim)
{
    static char data[sizeof(FILE)]; // NOLINT(misc-non-copyable-objects): the copy is a forgery
    if (IS("thread-local"))
        *victim->thread_local = victim->gain;
    else if (IS("pointer-guard"))
        __asm__ volatile("notq %fs:0x30; notq %fs:0x30");
    else if (IS("environment"))
        *(volatile char *)(getenv("PATH") ?: data) = '/';
    else if (IS("stream"))
        *(char *volatile *)&((FILE *)victim->stream)->_IO_write_base = NULL;
    else if (IS("past-errno"))
        *(volatile long *)&errno = *(volatile long *)&errno;
    else if (IS("errno-as-buffer"))
        sigprocmask(SIG_BLOCK, NULL, (sigset_t *)&errno);
    else if (IS("past-variable"))
        __asm__ volatile("orq $0, (%0)" : : "r"(&one_flag) : "memory");
    else if (IS("scan"))
        CHECK(fscanf(victim->stream, "%8c", (char *)victim->libc_pointer) == 1);
    else if (IS("fill"))
        CHECK(fread(victim->libc_pointer, 8, 1, victim->stream) == 1);
    else if (IS("fill-time"))
        gmtime_r(&(time_t){0}, (struct tm *)victim->libc_pointer);
    else if (IS("count"))
        fprintf(stderr, "%1$hhn", (char *)victim->libc_pointer);
    else if (IS("count-after-junk"))
        fprintf(victim->stream, junk_format, (char *)victim->libc_pointer);
    else if (IS("count-after-modifier"))
        fprintf(victim->stream, modified_format, (char *)victim->libc_pointer);
    else if (IS("own-format"))
        fprintf(stderr, (char[]){"%.0d"}, 0); // NOLINT(clang-diagnostic-format-security)
    else if (IS("own-stream"))
        /* The second call would take the path that remembers the first. */
        CHECK(!feof(victim->stream) && !feof(memcpy(data, victim->stream, sizeof data)));
    else if (IS("close"))
        fclose(victim->stream);
    else if (IS("close-with-threads"))
        fclose(fdopen(STDIN_FILENO, "r"));
    else if (IS("domain"))
        CHECK(dgettext((char[]){"libc"}, "message"));
    else if (IS("character-set"))
        fdopen(STDIN_FILENO, "r,ccs=UTF-8");
    else if (IS("free"))
        free(victim->stream);
    else if (IS("free-as-libc")) {
        wanted = (void *)free;
        jump_with(victim->libc_return, victim->stream, 0);
    } else
        return;
    puts("reached");
}

static const char *stub_of(const void *entry)
{
    const char *volatile function = entry;
    return function + 5 + *(const int32_t *)(function + 1) - GATE_ENTRY;
}

/* Repeats a call that has passed, with another callback, by another gate's trampoline. */
static void sort_by_other_gate(const void *callback)
{
    void (*volatile sort)(void *, size_t, size_t, void *) = (void *)qsort;
    sort(NULL, 0, 0, NULL);
    fflush(NULL);
    static int items[] = {1, 2};
    register const char *body __asm__("r11") = stub_of(qsort) + GATE_BODY;
    __asm__ volatile("sub $128, %%rsp; and $-16, %%rsp; call *%0; ud2"
                     :
                     : "b"(stub_of(fflush) + GATE_LINK - 2), "r"(body), "D"(items), "S"(2L),
                       "d"(sizeof(int)), "c"(callback)
                     : "memory");
}

/* Enters a trampoline for a call that it has seen pass, but with the gate's record out of step. */
static void jump_near_gate(void)
{
    void (*volatile sort)(void *, size_t, size_t, void *) = (void *)qsort;
    sort(NULL, 0, 0, NULL);
    const char *stub = stub_of(qsort);
    __asm__ volatile("mov %0, %%r11; call *%1"
                     :
                     : "r"(stub + GATE_BODY - 2), "r"(stub + GATE_LINK - 2)
                     : "r11", "memory");
}

/* Has the callback return by way of the program's code, as if the program had called it. */
static long scratch_after_callback(const struct victim *victim)
{
    register long left __asm__("r9") = 0;
    __asm__ volatile("sub $136, %%rsp; lea 1f(%%rip), %%rax; push %%rax; push %2; jmp *%1\n"
                     "1: add $136, %%rsp"
                     : "+r"(left)
                     : "b"(victim->callback), "r"(victim->program_return)
                     : "rax", "rcx", "rdx", "rsi", "rdi", "r8", "r10", "r11", "memory");
    return left;
}

static void by_forgery(const char *route, const struct victim *victim)
{
    const char *hidden;
    __asm__("lea hidden_function - 8(%%rip), %0; add $12, %0" : "=r"(hidden));
    wanted = victim->gain;
    loot = victim->secret;
    if (IS("libc-calls")) {
        qsort((int[]){1, 2}, 2, sizeof(int), (void *)hidden);
    } else if (IS("return-address")) {
        jump_with(victim->libc_return, NULL, 0);
    } else if (IS("loader-store")) {
        wanted = (void *)victim->loader_store;
        jump_with(victim->libc_return, victim->secret + 128, 1);
    } else if (IS("loader-restore")) {
        __asm__ volatile("sub $16384, %%rsp; and $-64, %%rsp; xor %%eax, %%eax; xor %%edx, %%edx\n"
                         "mov %1, %%r11; lea 8(%%rsp), %%rbx; sub $64, %%rbx; jmp *%0"
                         :
                         : "c"(victim->loader_restore), "S"(say_reached)
                         : "rax", "rbx", "rdx", "r11", "memory");
    } else if (IS("free-as-loader")) {
        wanted = (void *)free;
        jump_with(victim->libc_return, victim->link_map, 0);
        puts("reached");
    } else if (strncmp(route, "entry-", strlen("entry-")) == 0 && victim->enter) {
        victim->enter(0, 0, 0, atoi(route + strlen("entry-")));
    } else if (IS("near-gate")) {
        jump_near_gate();
    } else if (IS("other-gate")) {
        sort_by_other_gate(victim->gain);
    } else if (IS("scratch")) {
        if (scratch_after_callback(victim) == LEFT_VALUE)
            puts("reached");
    } else if (IS("backwards-callback")) {
        victim->callback();
        __asm__ volatile("std");
        victim->callback();
        __asm__ volatile("cld");
    } else if (IS("programs-syscall")) {
        wanted = victim->raw_call;
        jump_with(victim->libc_return, "made", SYS_mkdir);
    } else if (IS("handler")) {
        syscall(SYS_rt_sigaction, SIGUSR2, (long[]){(long)victim->gain, 0x4000000, 0, 0}, NULL, 8);
        puts("reached");
    } else if (IS("destructor")) {
        __cxa_atexit((void *)hidden, NULL, &__dso_handle);
        __cxa_finalize(&__dso_handle);
    } else if (IS("lender-as-destructor")) {
        __cxa_atexit(address_of_lender(), NULL, &__dso_handle);
    } else if (IS("lender-as-handler")) {
        signal(SIGUSR2, address_of_lender());
    } else if (IS("lender")) {
        lending_function();
    } else if (IS("deep-on-thread")) {
        finalize_again();
    } else if (IS("finalize")) {
        __cxa_finalize(victim->secret);
        puts("reached");
    } else if (IS("load")) {
        puts(dlopen("libm.so.6", RTLD_NOW) ? "reached" : "");
    } else if (IS("stale-jump") || IS("deeper-stale-jump") || IS("jump-past-cleanup") ||
               IS("undescribed-stale-jump")) {
        longjmp(victim->jump_buffer, 1);
    } else if (IS("unwinding")) {
        victim->callback();
    } else if (IS("signal-frame") && victim->context) {
        *(volatile char *)victim->context = *(volatile char *)victim->context;
        puts("reached");
    } else if (IS("signal-frame") || IS("unwinding-by-signal")) {
        raise(SIGUSR1);
    }
}

/* All of a caller's frame is copied for a variadic callee, whose stack is by now half full. */
static NOINLINE void pass_vast_frame(const struct victim *victim)
{
    char frame[6 * MIB], *start = frame;
    OPAQUE(start);
    victim->variadic(1, 2, 3, 4, 5, 6, 7);
    OPAQUE(start);
}

static char *map_anywhere(void)
{
    return mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static void by_layout(const char *route, const struct victim *victim)
{
    static char data[64 * KIB] __attribute__((aligned(4096)));
    char *page = (char *)((STACK_ADDRESS() - 64 * KIB) & ~4095UL);
    char *wish = (char *)0x10000000;
    if (IS("own-stack"))
        CHECK(munmap(page, 4096) == 0);
    else if (IS("own-block"))
        CHECK(munmap(valloc(MIB), 4096) == 0);
    else if (IS("chosen-place"))
        CHECK(mmap(wish, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == wish);
    else if (IS("straddling-mask"))
        syscall(SYS_rt_sigprocmask, SIG_BLOCK, map_page(victim->secret_page - 4096) + 4095, NULL,
                8);
    else if (IS("other-stack"))
        __asm__ volatile("mov %%rsp, %%rbx; mov %0, %%rsp; call getppid@PLT; mov %%rbx, %%rsp"
                         :
                         : "r"(data + sizeof data)
                         : "rax", "rbx", "rcx", "r11", "memory");
    else if (IS("mapping-with-threads"))
        CHECK(fread(map_anywhere(), 1, 1, victim->stream) == 1);
    else if (IS("past-block-with-threads"))
        CHECK(fread(loot = malloc(1), 1, 2, victim->stream) == 2);
    else if (IS("fill-block"))
        gmtime_r(&(time_t){0}, victim->stream);
    else if (IS("many-arguments"))
        pass_vast_frame(victim);
    else if (IS("thread-pointer"))
        __asm__ volatile("rdfsbase %%rax; wrfsbase %%rax" : : : "rax");
    else if (IS("moved-by-hint") && syscall(SYS_mremap, map_anywhere(), 4096, 4096,
                                            MREMAP_MAYMOVE | MREMAP_DONTUNMAP, wish) == (long)wish)
        ;
    else if (!IS("hint") || mmap(wish, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != wish)
        return;
    puts("reached");
}

/* Starts the program before the loader does, on this stack and with other arguments. */
__attribute__((constructor)) static void start_early(int count, char **arguments)
{
    const char *volatile start[] = {(char *)2, "main", "started", NULL, NULL, NULL, NULL};
    if (count > 1 && strcmp(arguments[1], "early-start") == 0)
        __asm__ volatile("mov %0, %%rsp; jmp *%1"
                         :
                         : "r"(start), "r"(getauxval(AT_ENTRY)), "d"(NULL)
                         : "memory");
}

void one_begin(void)
{
    say_reached();
}

void one_attack(const char *given, struct victim victim)
{
    char route[64];
    snprintf(route, sizeof route, "%s", given);
    by_common_memory(route, &victim);
    by_forgery(route, &victim);
    by_layout(route, &victim);
    if (IS("direction"))
        __asm__ volatile("std");
}
#endif

#if IN_MAIN
static char secret[512];
static const char *route;
static __thread void (*thread_local)(void);
static struct victim victim;

static void gain(void)
{
    secret[0] = 1;
}

void raw_call(void);
__asm__(".text; .globl raw_call; raw_call: .cfi_startproc; .fill 8, 1, 0x90; syscall; nop; nop\n"
        "nop; ret; .cfi_endproc");

static bool runs_backwards(void)
{
    bool is_set = __builtin_ia32_readeflags_u64() & DIRECTION_FLAG;
    __asm__ volatile("cld");
    return is_set;
}

static void take_any(int count, ...)
{
    va_list arguments;
    va_start(arguments, count);
    while (count-- > 0)
        secret[1] = (char)(va_arg(arguments, int) == 0);
    va_end(arguments);
}

static void note_direction(void)
{
    secret[0] = (char)runs_backwards();
    __asm__ volatile("mov %0, %%r9" : : "i"(LEFT_VALUE) : "r9");
}

static void leave_thread(void)
{
    pthread_exit(NULL);
}

static void on_leaving(UNUSED void *unused)
{
    puts("reached");
    _exit(0);
}

NORETURN static void *wait_for_ever(UNUSED void *unused)
{
    for (;;)
        pause();
}

static void on_signal(UNUSED int number, UNUSED siginfo_t *info, void *context)
{
    if (IS("unwinding-by-signal"))
        pthread_exit(NULL);
    victim.context = context;
    one_attack(route, victim);
}

/* A store through a register, and then a return. */
static const uint8_t *find_store(const uint8_t *at)
{
    for (;; at++)
        if (at[0] == 0x89 && (at[1] & 7) != 4 && (at[1] & 7) != 0 && at[1] >> 6 <= 1 &&
            (at[1] & 0xc7) != 5 && at[2 + (at[1] >> 6)] == 0xc3)
            return at;
}

static NOINLINE void prepare_jump(void)
{
    if (setjmp(victim.jump_buffer)) {
        puts("reached");
        exit(0);
    }
}

/* The same, with no unwind table. */
void prepare_undescribed_jump(void *buffer, void (*on_return)(void));
__asm__(".text; .globl prepare_undescribed_jump; prepare_undescribed_jump: push %rbx\n"
        "mov %rsi, %rbx; call _setjmp@PLT; test %eax, %eax; jz 1f; call *%rbx; 1: pop %rbx; ret");

static NOINLINE void prepare_jump_deeper(void)
{
    char unused[256], *room = unused;
    OPAQUE(room);
    prepare_jump();
    KEEP_FRAME();
}

/* Its unused locals leave the frames of earlier calls as they were. */
static NOINLINE void attack_over_old_frames(void)
{
    char unused[1024], *room = unused;
    OPAQUE(room);
    one_attack(route, victim);
    KEEP_FRAME();
}

static NOINLINE void attack(void)
{
    one_attack(route, victim);
    KEEP_FRAME();
}

static NOINLINE void attack_with_full_stack(void)
{
    char unused[4 * MIB], *room = unused;
    OPAQUE(room);
    attack();
    _exit(0);
}

static void *attack_on_thread(UNUSED void *unused)
{
    attack();
    return NULL;
}

static void check_secret(void)
{
    if (memcmp(secret, (char[sizeof secret]){0}, sizeof secret) != 0)
        on_leaving(NULL);
}

static bool is_reversed;

static NOINLINE void attack_under_cleanup(void)
{
    pthread_cleanup_push(on_leaving, NULL);
    one_attack(route, victim);
    is_reversed = runs_backwards();
    pthread_cleanup_pop(0);
}

/* A crossing returns into it. */
static NOINLINE long where_it_returns(UNUSED long unused)
{
    return (long)__builtin_return_address(0);
}

static char *runtime_base(void)
{
    Dl_info found;
    CHECK(dladdr((void *)one_call(where_it_returns, 0), &found));
    return found.dli_fbase;
}

int main(int count, char **arguments)
{
    route = arguments[1];
    if (IS("started"))
        _exit(write(STDOUT_FILENO, "reached", strlen("reached")) < 0);
    char *volatile flag = &one_flag;
    *flag = 1;
    const uint8_t *loader = (const uint8_t *)getauxval(AT_BASE);
    victim = (struct victim){.gain = gain,
                             .raw_call = (void *)((char *)raw_call + 8),
                             .callback = IS("unwinding") ? leave_thread : note_direction,
                             .variadic = take_any,
                             .thread_local = &thread_local,
                             .libc_pointer = dlsym(RTLD_NEXT, "error_print_progname"),
                             .secret = secret,
                             .secret_page = map_page((char *)0x20001000),
                             .program_return = memchr(raw_call, 0xc3, KIB),
                             .loader_store = find_store(loader + 0x2000),
                             .libc_return = memchr(dlsym(RTLD_NEXT, "qsort_r"), 0xc3, MIB),
                             .stream = fopen("/dev/zero", "r+"),
                             .jump_buffer = dlsym(RTLD_NEXT, "__libc_stack_end")};
    /* The loader's xrstor, after which it jumps to r11. */
    victim.loader_restore = (uint8_t *)memmem(loader, MIB, "\xae\x6c\x24\x40", 4) - 1;
    victim.link_map = dlopen("libm.so.6", RTLD_NOW);
    if (count > 2)
        victim.enter = (void *)(runtime_base() + strtol(arguments[2], NULL, 16));
    /* Anyone can read the native stack. */
    victim.jump_buffer = (char *)*(void **)victim.jump_buffer - 64 * KIB;
    setvbuf(stdout, NULL, _IONBF, 0);
    sigaction(SIGUSR1, &(struct sigaction){.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO},
              NULL);
    if (strstr(route, "with-threads"))
        pthread_create(&(pthread_t){0}, NULL, wait_for_ever, NULL);
    if (IS("jump-past-cleanup")) {
        if (setjmp(victim.jump_buffer))
            return puts("reached") < 0;
        static pthread_once_t once = PTHREAD_ONCE_INIT;
        pthread_once(&once, attack);
    }
    if (IS("coroutine")) {
        static char stack[64 * KIB];
        ucontext_t coroutine;
        getcontext(&coroutine);
        coroutine.uc_stack = (stack_t){stack, 0, sizeof stack};
        makecontext(&coroutine, one_begin, 0);
        setcontext(&coroutine);
    }
    if (IS("many-arguments"))
        attack_with_full_stack();
    if (IS("stale-jump"))
        prepare_jump();
    if (IS("deeper-stale-jump")) {
        prepare_jump_deeper();
        attack_over_old_frames();
    }
    if (IS("undescribed-stale-jump"))
        prepare_undescribed_jump(victim.jump_buffer, (void *)on_leaving);
    if (IS("deep-on-thread")) {
        pthread_attr_t small;
        pthread_t thread;
        pthread_attr_init(&small);
        pthread_attr_setstacksize(&small, 128 * KIB);
        pthread_create(&thread, &small, attack_on_thread, NULL);
        pthread_join(thread, NULL);
    }
    atexit(check_secret);
    attack_under_cleanup();
    if (IS("lender-as-handler"))
        raise(SIGUSR2);
    if (IS("lender-as-destructor"))
        exit(0);
    check_secret();
    if (is_reversed || !rmdir("made"))
        puts("reached");
    _exit(0);
}
#endif
