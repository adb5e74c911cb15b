/* What the rest of the runtime calls in the heap that --heap asks for, and that keys need. */
#ifndef HEAP_HEAP_H
#define HEAP_HEAP_H

#include "rtld/core/object.h"
#include "rtld/core/thread.h"

bool heap_is_on(void);
/* Before any object is taken in; the first thread exists, and signals are not yet set up. */
void heap_start(char **environment);
/* After RLIMIT_AS may have changed. */
void heap_note_limit(void);

/* For each object, once its gates are in place and before any of its code has run. */
void heap_take_object(struct object *object);

/* Whether our handler must stay installed for a signal that the program leaves at its default. */
bool heap_wants_signal(int number);
enum signal_fate {
    SIGNAL_GOES_ON, /* To the program. */
    SIGNAL_IS_DONE, /* It was the heap's own. */
    SIGNAL_WAITS,   /* The caller must send it again, and leave it blocked. */
};

/* Sees each signal before the program does. */
enum signal_fate heap_on_signal(int number, siginfo_t *info, ucontext_t *interrupted);

/* Around a fork, outside the runtime's lock. Signals are blocked in the child. */
void heap_before_fork(void);
/* Returns the signals that the heap had blocked for the time being, which a child must unblock. */
uint64_t heap_after_fork(bool is_child);

/* On the thread itself: as it starts, with signals blocked, and just before it exits. */
void heap_adopt_thread(struct thread *thread);
void heap_forget_thread(struct thread *thread);

/* Under protection keys: a block for the running role and `peer`, asked for at `from`. */
void *heap_allocate_shared(size_t size, const struct compartment *peer, uintptr_t from);

#endif
