# The loader and C runtime of the CHERI targets. They need clang and lld, which the rest does not.
# CHERI_TARGETS is empty without them.

CLANG ?= clang
LLD ?= ld.lld
CHERI_TARGETS := $(shell command -v $(LLD) >/dev/null && $(CLANG) -print-targets 2>/dev/null | \
	sed -n 's/^ *aarch64 .*/morello/p; s/^ *riscv64 .*/riscv/p')
CHERI_LEFT_OUT := $(filter-out $(CHERI_TARGETS),morello riscv)

PURECAP_SOURCES := $(wildcard rtld/purecap/*.c formats/purecap/elf_*.c) $(DYNAMIC_READER_SOURCES) \
	$(TEXT_SOURCES) base/string.c policy/denial.c policy/validate.c $(POLICY_QUERY_SOURCES)
# The host's headers give the constants of ELF, and the numbers of errors.
PURECAP_FLAGS := -std=gnu11 -O2 -g -Wall -Wextra $(WERROR) -ffreestanding -fno-stack-protector -fno-pic \
	-ffunction-sections -fdata-sections -Irtld/purecap/include -I. -idirafter /usr/include \
	-idirafter /usr/include/$(shell $(CC) -print-multiarch)
PURECAP_CONVERT := $(BUILD)/obj/purecap-convert
PURECAP_LINK := BUILD=$(BUILD) CLANG=$(CLANG) LLD=$(LLD) purecap/toolchain/link

$(PURECAP_CONVERT): $(call hosted,purecap/toolchain/convert.c $(PURECAP_READER_SOURCES))
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^

# $(call purecap_tools,TARGET): what a file that PURECAP_LINK builds depends on.
purecap_tools = $(PURECAP_CONVERT) $(wildcard purecap/toolchain/* rtld/arch/$(1)/*.inc) purecap/calls.h

define purecap_rules
include rtld/arch/$(1)/arch.mk

$(BUILD)/obj/$(1)/%.o: %.c
	@mkdir -p $$(@D)
	$(CLANG) $$($(1)_FLAGS) $(PURECAP_FLAGS) -MMD -MP -c -o $$@ $$<

$(BUILD)/obj/$(1)/%.o: %.S
	@mkdir -p $$(@D)
	$(CLANG) $$($(1)_FLAGS) -I. -MMD -MP -c -o $$@ $$<

$(BUILD)/obj/$(1)/loader.lds: rtld/purecap/loader.lds formats/purecap/layout.h formats/purecap/board.h
	@mkdir -p $$(@D)
	$(CLANG) -E -P -x c -include formats/purecap/layout.h -include formats/purecap/board.h \
		-DIMAGE_START=$$($(1)_IMAGE) -o $$@ $$<

$(BUILD)/lib/cloison/$(1)/loader: $(BUILD)/obj/$(1)/loader.lds $(patsubst %,$(BUILD)/obj/$(1)/%.o,\
		$(basename $(PURECAP_SOURCES) $(wildcard rtld/arch/$(1)/*.[cS]) \
		formats/purecap/relocations_$(1).c))
	@mkdir -p $$(@D)
	$(LLD) --gc-sections -z max-page-size=4096 -o $$@ -T $$^

$(BUILD)/lib/cloison/$(1)/libc.so.7: $(wildcard purecap/libc/*) $(call purecap_tools,$(1))
	$(PURECAP_LINK) $(1) $$@ $(wildcard purecap/libc/*.S)

PRODUCTS += $(BUILD)/lib/cloison/$(1)/loader $(BUILD)/lib/cloison/$(1)/libc.so.7
endef

$(foreach target,$(CHERI_TARGETS),$(eval $(call purecap_rules,$(target))))

.PHONY: cheri-left-out
cheri-left-out:
	@echo 'make: left out the CHERI loader and demo for $(CHERI_LEFT_OUT): they need $(CLANG) and $(LLD)' >&2

PRODUCTS += $(if $(CHERI_LEFT_OUT),cheri-left-out)
