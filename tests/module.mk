.PHONY: ready test

# Packages must be there before anything compiles, even under -j; hence the second make.
ready:
	@scripts/install-deps
	@$(MAKE) --no-print-directory all

test: ready
	@BUILD=$(abspath $(BUILD)) tests/run $(TESTS)
