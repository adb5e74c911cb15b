# One archive holds all that the commands share. Each takes from it what it uses.
TOOLS_LIBRARY := $(BUILD)/obj/libtools.a
ANALYSIS_SOURCES := $(wildcard $(addprefix tools/lib/analysis/,*.c $(ARCH)/*.c))
TOOLS_LIBRARY_SOURCES := $(wildcard $(addprefix tools/lib/,*.c boot/*.c machine/*.c machine/*/*.c)) \
	$(ANALYSIS_SOURCES) $(TEXT_SOURCES) $(EMBED_READER_SOURCES) \
	$(PURECAP_READER_SOURCES) $(POLICY_QUERY_SOURCES) $(POLICY_FILE_SOURCES) \
	$(addprefix policy/,advice.c builds.c validate.c slips.c)
TOOLS_LIBS := -Wl,--as-needed $(POLICY_LIBS) -ldw -lelf $(ARCH_ANALYSIS_LIBS) -lm

# A wide load of what narrow stores have just written would stall the capability machine's host.
$(BUILD)/obj/hosted/tools/lib/machine/%.o: private PROJECT_FLAGS += -fno-tree-slp-vectorize

$(TOOLS_LIBRARY): $(call hosted,$(TOOLS_LIBRARY_SOURCES))
	rm -f $@
	$(AR) rcs $@ $^

# $(call tool_rule,PROGRAM,FOLDER[,LIBRARIES]): links the sources under FOLDER into a product.
define tool_rule
$(1): $(call hosted,$(wildcard $(2)/*.c $(2)/*/*.c)) $(TOOLS_LIBRARY)
	@mkdir -p $$(@D)
	$$(CC) $$(CFLAGS) $$(LDFLAGS) -o $$@ $$^ $(TOOLS_LIBS) $(3)

PRODUCTS += $(1)
endef
