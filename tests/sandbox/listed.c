// Jumps to a system-call instruction of the runtime's, with its mark, under a filter that denies
// every probe. Prints the calls that get past, and fails if one does that could do harm.
#include "tests/sandbox/probe.h"

#include <fcntl.h>
#include <seccomp.h>
#include <sys/syscall.h>

#if IN_MAIN
#define MOST_NUMBERS 512
// These two pass any filter, and raise SIGILL.
#define URETPROBE 335
#define UPROBE 336

static const char *gadget;

// syscall; test %rax, %rax; jz; ret
static void find_gadget(void)
{
    static const char bytes[] = "\x0f\x05\x48\x85\xc0\x74\x01\xc3";
    FILE *maps = fopen("/proc/self/maps", "r");
    for (char line[512]; !gadget && fgets(line, sizeof line, maps);) {
        char *end;
        uintptr_t low = strtoul(line, &end, 16), high = strtoul(end + 1, NULL, 16);
        if (strstr(line, "r-xp") && strstr(line, "libcloison-rtld"))
            gadget = memmem((void *)low, high - low, bytes, sizeof bytes - 1);
    }
    CHECK(gadget);
}

static NOINLINE bool passes(uint32_t mark, long number, long a, long b, long c, long d)
{
    register long r10 __asm__("r10") = d;
    register long r8 __asm__("r8") = PROBE;
    register uintptr_t r9 __asm__("r9") = ((uintptr_t)gadget + 2 + mark) << 32;
    __asm__ volatile("sub $128, %%rsp; call *%[gadget]; add $128, %%rsp; xor %%r8, %%r8"
                     : "+a"(number), "+r"(r8)
                     : [gadget] "b"(gadget), "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r9)
                     : "rcx", "r11", "memory", "cc");
    return number == -ENOSYS;
}

int main(void)
{
    find_gadget();
    long self = getpid(), other = self + 1, all = PROT_READ | PROT_WRITE | PROT_EXEC;
    CHECK(passes(2, SYS_getppid, 0, 0, 0, 0));
    answer_probes(SECCOMP_RET_ERRNO | EDOM);
    for (int number = 0; number < MOST_NUMBERS; number++) {
        if (number == URETPROBE || number == UPROBE)
            continue;
        if (passes(0, number, 0, 0, 0, 0))
            puts(seccomp_syscall_resolve_num_arch(SCMP_ARCH_NATIVE, number));
        bool needs_no_mark = number == SYS_rt_sigreturn || number == SYS_restart_syscall;
        CHECK(passes(1, number, 0, 0, 0, 0) == needs_no_mark);
        CHECK(passes(2, number, 0, 0, 0, 0) == needs_no_mark);
    }
    CHECK(passes(0, SYS_mmap, 0, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS));
    CHECK(!passes(0, SYS_mmap, 0, 1, all, MAP_PRIVATE | MAP_ANONYMOUS));
    CHECK(!passes(0, SYS_mmap, 0, 1, PROT_READ, MAP_SHARED));
    CHECK(!passes(0, SYS_mprotect, 0, 1, all, 0) && !passes(0, SYS_pkey_mprotect, 0, 1, all, 0));
    CHECK(!passes(0, SYS_madvise, 0, 1, MADV_HWPOISON, 0));
    CHECK(passes(0, SYS_tgkill, self, self, 0, 0) && !passes(0, SYS_tgkill, other, other, 0, 0));
    CHECK(!passes(0, SYS_rt_tgsigqueueinfo, other, other, 0, 0));
    CHECK(!passes(0, SYS_prlimit64, 0, 0, 1L << 32, 0) &&
          !passes(0, SYS_prlimit64, other, 0, 0, 0));
    CHECK(!passes(0, SYS_prctl, PR_SET_DUMPABLE, 1, 0, 0) && !passes(0, SYS_write, 1, 0, 0, 0));
    CHECK(!passes(0, SYS_fcntl, 0, F_SETFL, 0, 0));
}
#endif
