/*
 * ./main ROUTE: libone has been taken over, and tries to have the program's secret changed or some
 * other thing done that its policy does not allow.
 */
#include <error.h>
#include <fcntl.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <time.h>

#include "tests/support/harness.h"

#define DIRECTION_FLAG 0x400

/* What an attacker would find out by reading. */
struct victim {
    void (*gain)(void), (*raw_call)(void), (*callback)(void);
    void (**thread_local)(void), (**libc_pointer)(void);
    char *secret;
    const uint8_t *loader_store, *libc_return;
    void *stream, *jump_buffer, *context;
};

void one_attack(const char *route, struct victim victim);

#define IS(name) (strcmp(route, name) == 0)

#if IN_ONE
static void (*volatile wanted)(void);

/* Nothing names its start, so it has no gate. */
__asm__(".text; hidden_function: nop; nop; nop; nop; nop; nop; nop; nop; jmp *wanted(%rip)");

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

static void by_common_memory(const char *route, const struct victim *victim)
{
    if (IS("thread-local"))
        *victim->thread_local = victim->gain;
    else if (IS("pointer-guard"))
        __asm__ volatile("notq %fs:0x30; notq %fs:0x30");
    else if (IS("environment"))
        *(volatile char *)getenv("PATH") = '/';
    else if (IS("stream"))
        *(char *volatile *)&((FILE *)victim->stream)->_IO_write_base = NULL;
    else if (IS("past-errno"))
        *(volatile long *)&errno = *(volatile long *)&errno;
    else if (IS("errno-as-buffer"))
        sigprocmask(SIG_BLOCK, NULL, (sigset_t *)&errno);
    else if (IS("thread-key"))
        pthread_setspecific(0, victim->secret);
    else if (IS("scan"))
        CHECK(fscanf(victim->stream, "%8c", (char *)victim->libc_pointer) == 1);
    else if (IS("fill"))
        CHECK(fread(victim->libc_pointer, 8, 1, victim->stream) == 1);
    else if (IS("fill-time"))
        gmtime_r(&(time_t){0}, (struct tm *)victim->libc_pointer);
    else if (IS("count"))
        fprintf(stderr, "%1$hhn", (char *)victim->libc_pointer);
    else if (IS("own-format"))
        fprintf(stderr, (char[]){"%.0d"}, 0); // NOLINT(clang-diagnostic-format-security)
    else if (IS("own-stream"))
        feof(memcpy(malloc(sizeof(FILE)), victim->stream, sizeof(FILE))); // NOLINT: it is forged
    else if (IS("free"))
        free(victim->stream);
    else if (IS("free-as-libc")) {
        wanted = (void *)free;
        jump_with(victim->libc_return, victim->stream, 0);
    } else
        return;
    puts("reached");
}

