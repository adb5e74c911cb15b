/* The dl_c18n functions of cloison.h. A handle is a sealed capability that reaches nothing. */
#ifndef PURECAP_UNWINDING_H
#define PURECAP_UNWINDING_H

#include "rtld/purecap/capability.h"

void unwinding_get(struct capability *arguments);
void unwinding_unwind(struct capability *arguments);
void unwinding_is_trampoline(struct capability *arguments);
void unwinding_pop(struct capability *arguments);
void unwinding_get_target(struct capability *arguments);

#endif
