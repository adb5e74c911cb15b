LINKER := $(BUILD)/bin/cloison-ld
LINKER_OBJECTS := $(call hosted,$(wildcard tools/cloison-ld/*.c) analysis/list.c base/text.c)
# The names that compiler drivers look for in the folder that --print-dir prints.
LINKER_ALIASES := $(addprefix $(BUILD)/libexec/cloison/linker/,ld ld.lld)

$(LINKER): $(LINKER_OBJECTS) $(POLICY_OBJECTS) $(EMBED_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(POLICY_LIBS) -lelf -lZydis

$(LINKER_ALIASES): | $(LINKER)
	@mkdir -p $(@D)
	ln -sf ../../../bin/cloison-ld $@

.PHONY: linker
linker: $(LINKER) $(LINKER_ALIASES)

PRODUCTS += $(LINKER) $(LINKER_ALIASES)
