/* Makes the system calls of formats/purecap/host_calls.h for a program on the machine. */
#ifndef BOOT_HOST_H
#define BOOT_HOST_H

#include "tools/lib/machine/machine.h"

#define HOST_DESCRIPTORS 1024

struct host {
    int descriptors[HOST_DESCRIPTORS]; /* This process's for each of the program's, or -1. */
    bool may_fork; /* Whether a second copy of this process can go on as this one would. */
};

/* The program's first three descriptors are copies of these. */
void host_start(struct host *host, int input, int output, int errors);
/* Answers the struct host_request at that address. */
void host_answer(struct host *host, struct machine *machine, uint64_t address);

#endif
