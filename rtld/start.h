/*
 * The runtime is an audit module (rtld-audit(7)). The system's loader maps files and looks symbols
 * up, and tells us of each object before any of its code has run. We then lay the object's plan
 * (formats/plan.h) over it, so that each function that another compartment could reach starts with
 * a jump to its gate. From there on:
 *
 *     a call       passes the gate if the function's compartment is running, and otherwise goes
 *                  through a trampoline (trampolines/), which checks it and changes stacks
 *     a jump       by longjmp, an exception or a coroutine pops the crossings that it leaves
 *     a signal     reaches one handler (libc-hooks/signals.c), which crosses to the program's
 *     a child      gets state of its own, and a program that it executes gets the runtime
 *
 * There is no C library here, and no thread-local storage.
 */
#ifndef RTLD_START_H
#define RTLD_START_H

#include "rtld/core/object.h"

/* Takes our variables off the environment, and sets up what the first gate will need. */
void runtime_start(char **arguments, char **environment);

/* Once the libraries are relocated, and before their constructors. */
void runtime_finish_start(void);

/* The address that the loader is to use for a function that it looks up. */
uintptr_t runtime_bind_early(const struct object *definer, const char *name, uintptr_t function);

/* Starts the program again if the libraries so far may need more static TLS than there is. */
void runtime_reserve_static_tls(uint64_t size);

/* Starts it again if the object's embedded policy needs keys that are not yet in use. */
void runtime_require_keys(const struct object *object);

#endif
