SYSCALL_NAMES_SOURCE := $(BUILD)/generated/syscall_names.c

$(SYSCALL_NAMES_SOURCE): base/module.mk
	@mkdir -p $(@D)
	{ echo '#include "base/syscall_names.h"'; \
	  echo 'const char *const syscall_names[] = {'; \
	  $(CC) $(CPPFLAGS) -dM -E -include asm/unistd.h -x c /dev/null | \
		sed -n 's/^#define __NR_\([a-z0-9_]*\) \([0-9][0-9]*\)$$/[\2] = "\1",/p' | sort; \
	  echo '};'; \
	  echo 'const size_t syscall_name_count = sizeof syscall_names / sizeof *syscall_names;'; } >$@
