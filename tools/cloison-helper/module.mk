HELPER := $(BUILD)/libexec/cloison/cloison-helper
HELPER_OBJECTS := $(call hosted,$(wildcard tools/cloison-helper/*.c analysis/*.c) base/text.c \
	policy/visible.c $(ARCH_ANALYSIS_SOURCES))

$(HELPER): $(HELPER_OBJECTS) $(POLICY_OBJECTS) $(EMBED_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -pthread -o $@ $^ $(POLICY_LIBS) -ldw -lelf $(ARCH_ANALYSIS_LIBS)

PRODUCTS += $(HELPER)
