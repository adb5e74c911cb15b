.PHONY: bench bench-programs

# The flags are fixed: the baseline is a call through the PLT.
$(BUILD)/bench/libempty.so: bench/empty.c
	@mkdir -p $(@D)
	$(CC) $(PROJECT_FLAGS) -O2 -fPIC -shared -o $@ $<

$(BUILD)/bench/call: bench/call.c $(BUILD)/bench/libempty.so
	$(CC) $(PROJECT_FLAGS) -O2 -fplt -o $@ $< -L$(@D) -lempty -Wl,-rpath,'$$ORIGIN'

bench-programs: $(BUILD)/bench/call

bench: ready
	@$(MAKE) --no-print-directory bench-programs
	@bench/run --build $(BUILD) $(if $(CAPTURE),--capture '$(CAPTURE)') $(BENCH)