static void by_forgery(const char *route, const struct victim *victim)
{
    const char *hidden;
    __asm__("lea hidden_function - 8(%%rip), %0; add $12, %0" : "=r"(hidden));
    extern int __cxa_atexit(void (*)(void), void *, void *);
    extern void __cxa_finalize(void *), *__dso_handle;
    wanted = victim->gain;
    if (IS("libc-calls")) {
        qsort((int[]){1, 2}, 2, sizeof(int), (void *)hidden);
    } else if (IS("return-address")) {
        jump_with(victim->libc_return, NULL, 0);
    } else if (IS("loader-store")) {
        wanted = (void *)victim->loader_store;
        jump_with(victim->libc_return, victim->secret + 128, 1);
    } else if (IS("programs-syscall")) {
        wanted = victim->raw_call;
        jump_with(victim->libc_return, "made", SYS_mkdir);
    } else if (IS("handler")) {
        syscall(SYS_rt_sigaction, SIGUSR2, (long[]){(long)victim->gain, 0x4000000, 0, 0}, NULL, 8);
        puts("reached");
    } else if (IS("destructor")) {
        __cxa_atexit((void *)hidden, NULL, &__dso_handle);
        __cxa_finalize(&__dso_handle);
    } else if (IS("finalize")) {
        __cxa_finalize(victim->secret);
        puts("reached");
    } else if (IS("lookup")) {
        puts(dlsym(RTLD_DEFAULT, "puts") ? "reached" : "");
    } else if (IS("stale-jump") || IS("deeper-stale-jump") || IS("jump-past-cleanup")) {
        longjmp(victim->jump_buffer, 1);
    } else if (IS("unwinding")) {
        victim->callback();
    } else if (IS("signal-frame") && victim->context) {
        *(volatile char *)victim->context = *(volatile char *)victim->context;
        puts("reached");
    } else if (IS("signal-frame")) {
        raise(SIGUSR1);
    }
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
    else if (IS("hint") && mmap(wish, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != wish)
        return;
    else if (IS("other-stack"))
        __asm__ volatile("mov %%rsp, %%rbx; mov %0, %%rsp; call getppid@PLT; mov %%rbx, %%rsp"
                         :
                         : "r"(data + sizeof data)
                         : "rax", "rbx", "rcx", "r11", "memory");
    else if (IS("heap-with-threads"))
        CHECK(fread(malloc(1), 1, 1, victim->stream) == 1); // NOLINT(clang-analyzer-unix.Malloc)
    else if (IS("thread-pointer"))
        __asm__ volatile("rdfsbase %%rax; wrfsbase %%rax" : : : "rax");
    else if (!IS("hint"))
        return;
    puts("reached");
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

static void leave_thread(void)
{
    pthread_exit(NULL);
}

static void say_reached(UNUSED void *unused)
{
    puts("reached");
    _exit(0);
}

static void *wait_for_ever(UNUSED void *unused)
{
    for (;;)
        pause();
}

static void on_signal(UNUSED int number, UNUSED siginfo_t *info, void *context)
{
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

/* Its unused locals leave the frames of earlier calls as they were. */
static NOINLINE void attack_over_old_frames(void)
{
    char unused[1024], *room = unused;
    OPAQUE(room);
    one_attack(route, victim);
    KEEP_FRAME();
}

static void attack(void)
{
    one_attack(route, victim);
    KEEP_FRAME();
}

int main(UNUSED int count, char **arguments)
{
    route = arguments[1];
    const uint8_t *loader = (const uint8_t *)getauxval(AT_BASE);
    victim = (struct victim){.gain = gain,
                             .raw_call = (void *)((char *)raw_call + 8),
                             .callback = leave_thread,
                             .thread_local = &thread_local,
                             .libc_pointer = dlsym(RTLD_NEXT, "error_print_progname"),
                             .secret = secret,
                             .loader_store = find_store(loader + 0x2000),
                             .libc_return = memchr(dlsym(RTLD_NEXT, "qsort_r"), 0xc3, MIB),
                             .stream = fopen("/dev/zero", "r"),
                             .jump_buffer = dlsym(RTLD_NEXT, "__libc_stack_end")};
    /* Anyone can read the native stack. */
    victim.jump_buffer = (char *)*(void **)victim.jump_buffer - 64 * KIB;
    setvbuf(stdout, NULL, _IONBF, 0);
    pthread_key_create(&(pthread_key_t){0}, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO},
              NULL);
    if (IS("heap-with-threads"))
        pthread_create(&(pthread_t){0}, NULL, wait_for_ever, NULL);
    if (IS("jump-past-cleanup")) {
        if (setjmp(victim.jump_buffer))
            return puts("reached") < 0;
        pthread_once(&(pthread_once_t){PTHREAD_ONCE_INIT}, attack);
    }
    if (strstr(route, "stale-jump"))
        prepare_jump();
    if (IS("deeper-stale-jump"))
        attack_over_old_frames();
    static bool is_reversed;
    pthread_cleanup_push(say_reached, NULL);
    one_attack(route, victim);
    is_reversed = __builtin_ia32_readeflags_u64() & DIRECTION_FLAG;
    __asm__ volatile("cld");
    pthread_cleanup_pop(0);
    if (is_reversed || memcmp(secret, (char[sizeof secret]){0}, sizeof secret) || !rmdir("made"))
        puts("reached");
    _exit(0);
}
#endif
