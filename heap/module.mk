# The runtime's module links the heap's sources. This one has its benchmark.
.PHONY: bench-heap bench-heap-programs

$(BUILD)/bench/heap-sqlite: HEAP_BENCH_LIBS := -lsqlite3
$(BUILD)/bench/heap-leveldb: HEAP_BENCH_LIBS := -lleveldb

$(BUILD)/bench/heap-%: bench/heap-%.c bench/heap-latency.h
	@mkdir -p $(@D)
	$(CC) $(PROJECT_FLAGS) -O2 -o $@ $< $(HEAP_BENCH_LIBS)

bench-heap-programs: $(addprefix $(BUILD)/bench/heap-,loop sqlite leveldb)

bench-heap: ready
	@$(MAKE) --no-print-directory bench-heap-programs
	@bench/heap --build $(BUILD) $(HEAP_BENCH)

# BENCH chooses among the other benchmarks.
bench: $(if $(BENCH),,bench-heap)
