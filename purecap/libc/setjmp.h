#ifndef PURECAP_LIBC_SETJMP_H
#define PURECAP_LIBC_SETJMP_H

#define JMP_BUF_SP 0
#define JMP_BUF_HANDLE 16
#define JMP_BUF_REGISTERS 32 /* The return address, then the callee-saved ones. */
#define JMP_BUF_FLOATING 240
#define JMP_BUF_BYTES 304

#endif
