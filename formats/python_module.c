/*
 * Prints the Python module through which the GDB extension reads the formats. The compiler says
 * where each member lies, so the C headers are the only description of a layout. To use another
 * member or constant in the extension, name it here.
 */
#include <elf.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>

#include "formats/debug.h"
#include "formats/debugger.h"
#include "formats/plan.h"
#include "formats/x86_64/gate.h"
#include "formats/x86_64/patch.h"

static size_t needed_bytes; /* Up to the last member named so far in the current class. */

static void start_class(const char *name)
{
    needed_bytes = 0;
    printf("\n\nclass %s:\n"
           "    def __init__(self, data: bytes) -> None:\n"
           "        bits = int.from_bytes(data, \"little\")\n",
           name);
}

static void end_class(size_t size)
{
    printf("\n    SIZE = %zu\n    NEEDED_SIZE = %zu\n", size, needed_bytes);
}

/* Prints the expression that takes from `bits` the run of bits that is set in `record`. */
static void print_bits(const void *record, size_t size)
{
    size_t first = 0, count = 0;
    for (size_t bit = 0; bit < 8 * size; bit++)
        if (((const unsigned char *)record)[bit / 8] >> bit % 8 & 1)
            first = count++ ? first : bit;
    printf("bits >> %zu & %#lx", first, UINT64_MAX >> (64 - count));
    if (needed_bytes < (first + count + 7) / 8)
        needed_bytes = (first + count + 7) / 8;
}

/* These three speak of `record`, the variable of the function around them. Bit-fields work too. */
#define BITS(place)                                                                                \
    (memset(&record, 0, sizeof record), (place)--, print_bits(&record, sizeof record))
#define NUMBER(member) (printf("        self." #member " = "), BITS(record.member), printf("\n"))
#define FIELD(member)                                                                              \
    (printf("        self." #member " = Field("), BITS(record.member.offset), printf(", "),        \
     BITS(record.member.size), printf(")\n"))

#define CONSTANT(name) printf(#name " = %ld\n", (long)(name))

static void print_debug(void)
{
    struct debug record;
    start_class("Debug");
    NUMBER(magic), NUMBER(version), NUMBER(size);
    NUMBER(on_change), NUMBER(first_object), NUMBER(compartments), NUMBER(threads),
        NUMBER(code_start), NUMBER(code_end), NUMBER(landing), NUMBER(part_bytes),
        FIELD(links_first_part);
    NUMBER(compartment_count), NUMBER(compartment_bytes), FIELD(compartment_word),
        FIELD(compartment_name), FIELD(compartment_is_restricted);
    NUMBER(floating_chunks), NUMBER(floating_count), NUMBER(floating_bytes);
    FIELD(word_stack_offset), FIELD(word_id);
    FIELD(object_next), FIELD(object_base), FIELD(object_size), FIELD(object_path),
        FIELD(object_links), FIELD(object_gates), FIELD(object_gates_size), FIELD(object_tables),
        FIELD(object_gate_rows), FIELD(object_move_rows), FIELD(object_detour_rows),
        FIELD(object_part_rows);
    NUMBER(gate_save), NUMBER(gate_entry), NUMBER(gate_body), FIELD(gate_hook);
    FIELD(thread_next), FIELD(thread_home);
    FIELD(context_current), FIELD(context_top), FIELD(context_bottom), FIELD(context_end),
        NUMBER(context_stacks);
    FIELD(stack_low), FIELD(stack_high);
    NUMBER(frame_bytes), FIELD(frame_return_address), FIELD(frame_caller_sp),
        FIELD(frame_callee_sp), FIELD(frame_caller), FIELD(frame_caller_top), FIELD(frame_flags),
        NUMBER(frame_has_flags), NUMBER(frame_is_signal);
    printf("        self.keys_rights = "), BITS(record.keys.rights), printf("\n");
    printf("        self.heap_size = "), BITS(record.heap.size), printf("\n");
    size_t in_first_release = needed_bytes;
    NUMBER(compartment_rows);
    needed_bytes = in_first_release;
    end_class(sizeof record);
}

#define CLASS(name, type, ...)                                                                     \
    do {                                                                                           \
        type record;                                                                               \
        start_class(name);                                                                         \
        __VA_ARGS__;                                                                               \
        end_class(sizeof record);                                                                  \
    } while (0)

int main(void)
{
    printf(
        "\"\"\"Cloison's formats, generated from the C headers by formats/python_module.c.\"\"\"\n"
        "from typing import NamedTuple\n\n");
    CONSTANT(DEBUG_MAGIC), CONSTANT(DEBUG_VERSION), CONSTANT(PLAN_MOVE_NOWHERE), CONSTANT(PT_LOAD);
    CONSTANT(GATE_ALIGNMENT), CONSTANT(JUMP_BYTES), CONSTANT(SHORT_JUMP_BYTES);
    CONSTANT(OP_JUMP), CONSTANT(OP_JUMP_SHORT), CONSTANT(OP_INT3), CONSTANT(OP_INVALID);
    CONSTANT(DEBUGGER_VERSION), CONSTANT(DEBUGGER_STEP_CODE), CONSTANT(SYS_rt_tgsigqueueinfo);
    CONSTANT(DEBUGGER_STEP), CONSTANT(DEBUGGER_SKIP);
    printf("\n\nclass Field(NamedTuple):\n    offset: int\n    size: int\n");
    print_debug();
    CLASS("DebuggerNotice", struct debugger_notice, NUMBER(version), NUMBER(event), NUMBER(pc),
          NUMBER(value));
    CLASS("PlanTable", __typeof__(*((struct plan *)0)->tables), NUMBER(offset), NUMBER(count));
    CLASS("PlanGate", struct plan_gate, NUMBER(stub));
    CLASS("PlanMove", struct plan_move, NUMBER(stub), NUMBER(address));
    CLASS("PlanDetour", struct plan_detour, NUMBER(address), NUMBER(stub));
    CLASS("ElfHeader", Elf64_Ehdr, NUMBER(e_phoff), NUMBER(e_phnum));
    CLASS("ElfSegment", Elf64_Phdr, NUMBER(p_type), NUMBER(p_offset), NUMBER(p_vaddr));
    return fflush(stdout) != 0 || ferror(stdout);
}
