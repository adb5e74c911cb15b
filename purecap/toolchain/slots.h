/* The second word of a slot in an assembled file, which tells the converter what to make of it. */
#ifndef PURECAP_TOOLCHAIN_SLOTS_H
#define PURECAP_TOOLCHAIN_SLOTS_H

#define SLOT_POINTER 0x510701 /* Initialized data. */
#define SLOT_ADDRESS 0x510702 /* An entry of the GOT. */
#define SLOT_CALL 0x510703    /* One that is only jumped to. */

#endif
