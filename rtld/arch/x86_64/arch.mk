# The runtime runs between a call and its callee, where vector registers hold arguments.
ARCH_FREESTANDING_FLAGS := -mgeneral-regs-only -fcf-protection=none
# Without those, GCC fills and copies even a small structure with `rep`, which is slow to start.
SMALL_BLOCKS := unrolled_loop:512:noalign,rep_8byte:-1:noalign
ARCH_FREESTANDING_FLAGS += $(if $(findstring clang,$(shell $(CC) --version)),,\
	-mmemset-strategy=$(SMALL_BLOCKS) -mmemcpy-strategy=$(SMALL_BLOCKS))
ARCH_RUNTIME_SOURCES := $(addprefix rtld/arch/x86_64/,cross_sse.S cross_avx.S \
	cross_keyed_sse.S cross_keyed_avx.S syscall.S keys.S once.S machine.c keys_machine.c)
ARCH_ANALYSIS_LIBS := -lZydis
