/*
 * Thread-local storage, for the one thread. Each object's variables lie in a block of their own.
 * General-dynamic code is given a capability to one variable. Initial-exec and local-exec code adds
 * an offset to the thread pointer, which each compartment therefore has its own of, bounded to what
 * its offsets lead to.
 */
#ifndef PURECAP_THREAD_STORAGE_H
#define PURECAP_THREAD_STORAGE_H

#include "rtld/purecap/reference.h"
#include "rtld/purecap/symbols.h"

/* Once symbols are resolved. */
void thread_storage_lay_out(void);

void thread_storage_bind(struct reference *reference, const struct relocation *relocation,
                         struct definition found);

/* If the reference is to the loader's function for general-dynamic code, binds it. */
bool thread_storage_binds_getter(const struct reference *reference);

/* Once all is bound: gives the variables their values, and compartments their thread pointers. */
void thread_storage_start(void);

#endif
