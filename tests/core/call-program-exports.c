#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "tests/support/harness.h"

typedef uintptr_t export_fn(void);

#define KINDS(route) route##_long, route##_short, route##_push, route##_pushes
export_fn KINDS(called), KINDS(taken), KINDS(found), KINDS(patched);

/* The function has run on the program's stack, and so in its compartment. */
#define RUNS_NEAR(function) (distance(function(), stack) < MIB)
#define ALL_RUN_NEAR(route)                                                                        \
    (RUNS_NEAR(route##_long) && RUNS_NEAR(route##_short) && RUNS_NEAR(route##_push) &&             \
     RUNS_NEAR(route##_pushes))

#if IN_PLUGIN
void plugin_call(uintptr_t stack);
void plugin_call_patched(void);

void plugin_call(uintptr_t stack)
{
    static export_fn *volatile taken[] = {KINDS(taken)};
    static const char *const names[] = {"found_long", "found_short", "found_push", "found_pushes"};
    CHECK(ALL_RUN_NEAR(called) && ALL_RUN_NEAR(patched));
    for (long i = 0; i < COUNT(taken); i++) {
        export_fn *found = (export_fn *)dlsym(RTLD_DEFAULT, names[i]);
        CHECK(RUNS_NEAR(taken[i]) && RUNS_NEAR(found));
        Dl_info about;
        CHECK(dladdr(found, &about) && strcmp(about.dli_sname, names[i]) == 0);
    }
}

void plugin_call_patched(void)
{
    CHECK(patched_long() == 7 && patched_short() == 7 && patched_push() == 7 &&
          patched_pushes() == 7);
}
#endif

#if IN_MAIN
uintptr_t resume_after_push(void *function);

/* The functions lie 64 bytes apart, so no name of these is looked up, and no address taken. */
static uint8_t *neighbour(long index)
{
    uint8_t *after = (uint8_t *)resume_after_push;
    OPAQUE(after);
    return after - 64 * (16 - index);
}

static long count_untouched(long first)
{
    long count = 0;
    for (long i = first; i < first + 4; i++) {
        const uint8_t *code = neighbour(i);
        OPAQUE(code);
        code += i % 4 == 2 ? 1 : i % 4 == 3 ? 3 : 0;
        count += *code == (i % 4 ? 0x31 : 0xb9);
    }
    return count;
}

static NOINLINE void call_all(uintptr_t stack)
{
    CHECK(ALL_RUN_NEAR(called) && ALL_RUN_NEAR(taken) && ALL_RUN_NEAR(found));
}

static void forbid_mprotect(void)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_mprotect, 0, 1),
        BPF_STMT(BPF_RET, SECCOMP_RET_KILL_PROCESS),
        BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
    };
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){COUNT(steps), steps}) ==
          0);
}

int main(int count, UNUSED char **words)
{
    uintptr_t stack = STACK_ADDRESS();
    call_all(stack);
    CHECK(ALL_RUN_NEAR(patched));
    long asleep = count_untouched(0) + count_untouched(4) + count_untouched(8);

    /* As a mocking library does, which leaves the page writable. */
    uint8_t *low = neighbour(0) - (uintptr_t)neighbour(0) % (4 * KIB);
    CHECK(mprotect(low, (size_t)(neighbour(16) - low), PROT_READ | PROT_WRITE | PROT_EXEC) == 0);
    void *plugin = dlopen("./libplugin.so", RTLD_LAZY);
    CHECK(plugin);
    ((void (*)(uintptr_t))dlsym(plugin, "plugin_call"))(stack);
    call_all(stack);
    if (count > 1) {
        CHECK(distance(resume_after_push(dlsym(RTLD_DEFAULT, "found_push")), stack) < MIB);
        CHECK(distance(resume_after_push(dlsym(RTLD_DEFAULT, "found_pushes")), stack) < MIB);
        printf("%ld %ld %ld\n", asleep, count_untouched(4), count_untouched(8));
    }

    for (long i = 12; i < 16; i++)
        memcpy(neighbour(i), (uint8_t[]){0xb8, 7, 0, 0, 0, 0xc3}, 6); // mov $7, %eax; ret
    ((void (*)(void))dlsym(plugin, "plugin_call_patched"))();
    forbid_mprotect();
    CHECK(dlsym(RTLD_DEFAULT, "called_long"));
}
#endif
