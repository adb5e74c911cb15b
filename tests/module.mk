.PHONY: ready test soak

# Packages must be there before anything compiles, even under -j; hence the second make.
ready:
	@scripts/install-deps
	@$(MAKE) --no-print-directory all

# Where cloison-cc cannot be built, its tests say why, and the others still run.
test: ready
	-@$(if $(filter cc%,$(or $(TESTS),cc)),$(MAKE) --no-print-directory cc)
	@BUILD=$(abspath $(BUILD)) tests/run $(TESTS)

SOAK_SECONDS ?= 600
SOAK_SEED ?= 1

soak: ready
	@BUILD=$(abspath $(BUILD)) SOAK_SECONDS=$(SOAK_SECONDS) SOAK_SEED=$(SOAK_SEED) tests/soak/soak.sh
