#include "rtld/core/debugger.h"

#include "rtld/core/process.h"

__attribute__((noinline)) static void on_notice(struct debugger_notice *notice)
{
    __asm__ volatile("" : : "r"(notice) : "memory");
}

EXPORTED void (*const cloison_debugger_hook)(struct debugger_notice *) = on_notice;

bool debugger_tell(enum debugger_event event, uintptr_t pc, uintptr_t value)
{
    struct debugger_notice notice = {DEBUGGER_VERSION, event, pc, value, false};
    on_notice(&notice);
    return notice.wants_signal_again;
}
