/* Goes in front of tcpdump's print.c, which holds its only setjmp. */
#ifndef SEALED_JUMP_H
#define SEALED_JUMP_H

#include <setjmp.h>

/* Leaves a sealed handle in `shown`, and returns the buffer that it stands for. */
jmp_buf *sealed_jump_prepare(jmp_buf shown);

#undef setjmp
#define setjmp(shown) _setjmp(*sealed_jump_prepare(shown))

#endif
