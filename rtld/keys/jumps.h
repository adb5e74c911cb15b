/* Rights follow exceptions, longjmp and coroutines, which leave frames without returning. */
#ifndef KEYS_JUMPS_H
#define KEYS_JUMPS_H

#include "libc-hooks/hooks.h"
#include "trampolines/follow.h"

/* follow_to, for a jump that the program has asked for; it is checked first. */
void keys_follow_jump(struct thread *thread, uintptr_t sp, uintptr_t pc);
/* follow_to, for one that shows only afterwards. */
struct context *keys_follow_unseen(struct thread *thread, struct position position, uintptr_t pc);

/* arch_resume, with the rights of the role that the jump has led to. */
_Noreturn void keys_resume(const struct registers *registers);

/* Has the unwinder land in the runtime, which then goes on to the handler with the right rights. */
enum hook_outcome hook_unwind_set_ip(struct call *call);
_Noreturn void keys_land(struct registers *registers);
/* For each crossing that an exception passes on its way there. */
void keys_pass_crossing(void);

#endif
