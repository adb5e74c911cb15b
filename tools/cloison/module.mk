# Static, so that LD_PRELOAD and LD_LIBRARY_PATH, which are meant for the program, leave it alone.
$(BUILD)/bin/cloison: $(call hosted,$(wildcard tools/cloison/*.c) tools/lib/output.c) $(LAUNCH_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -static-pie -Wl,--gc-sections -o $@ $^

PRODUCTS += $(BUILD)/bin/cloison
