RUNTIME := $(BUILD)/lib/cloison/libcloison-rtld.so
AUDITING_RUNTIME := $(BUILD)/lib/cloison/auditing/libcloison-rtld.so
RUNTIME_SOURCES := $(wildcard $(addsuffix /*.c,rtld rtld/core rtld/blocks rtld/keys rtld/heap \
	trampolines libc-hooks))
RUNTIME_OBJECTS := $(call freestanding,$(filter-out rtld/offsets.c,$(RUNTIME_SOURCES)) \
	policy/builds.c policy/denial.c policy/slips.c \
	base/string.c $(SYSCALL_NAMES_SOURCE) $(ANALYZER_ID_SOURCE) $(ARCH_RUNTIME_SOURCES))

# The assembly must follow debug.c, which says why.
$(RUNTIME) $(AUDITING_RUNTIME): $(RUNTIME_OBJECTS) $(LAUNCH_OBJECTS) rtld/layout.ld
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -shared -nostdlib -Wl,-z,defs,-z,now,-z,relro,--eh-frame-hdr -Wl,-T,rtld/layout.ld \
		-o $@ $(filter %.o,$^)

# Only --audit and `cloison learn` load these. Their objects lie apart, as no part of the trusted base.
$(AUDITING_RUNTIME): $(patsubst %.c,$(BUILD)/obj/auditing/%.o,$(wildcard rtld/auditing/*.c) policy/advice.c)
$(BUILD)/obj/auditing/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(PROJECT_FLAGS) $(CPPFLAGS) $(CFLAGS) $(FREESTANDING_FLAGS) -MMD -MP -c -o $@ $<

# The offsets in C's structures, for the assembly.
OFFSETS_OBJECTS := $(call freestanding,rtld/offsets.c rtld/arch/$(ARCH)/offsets.c)
RUNTIME_ASSEMBLY := $(call freestanding,$(filter %.S,$(ARCH_RUNTIME_SOURCES)))
$(BUILD)/generated/offsets.h: $(OFFSETS_OBJECTS)
	@mkdir -p $(@D)
	nm -P $^ | awk '$$2 == "a" && $$1 ~ /^[A-Z]/ { print "#define", $$1, "0x" $$3 }' >$@
$(OFFSETS_OBJECTS): private FREESTANDING_FLAGS += -fno-lto
$(RUNTIME_ASSEMBLY): $(BUILD)/generated/offsets.h
$(RUNTIME_ASSEMBLY): private PROJECT_FLAGS += -I$(BUILD)/generated

PRODUCTS += $(RUNTIME) $(AUDITING_RUNTIME)
