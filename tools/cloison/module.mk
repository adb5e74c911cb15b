# Static, so that LD_PRELOAD and LD_LIBRARY_PATH, which are meant for the program, leave it alone.
# It runs for a moment at every start, which each further segment would lengthen.
$(BUILD)/bin/cloison: $(call hosted,$(wildcard tools/cloison/*.c)) $(LAUNCH_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -static-pie -Wl,--gc-sections,-z,noseparate-code -o $@ $^

PRODUCTS += $(BUILD)/bin/cloison
