# The runtime tells its functions apart by address, so they are not optimized: none may be merged.
$(BUILD)/lib/libcloison.so.1: rtld/libcloison/plain.c rtld/libcloison/cloison.h
	@mkdir -p $(@D)
	$(CC) $(PROJECT_FLAGS) $(CPPFLAGS) $(CFLAGS) -O0 -U_FORTIFY_SOURCE $(LDFLAGS) -fPIC -shared \
		-Wl,-soname,$(@F) -o $@ $<

$(BUILD)/lib/libcloison.so: $(BUILD)/lib/libcloison.so.1
	ln -sf $(<F) $@

$(BUILD)/include/cloison.h: rtld/libcloison/cloison.h
	install -D -m 644 $< $@

PRODUCTS += $(BUILD)/lib/libcloison.so $(BUILD)/include/cloison.h
