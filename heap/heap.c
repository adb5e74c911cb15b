#include "heap/heap.h"

#include "base/text.h"
#include "rtld/runtime.h"

void heap_start(char **environment)
{
    (void)environment;
    if (session->heap != HEAP_OF_LIBC)
        refuse("--heap: this version cannot protect the heap");
}

void heap_take_object(struct object *object)
{
    (void)object;
}

bool heap_wants_signal(int number)
{
    (void)number;
    return false;
}

bool heap_on_signal(int number, siginfo_t *info, ucontext_t *interrupted)
{
    (void)number;
    (void)info;
    (void)interrupted;
    return false;
}

void heap_before_fork(void)
{
}

uint64_t heap_after_fork(bool is_child)
{
    (void)is_child;
    return 0;
}

void heap_adopt_thread(struct thread *thread)
{
    (void)thread;
}

void heap_forget_thread(struct thread *thread)
{
    (void)thread;
}
