/* What the loader tells about compartments and the Trusted Stack. */
#include "purecap/libc/wrapper.inc"

wrapper cloison_current, CALL_CURRENT
wrapper dl_c18n_get_trusted_stack, CALL_GET_TRUSTED_STACK
wrapper dl_c18n_unwind_trusted_stack, CALL_UNWIND_TRUSTED_STACK
wrapper dl_c18n_is_trampoline, CALL_IS_TRAMPOLINE
wrapper dl_c18n_pop_trusted_stack, CALL_POP_TRUSTED_STACK
wrapper dl_c18n_get_trampoline_target, CALL_GET_TRAMPOLINE_TARGET

/* For setjmp and longjmp, which rely on these to keep every register but the first. */
.hidden get_trusted_stack, unwind_trusted_stack
.global get_trusted_stack, unwind_trusted_stack
.set get_trusted_stack, dl_c18n_get_trusted_stack
.set unwind_trusted_stack, dl_c18n_unwind_trusted_stack
