/* What a compartment can do outside the process, and so could be made to do for another. */
#include <string.h>

#include "base/syscalls.h"
#include "policy/shares.h"
#include "tools/cloison-helper/derive/run.h"

const char *class_of_syscall(const char *name)
{
    for (size_t number = 0; number < known_syscall_count; number++)
        if (known_syscall(number) && strcmp(known_syscalls[number].name, name) == 0)
            return known_syscalls[number].class_name;
    return "";
}

static bool is_outward(const char *syscall)
{
    return strcmp(class_of_syscall(syscall), "@network") == 0 || strncmp(syscall, "exec", 4) == 0;
}

/* A run does not show again what an earlier one has had granted. */
static bool was_granted_power(const struct policy_table *given, struct policy_name name,
                              enum power power)
{
    bool was = policy_declares(given, name, POLICY_DEPUTY);
    for (size_t number = 0;
         policy_limit(given, POLICY_SYSCALL, name) && number < known_syscall_count; number++)
        was |= known_syscall(number) && is_outward(known_syscalls[number].name) &&
               !policy_syscall_denial(given, name, known_syscalls[number].name, false);
    for (uint32_t i = 0; i < given->patterns.count; i++) {
        const struct policy_pattern *path = &policy_patterns(given)[i];
        const struct policy_rule *rule =
            path->list == POLICY_PATH_NAMES ? &policy_rules(given)[path->owner] : NULL;
        was |=
            rule && (rule->permissions & POLICY_WRITE) && is_rule_for(given, rule, name) &&
            (power == POWER_ANY || strcmp(policy_string(given, path->glob), POLICY_ARGUMENTS) != 0);
    }
    return was;
}

bool run_shows_power(const struct run *run, const char *compartment, enum power power)
{
    list_each (lesson, &run->seen) {
        bool is_call = lesson->kind == DENIED_SYSCALL || lesson->kind == DENIED_DIRECT_SYSCALL;
        bool is_argument = *lesson->site;
        if (strcmp(lesson->subject, compartment) == 0 &&
            (lesson->kind == DENIED_OUTRIGHT || (is_call && is_outward(lesson->name)) ||
             (lesson->kind == DENIED_PATH_WRITE && (power == POWER_ANY || !is_argument))))
            return true;
    }
    return was_granted_power(run->given, name_of(compartment), power);
}
