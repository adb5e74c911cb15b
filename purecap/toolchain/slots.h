/*
 * A slot in an assembled file holds a symbol's address in 64 bits, then one of these kinds and a
 * signed offset in 32 bits each. The offset stands apart because lld adds an addend to the address,
 * after which a pointer past the end of one symbol looks like a pointer to the next.
 */
#ifndef PURECAP_TOOLCHAIN_SLOTS_H
#define PURECAP_TOOLCHAIN_SLOTS_H

#define SLOT_POINTER 0x510701 /* Initialized data. */
#define SLOT_ADDRESS 0x510702 /* An entry of the GOT. */
#define SLOT_CALL 0x510703    /* One that is only jumped to. */

#endif
