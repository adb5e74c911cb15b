LINKER := $(BUILD)/bin/cloison-ld
# The names that compiler drivers look for in the folder that --print-dir prints.
LINKER_ALIASES := $(addprefix $(BUILD)/libexec/cloison/linker/,ld ld.lld)

$(eval $(call tool_rule,$(LINKER),tools/cloison-ld))

$(LINKER_ALIASES): | $(LINKER)
	@mkdir -p $(@D)
	ln -sf ../../../bin/cloison-ld $@

.PHONY: linker
linker: $(LINKER) $(LINKER_ALIASES)

PRODUCTS += $(LINKER_ALIASES)
