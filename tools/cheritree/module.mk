CHERITREE := $(BUILD)/bin/cheritree
CHERITREE_OBJECTS := $(call hosted,$(wildcard tools/cheritree/*.c tools/cheritree/*/*.c) base/text.c \
	policy/memory.c policy/visible.c $(addprefix analysis/,object.c dynamic.c list.c unwind_table.c) \
	rtld/arch/$(ARCH)/rewrite/decode.c)

# The C++ runtime is there for its demangler.
$(CHERITREE): $(CHERITREE_OBJECTS) $(EMBED_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(POLICY_LIBS) -ldw -lelf -lZydis -lstdc++ -lm

$(call hosted,tools/cheritree/report/html.c): $(wildcard tools/cheritree/report/page.*)

PRODUCTS += $(CHERITREE)
