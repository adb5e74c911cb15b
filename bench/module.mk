.PHONY: bench bench-programs bench-heap bench-scale bench-cheritree bench-shares bench-machine

# The flags are fixed: the baseline of `call` is a call through the PLT.
BENCH_FLAGS := -O2 -fplt -L$(BUILD)/bench -Wl,-rpath,'$$ORIGIN'
BENCH_CXX = $(CXX) $(filter-out -std=%,$(PROJECT_FLAGS)) -std=gnu++17 $(BENCH_FLAGS)
FORMULA_LIBRARIES := parser operators functions

$(BUILD)/bench/libempty.so $(BUILD)/bench/libretract.so: $(BUILD)/bench/lib%.so: bench/%.c
	@mkdir -p $(@D)
	$(CC) $(PROJECT_FLAGS) $(BENCH_FLAGS) -fPIC -shared -o $@ $<

$(BUILD)/bench/call $(BUILD)/bench/grow: $(BUILD)/bench/libempty.so
$(BUILD)/bench/call $(BUILD)/bench/grow: private BENCH_LIBS := -lempty
$(BUILD)/bench/sqlite: private BENCH_LIBS := -lsqlite3
$(BUILD)/bench/leveldb: private BENCH_LIBS := -lleveldb
BENCH_DRIVERS := $(addprefix $(BUILD)/bench/,call floors allocate sqlite leveldb grow graph)

$(BENCH_DRIVERS): $(BUILD)/bench/%: bench/%.c bench/driver.h
	@mkdir -p $(@D)
	$(CC) $(PROJECT_FLAGS) $(BENCH_FLAGS) -pthread -o $@ $< $(BENCH_LIBS)

$(BUILD)/bench/lib%.so: bench/formulas/%.cc bench/formulas/formula.h
	@mkdir -p $(@D)
	$(BENCH_CXX) -fPIC -shared -o $@ $<

$(BUILD)/bench/formulas: bench/formulas/main.cc bench/driver.h \
		$(FORMULA_LIBRARIES:%=$(BUILD)/bench/lib%.so)
	$(BENCH_CXX) -o $@ $< $(FORMULA_LIBRARIES:%=-l%)

# Only its own row builds it, since the tests do not need gRPC.
$(BUILD)/bench/grpc: bench/grpc.cc bench/driver.h
	@mkdir -p $(@D)
	$(BENCH_CXX) -o $@ $< $$(pkg-config --libs grpc++)

bench-programs: $(BUILD)/bench/libretract.so $(BENCH_DRIVERS) $(BUILD)/bench/formulas

bench-heap: ready
	@$(MAKE) --no-print-directory bench-programs
	@bench/heap --build $(BUILD) $(HEAP_BENCH)

bench-scale: ready
	@$(MAKE) --no-print-directory bench-programs
	@bench/scale --build $(BUILD) $(SCALE_BENCH)

bench-cheritree: ready
	@$(MAKE) --no-print-directory $(BUILD)/bench/graph
	@bench/cheritree --build $(BUILD)

bench-shares: ready
	@$(MAKE) --no-print-directory $(BUILD)/bench/libempty.so
	@bench/shares --build $(BUILD) $(SHARES_BENCH)

bench-machine: cc
	@bench/machine --build $(BUILD) $(MACHINE_BENCH)

# BENCH chooses among the rows of the main table, and leaves the other benchmarks out.
bench: ready $(if $(BENCH),,bench-heap bench-scale bench-cheritree)
	@$(MAKE) --no-print-directory bench-programs
	@bench/run --build $(BUILD) $(if $(CAPTURE),--capture '$(CAPTURE)') $(BENCH)
