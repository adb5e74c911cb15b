/* What a caged compartment has for each thread, and the threads and keys that it has made. */
#ifndef KEYS_CAGE_THREADS_H
#define KEYS_CAGE_THREADS_H

#include "rtld/core/thread.h"

struct tls_index {
    uintptr_t module, offset;
};

/*
 * Stands in for __tls_get_addr, with its caller's rights. The loader's thread-local variables are
 * common, so a cage gets a copy of its own, and of the C++ runtime's.
 */
uintptr_t cage_find_variable(const struct tls_index *index);
/* The part of that which needs all rights. 0 for a module that can have no copy. */
uintptr_t cage_make_variables(uintptr_t module);
/* Whether the bytes lie in the running cage's copies on this thread. */
bool cage_variables_hold(uintptr_t address, size_t size);
/* All of the thread's copies, or only those of objects that have been unloaded. */
void cage_release_variables(struct thread *thread, bool keeps_loaded);

/* A handle is a key or a thread of the running role's. Adding needs the keys' lock. */
void cage_add_handle(uintptr_t handle, bool is_detached);
bool cage_has_handle(uintptr_t handle);
/* Returns false if it had no such handle. */
bool cage_give_up_handle(uintptr_t handle, bool detaches);
/*
 * pthread_detach goes on using a thread that may have ended, and whose memory a cage could then
 * map. So libc takes each for joinable, and this finds a detached one to join; or returns 0.
 */
uintptr_t cage_take_ended_thread(void);
/* In the child of a fork, where libc has taken their memory back. */
void cage_forget_threads(void);

#endif
