# Objects are read by the same code as for a run, so that both see a file the same way.
INSPECT := $(BUILD)/libexec/cloison/cloison-inspect
INSPECT_OBJECTS := $(call hosted,$(wildcard tools/cloison-inspect/*.c) base/text.c $(SYSCALL_NAMES_SOURCE) \
	policy/visible.c $(addprefix analysis/,object.c dynamic.c list.c) rtld/arch/$(ARCH)/rewrite/decode.c \
	tools/cloison-machine/libraries.c $(PURECAP_READER_SOURCES))

$(INSPECT): $(INSPECT_OBJECTS) $(POLICY_OBJECTS) $(EMBED_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(POLICY_LIBS) -lelf -lZydis

PRODUCTS += $(INSPECT)
