RUNTIME := $(BUILD)/lib/cloison/libcloison-rtld.so
RUNTIME_OBJECTS := $(call freestanding,$(wildcard $(addsuffix /*.c,rtld rtld/core rtld/blocks rtld/keys \
	rtld/heap trampolines libc-hooks)) policy/builds.c policy/denial.c policy/slips.c \
	base/string.c $(SYSCALL_NAMES_SOURCE) $(ANALYZER_ID_SOURCE) $(ARCH_RUNTIME_SOURCES))

# The assembly must follow debug.c, which says why.
$(RUNTIME): $(RUNTIME_OBJECTS) $(LAUNCH_OBJECTS) rtld/layout.ld
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -shared -nostdlib -Wl,-z,defs,-z,now,-z,relro,--eh-frame-hdr -Wl,-T,rtld/layout.ld \
		-o $@ $(filter %.o,$^)

PRODUCTS += $(RUNTIME)
