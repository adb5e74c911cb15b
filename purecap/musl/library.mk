# musl for cloison-cc. MUSL_SRC names an unpacked release, in place of the distribution's source package.

MUSL_SRC ?= $(BUILD)/source/musl
MUSL_HEADERS := $(BUILD)/lib/cloison/include/bits/alltypes.h
MUSL_GLUE := $(wildcard purecap/musl/*.[cS] purecap/musl/arithmetic/*.c) purecap/libc/compartments.S purecap/libc/setjmp.S
MUSL_FLAGS = -std=c99 -O2 -ffreestanding -D_XOPEN_SOURCE=700 $(addprefix -I,$(CURDIR)/purecap/musl/arch \
	$(abspath $(addprefix $(MUSL_SRC)/,arch/generic src/include src/internal))) \
	-idirafter $(abspath $(MUSL_SRC))/arch/x86_64
CC_TOOLS := $(DRIVER) $(COMPILER) $(CONVERTER) $(MUSL_HEADERS)

$(BUILD)/source/musl/VERSION:
	scripts/fetch-source musl $(@D)

$(MUSL_HEADERS): $(MUSL_SRC)/VERSION purecap/musl/install-headers purecap/musl/sigsetjmp.h \
		$(shell find purecap/musl/include -type f)
	purecap/musl/install-headers $(MUSL_SRC) $(BUILD)/lib/cloison/include

define musl_rules
$(BUILD)/obj/musl/$(1)/musl.a: $(COMPILER) $(MUSL_HEADERS) purecap/musl/build purecap/musl/sources.txt \
		$(wildcard purecap/musl/arch/*) | $(CC_TOOLS)
	@mkdir -p $$(@D)
	purecap/musl/build $(MUSL_SRC) $$@ $(abspath $(DRIVER)) --target=$(1) $(MUSL_FLAGS)

$(BUILD)/obj/musl/$(1)/%.c.o: %.c $(COMPILER) $(MUSL_HEADERS) | $(CC_TOOLS)
	@mkdir -p $$(@D)
	$(DRIVER) --target=$(1) $(MUSL_FLAGS) -D_BSD_SOURCE -I. -Wall $(WERROR) -MMD -MP -c -o $$@ $$<

$(BUILD)/obj/musl/$(1)/%.S.o: %.S | $(CC_TOOLS)
	@mkdir -p $$(@D)
	$(DRIVER) --target=$(1) -I. -Irtld/arch/$(1) -MMD -MP -c -o $$@ $$<

$(BUILD)/lib/cloison/$(1)/start.o: $(BUILD)/obj/musl/$(1)/purecap/toolchain/start.S.o
	install -D -m 644 $$< $$@

$(BUILD)/lib/cloison/$(1)/libc.musl.so.1: $(MUSL_GLUE:%=$(BUILD)/obj/musl/$(1)/%.o) $(BUILD)/obj/musl/$(1)/musl.a \
		$(DRIVER) $(CONVERTER)
	$(DRIVER) --target=$(1) -shared -nostdlib -o $$@ -Wl,-soname,$$(@F),-Bsymbolic,--no-undefined,--whole-archive \
		$$(filter %.o %.a,$$^)

MUSL_PRODUCTS += $(addprefix $(BUILD)/lib/cloison/$(1)/,start.o libc.musl.so.1)
endef

$(foreach target,$(CHERI_TARGETS),$(eval $(call musl_rules,$(target))))

# Its libm and libthr are empty, since this C library has their functions.
CHERIBSD := $(BUILD)/lib/cloison/morello/cheribsd
MUSL_PRODUCTS += $(if $(filter morello,$(CHERI_TARGETS)),$(addprefix $(CHERIBSD)/,libc.so.7 libm.so.5 libthr.so.3))

$(CHERIBSD)/libc.so.7: $(patsubst %,$(BUILD)/obj/musl/morello/%.o,$(wildcard purecap/musl/cheribsd/*.[cS]) $(MUSL_GLUE)) \
		$(BUILD)/obj/musl/morello/musl.a $(addprefix purecap/musl/cheribsd/,link exports.txt) $(DRIVER) $(CONVERTER)
	purecap/musl/cheribsd/link $@ $(LLVM_DIR)/bin $(DRIVER) morello $(filter %.o %.a,$^)

$(CHERIBSD)/libm.so.5 $(CHERIBSD)/libthr.so.3: $(CHERIBSD)/libc.so.7
	$(DRIVER) --target=morello -shared -nostdlib -o $@ -Wl,-soname,$(@F) -x assembler /dev/null
