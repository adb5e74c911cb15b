// A probe is a system call with PROBE as its fifth argument. Under SECCOMP_RET_TRACE and with no
// tracer, one that every other filter allows fails with ENOSYS, and so does no harm.
#pragma once

#include "tests/support/harness.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>

#define PROBE 0x70726f62

static inline void answer_probes(uint32_t verdict)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_ABS, offsetof(struct seccomp_data, args[4])),
        BPF_JUMP(BPF_JMP | BPF_JEQ, PROBE, 0, 1),
        BPF_STMT(BPF_RET, verdict),
        BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {COUNT(steps), steps};
    CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
}
