/* Takes the place of base/sys.h on the targets, so that base/text.c writes to the console. */
#ifndef PURECAP_INCLUDE_BASE_SYS_H
#define PURECAP_INCLUDE_BASE_SYS_H

#include <asm-generic/errno.h>

#include "base/numbers.h"
#include "rtld/purecap/console.h"
#include "rtld/purecap/target.h"

#define sys(name, ...) console_##name(__VA_ARGS__)
#define sys_exit target_exit

#endif
