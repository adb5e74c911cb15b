# libFuzzer targets for the readers. None is part of the product.
.PHONY: fuzz fuzz-programs

FUZZ ?= policy embed object cache $(if $(CHERI_TARGETS),purecap)
FUZZ_SECONDS ?= 60
FUZZ_FOLDER ?= $(BUILD)/fuzz
FUZZ_CFLAGS ?= -O1 -g
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all

fuzzed = $(patsubst %,$(FUZZ_FOLDER)/obj/%.o,$(basename $(1)))
FUZZ_POLICY_OBJECTS := $(call fuzzed,$(POLICY_QUERY_SOURCES) policy/validate.c $(POLICY_FILE_SOURCES))
FUZZ_ANALYSIS_OBJECTS = $(call fuzzed,$(ANALYSIS_SOURCES) $(DYNAMIC_READER_SOURCES) \
	tools/lib/address_map.c tools/lib/build_id.c tools/lib/list.c)

$(FUZZ_FOLDER)/obj/%.o: %.c
	@mkdir -p $(@D)
	clang $(PROJECT_FLAGS) $(FUZZ_CFLAGS) $(SANITIZERS) -fsanitize=fuzzer-no-link -MMD -MP -c -o $@ $<

# The analysis reads tables where they lie, as the loader does, and an empty list ends at NULL + 0.
$(FUZZ_ANALYSIS_OBJECTS): private SANITIZERS += -fno-sanitize=alignment,pointer-overflow

$(FUZZ_FOLDER)/policy: $(FUZZ_POLICY_OBJECTS)
$(FUZZ_FOLDER)/embed: $(call fuzzed,formats/embed/reader.c)
$(FUZZ_FOLDER)/object: $(FUZZ_ANALYSIS_OBJECTS) $(FUZZ_POLICY_OBJECTS) \
	$(call fuzzed,formats/embed/reader.c $(TEXT_SOURCES))
$(FUZZ_FOLDER)/object: private FUZZ_LIBS := -Wl,--wrap=refuse,--wrap=elf_begin -ldw $(ARCH_ANALYSIS_LIBS)
$(FUZZ_FOLDER)/purecap: $(call fuzzed,$(PURECAP_READER_SOURCES))
$(FUZZ_FOLDER)/cache: $(call fuzzed,rtld/core/plan_file.c rtld/core/code.c $(TEXT_SOURCES))

FUZZ_PROGRAMS := $(FUZZ:%=$(FUZZ_FOLDER)/%)
$(FUZZ_PROGRAMS): $(FUZZ_FOLDER)/%: $(FUZZ_FOLDER)/obj/tests/fuzz/targets/%.o
	clang $(SANITIZERS) -fsanitize=fuzzer -fuse-ld=lld -o $@ $^ $(POLICY_LIBS) -lelf $(FUZZ_LIBS)

fuzz-programs: $(FUZZ_PROGRAMS)
	@tests/fuzz/targets/seeds/make $(BUILD) $(FUZZ_FOLDER)/seeds

fuzz: ready
	@$(MAKE) --no-print-directory fuzz-programs
	@tests/fuzz/targets/run $(FUZZ_FOLDER) $(FUZZ) -max_total_time=$(FUZZ_SECONDS)

-include $(shell find $(FUZZ_FOLDER)/obj -name '*.d' 2>/dev/null)
