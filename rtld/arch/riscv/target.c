#include "rtld/purecap/target.h"

#include "formats/purecap/board.h"

enum permission {
    GLOBAL = 1 << 0,
    EXECUTE = 1 << 1,
    LOAD = 1 << 2,
    STORE = 1 << 3,
    LOAD_CAPABILITY = 1 << 4,
    STORE_CAPABILITY = 1 << 5,
    STORE_LOCAL = 1 << 6,
    UNSEAL = 1 << 9,
    SYSTEM_REGISTERS = 1 << 10,
    SYSTEM_CALL = 1 << 15, /* The first that is left to software. The second is for coloring. */
    READING = GLOBAL | LOAD | LOAD_CAPABILITY,
};

enum register_number {
    RA = 1,
    SP,
    GP,
    TP,
    T0,
    T2 = 7,
    A0 = 10,
    T3 = 28,
    T4,
    PCC = 32
};

enum cause {
    CAUSE_MISALIGNED_FETCH = 0,
    CAUSE_ILLEGAL = 2,
    CAUSE_BREAKPOINT,
    CAUSE_MISALIGNED_LOAD,
    CAUSE_MISALIGNED_STORE = 6,
    CAUSE_USER_CALL = 8,
    CAUSE_CAPABILITY = 28, /* mtval has the register, above five bits of enum violation. */
};

enum violation {
    VIOLATION_BOUNDS = 1,
    VIOLATION_TAG,
    VIOLATION_SEAL,
    VIOLATION_COLOR = 12,
    VIOLATION_BITS = 5,
};

#define TYPE_BITS_WITH_COLORS 21
#define RESERVED_TYPES 4
#define TICKS_PER_MICROSECOND 10
#define UART_STATUS 5
#define UART_HAS_ROOM 0x20

const struct target target = {
    .abi = &riscv_abi,
    .ram = {RISCV_RAM, RISCV_RAM + (uint64_t)BOARD_RAM_BYTES - BOARD_DEVICE_TREE_BYTES},
    .permissions = {.load = LOAD,
                    .constant = READING,
                    .variable = READING | STORE | STORE_CAPABILITY | STORE_LOCAL,
                    .code = READING | EXECUTE,
                    .trampoline = READING | EXECUTE | SYSTEM_REGISTERS,
                    .unsealer = GLOBAL | UNSEAL,
                    .system_call = SYSTEM_CALL},
    .unsealed = -1,
    .sentry = -2,
    .color_types = (1 << TYPE_BITS_WITH_COLORS) - RESERVED_TYPES,
    .seals_frames = true,
    .first_argument = A0,
    .link = RA,
    .stack = SP,
    .call_number = T0,
    .other_saved_count = 11,
    .caller_entry = T2,
    .callee_entry = T3,
    .callee_code = T4,
    .previous_frame = &registers.general[GP],
    .thread_pointer = &registers.general[TP],
    .thread_getter_name = "__tls_get_addr",
};

void riscv_enter(bool holds_timer);
extern const char trampolines_call[];

static struct trap capability_trap(void)
{
    unsigned number = registers.detail >> VIOLATION_BITS;
    unsigned violation = registers.detail % (1 << VIOLATION_BITS);
    return (struct trap){
        .kind = violation == VIOLATION_BOUNDS  ? TRAP_BOUNDS
                : violation == VIOLATION_TAG   ? TRAP_TAG
                : violation == VIOLATION_SEAL  ? TRAP_SEAL
                : violation == VIOLATION_COLOR ? TRAP_COLOR
                                               : TRAP_PERMISSION,
        .culprit = number < PCC ? &registers.general[number] : NULL,
    };
}

struct trap target_run(bool holds_timer)
{
    riscv_enter(holds_timer);
    if ((int64_t)registers.cause < 0)
        return (struct trap){.kind = TRAP_TIMER};
    switch (registers.cause) {
    case CAUSE_USER_CALL:
        capability_set_address(&registers.pc, registers.pc.address + sizeof(uint32_t));
        return (struct trap){.kind = TRAP_CALL};
    case CAUSE_CAPABILITY:
        return capability_trap();
    case CAUSE_ILLEGAL:
    case CAUSE_BREAKPOINT:
        return (struct trap){.kind = TRAP_INSTRUCTION};
    case CAUSE_MISALIGNED_FETCH:
    case CAUSE_MISALIGNED_LOAD:
    case CAUSE_MISALIGNED_STORE:
        return (struct trap){.kind = TRAP_ALIGNMENT};
    default:
        return (struct trap){.kind = TRAP_OTHER};
    }
}

void target_jump(const struct capability *code)
{
    capability_copy(&registers.pc, code);
}

/* Floating point stays off here: its instructions are illegal. */
bool target_uses_floating(void)
{
    return false;
}

void target_take_floating(struct floating_registers *saved)
{
    (void)saved;
}

void target_put_floating(const struct floating_registers *saved)
{
    (void)saved;
}

uint64_t target_write_trampoline(void *trampoline)
{
    uint32_t *code = trampoline;
    uint32_t distance = (uintptr_t)trampolines_call - (uintptr_t)&code[1];
    code[0] = 0x17 | T0 << 7; /* auipc t0, 0 */
    code[1] = 0x6f | (distance & 0x100000) << 11 | (distance & 0x7fe) << 20 |
              (distance & 0x800) << 9 | (distance & 0xff000); /* j trampolines_call */
    code[2] = (uintptr_t)trampolines_landing; /* As 64 bits, by which it tells a tail call. */
    return (uintptr_t)code;
}

void target_set_timer(uint64_t microseconds)
{
    *(volatile uint64_t *)RISCV_TIMER_DEADLINE =
        *(volatile uint64_t *)RISCV_TIMER_NOW + microseconds * TICKS_PER_MICROSECOND;
}

void target_stop_timer(void)
{
    *(volatile uint64_t *)RISCV_TIMER_DEADLINE = UINT64_MAX;
}

void target_send(unsigned char byte)
{
    volatile unsigned char *uart = (void *)RISCV_UART;
    while (!(uart[UART_STATUS] & UART_HAS_ROOM))
        continue;
    *uart = byte;
}

void target_exit(int status)
{
    for (;;)
        *(volatile uint32_t *)RISCV_EXIT =
            status ? RISCV_EXIT_WITH_STATUS | status << 16 : RISCV_EXIT_PASS;
}
