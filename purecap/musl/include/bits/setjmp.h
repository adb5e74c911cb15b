/* As purecap/libc/setjmp.h lays it out. */
typedef void *__jmp_buf[19];
