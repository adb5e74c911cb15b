# The runtime runs between a call and its callee, where vector registers hold arguments.
ARCH_FREESTANDING_FLAGS := -mgeneral-regs-only -fcf-protection=none
ARCH_RUNTIME_SOURCES := $(addprefix rtld/arch/x86_64/,cross_sse.S cross_avx.S \
	cross_keyed_sse.S cross_keyed_avx.S syscall.S keys.S once.S machine.c keys_machine.c)
ARCH_ANALYSIS_LIBS := -lZydis
