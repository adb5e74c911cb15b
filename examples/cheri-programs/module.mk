CHERI_PROGRAMS := cheri-zlib cheri-sqlite-study cheri-tcpdump-study
CSMITH_PROGRAMS ?= 500

.PHONY: $(CHERI_PROGRAMS) cheri-csmith

$(CHERI_PROGRAMS): cheri-%: ready
	@$(MAKE) --no-print-directory cc
	@BUILD=$(abspath $(BUILD)) examples/cheri-programs/$*

cheri-csmith: ready
	@$(MAKE) --no-print-directory cc
	@BUILD=$(abspath $(BUILD)) CSMITH_PROGRAMS=$(CSMITH_PROGRAMS) tests/cc/csmith.sh
