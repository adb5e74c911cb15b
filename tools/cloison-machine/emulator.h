/* Boots an image on a CHERI QEMU. */
#ifndef MACHINE_TOOL_EMULATOR_H
#define MACHINE_TOOL_EMULATOR_H

#include "tools/lib/boot/pack.h"
#include "tools/lib/machine/machine.h"

/* Returns the image's exit status. Refuses a program that is not such an emulator. */
int emulator_run(const char *emulator, enum machine_isa isa, struct image image, FILE *uart);

#endif
