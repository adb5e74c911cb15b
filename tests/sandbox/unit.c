// unit RULE... -- COMMAND...: runs COMMAND with no new privileges, and hardened as by systemd.
//
//   only=NAMES   any other system call kills        mdwe          PR_SET_MDWE
//   kill=NAMES   these kill                         mdwe-filter   the same by seccomp
//   fail=NAMES   these fail with EPERM              inert         no probe (probe.h) is carried out
#include "tests/support/harness.h"

#include <seccomp.h>
#include <sys/prctl.h>

#include "tests/sandbox/probe.h"

#define SET_MDWE 65

static void load(scmp_filter_ctx filter)
{
    CHECK(seccomp_load(filter) == 0);
}

static void load_list(char *names, uint32_t listed, uint32_t others)
{
    scmp_filter_ctx filter = seccomp_init(others);
    for (const char *name; (name = strsep(&names, " \n"));)
        CHECK(!*name ||
              seccomp_rule_add(filter, listed, seccomp_syscall_resolve_name(name), 0) == 0);
    load(filter);
}

static void deny_write_execute(void)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    const int calls[] = {SCMP_SYS(mmap), SCMP_SYS(mprotect), SCMP_SYS(pkey_mprotect)};
    for (int i = 0; i < COUNT(calls); i++) {
        scmp_datum_t bits = i ? PROT_EXEC : PROT_EXEC | PROT_WRITE;
        CHECK(seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), calls[i], 1,
                               SCMP_A2(SCMP_CMP_MASKED_EQ, bits, bits)) == 0);
    }
    load(filter);
}

int main(UNUSED int count, char **words)
{
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    while (*++words && strcmp(*words, "--") != 0) {
        char *names = *words, *rule = strsep(&names, "=");
        if (strcmp(rule, "only") == 0)
            load_list(names, SCMP_ACT_ALLOW, SCMP_ACT_KILL_PROCESS);
        else if (strcmp(rule, "kill") == 0)
            load_list(names, SCMP_ACT_KILL_PROCESS, SCMP_ACT_ALLOW);
        else if (strcmp(rule, "fail") == 0)
            load_list(names, SCMP_ACT_ERRNO(EPERM), SCMP_ACT_ALLOW);
        else if (strcmp(rule, "mdwe-filter") == 0)
            deny_write_execute();
        else if (strcmp(rule, "inert") == 0)
            answer_probes(SECCOMP_RET_TRACE);
        else
            CHECK(strcmp(rule, "mdwe") == 0 && prctl(SET_MDWE, 1, 0, 0, 0) == 0);
    }
    CHECK(*words);
    execvp(words[1], words + 1);
    return 127;
}
