# With the MMU off, all memory is device memory, which takes only aligned accesses.
morello_FLAGS := --target=aarch64-none-elf -mgeneral-regs-only -mstrict-align
morello_IMAGE := MORELLO_IMAGE
