SYSCALL_NAMES_SOURCE := $(BUILD)/generated/syscall_names.c

$(SYSCALL_NAMES_SOURCE): base/$(ARCH)/syscalls.txt base/module.mk
	@mkdir -p $(@D)
	{ echo '#include "base/syscalls.h"'; \
	  echo 'const struct known_syscall known_syscalls[] = {'; \
	  awk '/^[0-9]/ { printf "[%d] = {\"%s\", \"@%s\", \"%s\", %d},\n", $$1, $$2, $$3, $$4, $$3 == "undoes" }' $<; \
	  echo '};'; \
	  echo 'const size_t known_syscall_count = sizeof known_syscalls / sizeof *known_syscalls;'; } >$@

ERROR_TEXTS_SOURCE := $(BUILD)/generated/error_texts.c
TEXT_SOURCES := base/text.c $(ERROR_TEXTS_SOURCE)

$(BUILD)/obj/print-errors: $(call hosted,base/print_errors.c)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^

$(ERROR_TEXTS_SOURCE): $(BUILD)/obj/print-errors
	@mkdir -p $(@D)
	$< >$@
