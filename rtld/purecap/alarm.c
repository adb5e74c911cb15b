#include "rtld/purecap/alarm.h"

#include <asm-generic/errno.h>

#include "rtld/purecap/console.h"
#include "rtld/purecap/execute.h"
#include "rtld/purecap/trampoline.h"
#include "rtld/purecap/trusted_stack.h"

enum {
    HANDLER_DEFAULT,
    HANDLER_IGNORE,
};

static struct capability handler; /* A trampoline, or one of the above. */
static const struct compartment *installer;
static uint32_t interval;

void alarm_set_handler(struct capability *arguments)
{
    const struct compartment *caller = trusted_stack_principal();
    uint64_t function = execute_function_of(&arguments[1], caller);
    bool is_valid = (int)arguments[0].address == SIGNAL_ALARM &&
                    (function || arguments[1].address <= HANDLER_IGNORE);
    capability_set_integer(arguments, is_valid ? 0 : -EINVAL);
    if (!is_valid)
        return;
    installer = caller;
    capability_set_integer(&handler, arguments[1].address);
    if (function) {
        trampoline_for(&handler, part_at(function), function);
        target_publish_code();
    }
}

static void set_timer(uint32_t microseconds)
{
    if (microseconds)
        target_set_timer(microseconds);
    else
        target_stop_timer();
}

void alarm_set_timer(struct capability *arguments)
{
    interval = arguments[1].address;
    set_timer(arguments[0].address);
    capability_set_integer(arguments, 0);
}

void alarm_deliver(void)
{
    set_timer(interval);
    if (handler.address == HANDLER_DEFAULT)
        console_kill(SIGNAL_ALARM);
    if (handler.address == HANDLER_IGNORE)
        return;
    trusted_stack_interrupt(INTERRUPTION_SIGNAL, &handler, installer);
    capability_set_integer(&registers.general[target.first_argument], SIGNAL_ALARM);
}
