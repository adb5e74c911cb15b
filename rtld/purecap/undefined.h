/*
 * Imports that nothing defines. The C runtime here is a small part of the one that programs are
 * linked with, so as with lazy binding only using such an import is an error.
 */
#ifndef PURECAP_UNDEFINED_H
#define PURECAP_UNDEFINED_H

#include <stdint.h>

struct undefined {
    const char *path, *symbol;
    const struct undefined *next;
};

/* An address outside memory that stands for the import. With no tag, any use of it faults. */
uint64_t undefined_address(const char *path, const char *symbol);

/* The import that a faulting address lies in, or NULL. */
const struct undefined *undefined_at(uint64_t address);

#endif
