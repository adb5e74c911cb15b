
/* Only setjmp runs on its caller's stack, so the mask is saved before it. */
#ifndef sigsetjmp
struct __jmp_buf_tag *__sigsetjmp_mask(jmp_buf buffer, int saves_mask);
#define sigsetjmp(buffer, saves_mask) setjmp(__sigsetjmp_mask(buffer, saves_mask))
#endif
