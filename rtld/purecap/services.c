#include "rtld/purecap/services.h"

#include <asm-generic/errno.h>
#include <string.h>

#include "base/numbers.h"
#include "formats/purecap/bundle.h"
#include "formats/purecap/host_calls.h"
#include "purecap/calls.h"
#include "rtld/purecap/alarm.h"
#include "rtld/purecap/colors.h"
#include "rtld/purecap/console.h"
#include "rtld/purecap/heap.h"
#include "rtld/purecap/host.h"
#include "rtld/purecap/lifetime.h"
#include "rtld/purecap/object.h"
#include "rtld/purecap/options.h"
#include "rtld/purecap/report.h"
#include "rtld/purecap/trusted_stack.h"
#include "rtld/purecap/unwinding.h"

void *services_reach(const struct capability *pointer, uint64_t size, uint64_t permissions)
{
    struct capability_facts facts = capability_facts(pointer);
    bool is_usable = facts.type == target.unsealed || color_is_valid(facts.type);
    bool allows = facts.tag && is_usable && (facts.permissions & permissions) == permissions &&
                  range_holds(range_at(facts.base, facts.length), range_at(facts.address, size));
    return allows ? (void *)facts.address : NULL;
}

static void call_write(struct capability *arguments)
{
    int stream = (int)arguments[0].address;
    uint64_t size = arguments[2].address;
    const void *bytes = services_reach(&arguments[1], size, target.permissions.load);
    bool is_open = stream == CONSOLE_TO_OUTPUT || stream == CONSOLE_TO_ERRORS;
    capability_set_integer(arguments, !is_open ? -EBADF
                                      : !bytes ? -EFAULT
                                               : console_write(stream, bytes, size));
}

static void call_exit(struct capability *arguments)
{
    lifetime_exit((int)arguments[0].address, arguments[1].address);
}

static void call_current(struct capability *arguments)
{
    /* Widened bounds would show what follows a long name. */
    const char *name = running_compartment()->name.full;
    size_t size = strlen(name) + 1;
    capability_over(arguments, name, size, target.permissions.load);
    if (capability_facts(arguments).length != size)
        capability_set_integer(arguments, 0);
}

static void call_uses_floating(struct capability *arguments)
{
    capability_set_integer(arguments, target_uses_floating());
}

static void call_die(struct capability *arguments)
{
    console_kill(arguments[0].address % SIGNAL_LIMIT);
}

static const char *const system_call_names[SYSTEM_CALL_COUNT] = {
    [CALL_WRITE] = "write",
    [CALL_EXIT] = "exit_group",
    [CALL_SIGNAL] = "rt_sigaction",
    [CALL_ALARM] = "setitimer",
};

static void (*const services[])(struct capability *arguments) = {
    [CALL_WRITE] = call_write,
    [CALL_EXIT] = call_exit,
    [CALL_SIGNAL] = alarm_set_handler,
    [CALL_ALARM] = alarm_set_timer,
    [CALL_ALLOCATE] = heap_allocate,
    [CALL_REALLOCATE] = heap_reallocate,
    [CALL_FREE] = heap_free,
    [CALL_GET_TRUSTED_STACK] = unwinding_get,
    [CALL_UNWIND_TRUSTED_STACK] = unwinding_unwind,
    [CALL_IS_TRAMPOLINE] = unwinding_is_trampoline,
    [CALL_POP_TRUSTED_STACK] = unwinding_pop,
    [CALL_GET_TRAMPOLINE_TARGET] = unwinding_get_target,
    [CALL_CURRENT] = call_current,
    [CALL_USES_FLOATING] = call_uses_floating,
    [CALL_DIE] = call_die,
    [CALL_HOST] = host_call,
    [CALL_DESCRIBE_HEAP] = heap_describe,
};

bool services_are_open_to(const struct compartment *compartment)
{
    for (size_t i = 0; compartment->is_filtered && i < SYSTEM_CALL_COUNT; i++)
        if (!policy_syscall_denial(options.policies.user, compartment->name, system_call_names[i],
                                   true))
            return true;
    for (size_t i = 0; compartment->is_filtered && host_call_name(i); i++)
        if (!policy_syscall_denial(options.policies.user, compartment->name, host_call_name(i),
                                   true))
            return true;
    return compartment == LIBC_COMPARTMENT;
}

static void judge(const char *name, const struct compartment *author)
{
    bool is_direct = author != LIBC_COMPARTMENT;
    const struct compartment *subject = is_direct ? author : trusted_stack_principal();
    const struct policy_table *policy = options.policies.user;
    const struct policy_rule *rule =
        subject->is_filtered ? policy_syscall_denial(policy, subject->name, name, is_direct) : NULL;
    if (rule || !(capability_facts(&registers.pc).permissions & target.permissions.system_call))
        report_denial(&(struct denial){.kind = is_direct ? DENIED_DIRECT_SYSCALL : DENIED_SYSCALL,
                                       .symbol = name,
                                       .subject = subject->name.full,
                                       .owner = POLICY_LIBC,
                                       .table = policy,
                                       .rule = rule});
}

void services_answer(void)
{
    uint64_t number = registers.general[target.call_number].address;
    struct capability *arguments = &registers.general[target.first_argument];
    const struct compartment *author = part_at(capability_facts(&registers.pc).base)->compartment;
    const char *name = number < SYSTEM_CALL_COUNT ? system_call_names[number]
                       : number == CALL_HOST
                           ? host_call_name(arguments[HOST_CALL_ARGUMENTS].address)
                           : NULL;
    if (name)
        judge(name, author);
    else if (author != LIBC_COMPARTMENT)
        report_violation("%s made call %lu, which is no system call", author->name.full, number);
    if (number < COUNT_OF(services) && (name || number != CALL_HOST))
        services[number](arguments);
    else
        capability_set_integer(arguments, -ENOSYS);
}
