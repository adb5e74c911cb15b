CHERITREE := $(BUILD)/bin/cheritree
CHERITREE_OBJECTS := $(call hosted,$(wildcard tools/cheritree/*.c tools/cheritree/*/*.c) base/text.c \
	policy/visible.c $(addprefix analysis/,object.c dynamic.c list.c unwind_table.c) \
	rtld/arch/$(ARCH)/rewrite/decode.c tools/cloison-inspect/path.c \
	$(addprefix tools/cloison-machine/,console.c libraries.c pack.c))

# The C++ runtime is there for its demangler.
$(CHERITREE): $(CHERITREE_OBJECTS) $(POLICY_OBJECTS) $(EMBED_OBJECTS) $(MACHINE_LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(POLICY_LIBS) -ldw -lelf -lZydis -lstdc++ -lm

$(call hosted,tools/cheritree/report/html.c): $(wildcard tools/cheritree/report/page.*)

PRODUCTS += $(CHERITREE)
