#include "rtld/purecap/target.h"

#include "formats/purecap/board.h"

enum permission {
    GLOBAL = 1 << 0,
    EXECUTIVE = 1 << 1,
    SYSTEM_CALL = 1 << 2, /* The first that is left to software. */
    MUTABLE_LOAD = 1 << 6,
    STORE_LOCAL = 1 << 12,
    STORE_CAPABILITY = 1 << 13,
    LOAD_CAPABILITY = 1 << 14,
    EXECUTE = 1 << 15,
    STORE = 1 << 16,
    LOAD = 1 << 17,
    READING = GLOBAL | LOAD | LOAD_CAPABILITY | MUTABLE_LOAD,
};

/* The top six bits of ESR_EL1. */
enum exception_class {
    CLASS_FLOATING = 0x07,
    CLASS_CALL = 0x15,
    CLASS_FETCH_ABORT = 0x20,
    CLASS_MISALIGNED_PC = 0x22,
    CLASS_DATA_ABORT = 0x24,
    CLASS_MISALIGNED_SP = 0x26,
    CLASS_SHIFT = 26,
};

/* Its lowest six, for an abort. */
enum abort_status {
    ABORT_ALIGNMENT = 0x21,
    ABORT_TAG = 0x28,
    ABORT_SEAL,
    ABORT_BOUNDS,
    ABORT_PERMISSION,
    SIX_BITS = 0x3f,
};

#define STATUS_INTERRUPTS_MASKED (1 << 7)
#define STATUS_C64 (1 << 26)
#define C64_BIT 1

#define UART_FLAGS 6 /* In words, as are the next. */
#define UART_IS_FULL 0x20
#define DISTRIBUTOR_GROUP_1_BY_AFFINITY 0x12
#define REDISTRIBUTOR_WAKER 5
#define REDISTRIBUTOR_GROUPS 0x4020
#define REDISTRIBUTOR_ENABLE 0x4040

const struct target target = {
    .abi = &morello_abi,
    .ram = {MORELLO_RAM, MORELLO_RAM + BOARD_RAM_BYTES},
    .permissions = {.load = LOAD,
                    .constant = READING,
                    .variable = READING | STORE | STORE_CAPABILITY | STORE_LOCAL,
                    .code = READING | EXECUTE,
                    .trampoline = READING | EXECUTE | EXECUTIVE,
                    .system_call = SYSTEM_CALL},
    .unsealed = 0,
    .sentry = 1,
    .first_type = 4,
    .first_argument = 0,
    .link = 30,
    .stack = 31,
    .call_number = 8,
    .other_saved_count = 10,
    .caller_entry = 10,
    .callee_entry = 16,
    .callee_code = 17,
    .previous_frame = &registers.frame,
    .entry_bits = C64_BIT,
    .thread_pointer = &registers.special[1],
    .thread_gap = 2 * CAPABILITY_BYTES,
};

/* Returns whether the trap was an interrupt. */
bool morello_enter(void);
void morello_start_floating(void);
void morello_save_floating(struct floating_registers *saved);
void morello_load_floating(const struct floating_registers *saved);
extern uint32_t floating_is_on; /* Trampolines read it. */
extern const char trampolines_call[];
extern const uint32_t trampoline_template[2];

void morello_route_timer(void)
{
    volatile uint32_t *redistributor = (void *)MORELLO_GIC_REDISTRIBUTOR;
    *(volatile uint32_t *)MORELLO_GIC_DISTRIBUTOR = DISTRIBUTOR_GROUP_1_BY_AFFINITY;
    redistributor[REDISTRIBUTOR_WAKER] = 0;
    redistributor[REDISTRIBUTOR_GROUPS] = 1 << MORELLO_TIMER_INTERRUPT;
    redistributor[REDISTRIBUTOR_ENABLE] = 1 << MORELLO_TIMER_INTERRUPT;
}

static const struct floating_registers zeros;

bool target_uses_floating(void)
{
    return floating_is_on;
}

/* While it is off, `saved` has only ever held zeros. */
void target_take_floating(struct floating_registers *saved)
{
    if (floating_is_on)
        morello_save_floating(saved);
    target_put_floating(&zeros);
}

void target_put_floating(const struct floating_registers *saved)
{
    if (floating_is_on)
        morello_load_floating(saved);
}

static enum trap_kind abort_kind(void)
{
    switch (registers.cause & SIX_BITS) {
    case ABORT_ALIGNMENT:
        return TRAP_ALIGNMENT;
    case ABORT_TAG:
        return TRAP_TAG;
    case ABORT_SEAL:
        return TRAP_SEAL;
    case ABORT_BOUNDS:
        return TRAP_BOUNDS;
    case ABORT_PERMISSION:
        return TRAP_PERMISSION;
    default:
        return TRAP_OTHER;
    }
}

/* The timer's interrupt is a level, which setting the timer lowers; it needs no acknowledgement. */
struct trap target_run(bool holds_timer)
{
    registers.status &= ~STATUS_INTERRUPTS_MASKED;
    registers.status |= holds_timer ? STATUS_INTERRUPTS_MASKED : 0;
    if (morello_enter())
        return (struct trap){.kind = TRAP_TIMER};
    switch (registers.cause >> CLASS_SHIFT & SIX_BITS) {
    case CLASS_FLOATING:
        morello_start_floating();
        floating_is_on = true;
        target_put_floating(&zeros);
        return target_run(holds_timer);
    case CLASS_CALL:
        return (struct trap){.kind = TRAP_CALL};
    case CLASS_FETCH_ABORT:
        /* QEMU translates the address first, and so may give another cause. */
        return (struct trap){.kind = capability_facts(&registers.pc).tag ? abort_kind() : TRAP_TAG,
                             .address = registers.pc.address};
    case CLASS_DATA_ABORT:
        return (struct trap){.kind = abort_kind(), .address = registers.detail};
    case CLASS_MISALIGNED_PC:
    case CLASS_MISALIGNED_SP:
        return (struct trap){.kind = TRAP_ALIGNMENT};
    default:
        return (struct trap){.kind = TRAP_INSTRUCTION};
    }
}

void target_jump(const struct capability *code)
{
    registers.status = code->address & C64_BIT ? STATUS_C64 : 0;
    capability_copy(&registers.pc, code);
    capability_set_address(&registers.pc, code->address & ~C64_BIT);
}

uint64_t target_write_trampoline(void *trampoline)
{
    uint32_t *code = trampoline;
    uint32_t distance = (uintptr_t)trampolines_call - (uintptr_t)&code[2];
    code[0] = trampoline_template[0];
    code[1] = trampoline_template[1];
    code[2] = 0x14000000 | (distance >> 2 & 0x3ffffff); /* b trampolines_call */
    return (uintptr_t)code | C64_BIT;
}

void target_send(unsigned char byte)
{
    volatile uint32_t *uart = (void *)MORELLO_UART;
    while (uart[UART_FLAGS] & UART_IS_FULL)
        continue;
    *uart = byte;
}
