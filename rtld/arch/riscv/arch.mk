# No compressed instructions: some mean one thing in integer mode and another in capability mode.
riscv_FLAGS := --target=riscv64-unknown-elf -march=rv64ima -mabi=lp64 -mcmodel=medany -mno-relax
riscv_IMAGE := RISCV_IMAGE
