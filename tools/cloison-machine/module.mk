MACHINE_TOOL := $(BUILD)/libexec/cloison/cloison-machine
MACHINE_TOOL_OBJECTS := $(call hosted,$(wildcard tools/cloison-machine/*.c) policy/visible.c \
	$(addprefix tools/cloison-helper/,report.c output.c) $(addprefix analysis/,object.c dynamic.c list.c) \
	rtld/arch/$(ARCH)/rewrite/decode.c)

$(MACHINE_TOOL): $(MACHINE_TOOL_OBJECTS) $(POLICY_OBJECTS) $(EMBED_OBJECTS) $(MACHINE_LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(POLICY_LIBS) -lelf -lZydis -lm

PRODUCTS += $(MACHINE_TOOL)
