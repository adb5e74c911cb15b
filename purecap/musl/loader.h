/* The loader's services, as loader.S wraps them. purecap/calls.h says what each takes. */
#ifndef PURECAP_MUSL_LOADER_H
#define PURECAP_MUSL_LOADER_H

#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

long loader_write(int descriptor, const void *bytes, size_t size);
_Noreturn void loader_exit(int status, long runs_destructors);
_Noreturn void loader_die(long signal);
long loader_signal(int signal, void (*handler)(int));
long loader_alarm(unsigned long microseconds, unsigned long interval);
void *loader_allocate(size_t count, size_t size);
void *loader_reallocate(void *block, size_t size);
void loader_free(void *block);
long loader_host(uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d, uintptr_t e, size_t row);

/* Of signals.c: the system calls about signals and timers, or -ENOSYS. */
long signal_call(long number, uintptr_t a, uintptr_t b, uintptr_t c);
/* The child of a fork has no timer, and no pending signal. */
void signal_start_child(void);

#pragma GCC visibility pop

#endif
