/*
 * A cage can only read thread-local storage, so each of these stores moves to a stub. In a cage,
 * the stub asks the runtime to write errno, and leaves out the C library's notes: they serve a
 * cancellation or a deleted key, and a cage is never cancelled. Any other compartment just makes
 * the store. The stubs have their compartment's rights, so no guard rests on them.
 */
#include "tools/lib/analysis/x86_64/caged_stores.h"

#include <stddef.h>

#include "gate.h"
#include "tools/lib/analysis/origins.h"
#include "tools/lib/analysis/x86_64/hazards.h"

/* Each search for a pointer's origin may read its whole function. */
#define MOST_SEARCHES 256
/* In instructions. */
#define FLAGS_WINDOW 32

#define OP_STORE 0x89
#define OP_STORE_CONSTANT 0xc7
#define OP_JUMP_IF_ZERO 0x74
#define REX 0x40
#define REX_WIDE 0x48
#define RDI 7

static const struct form_operand *place_of(const struct instruction *instruction)
{
    const struct form_operand *first = operands_of(instruction);
    return !instruction->form->is_opaque && first->type == ZYDIS_OPERAND_TYPE_MEMORY ? first : NULL;
}

static bool is_store(const struct instruction *instruction)
{
    uint8_t opcode = instruction->form->opcode;
    return is(instruction, ZYDIS_MNEMONIC_MOV) && place_of(instruction) &&
           (opcode == OP_STORE || opcode == OP_STORE_CONSTANT);
}

static bool is_thread_local(const struct instruction *store)
{
    return place_of(store)->mem.segment == ZYDIS_REGISTER_FS;
}

/* The register from which it takes the address of an int, if a stub can do so too; or 0. */
static ZydisRegister pointer_of(const struct instruction *instruction)
{
    const struct form_operand *place = place_of(instruction);
    ZydisRegister base = place ? place->mem.base : ZYDIS_REGISTER_NONE;
    return base >= ZYDIS_REGISTER_RAX && base <= ZYDIS_REGISTER_R15 && base != ZYDIS_REGISTER_RSP &&
                   !place->mem.index && place->size == 32 &&
                   place->mem.segment != ZYDIS_REGISTER_GS && !hazards_lie_in_constant(instruction)
               ? base
               : ZYDIS_REGISTER_NONE;
}

static bool may_store_errno(const struct instruction *instruction)
{
    return is_store(instruction) && pointer_of(instruction) && !displacement_of(instruction);
}

static void add_store(struct survey *survey, uint32_t address, uint32_t previous,
                      enum caged_store_kind kind)
{
    list_add(&survey->caged_stores, {address, previous, kind, false});
}

static void add_if_to_errno(struct survey *survey, const struct listing *listing,
                            const struct step *store, uint32_t previous)
{
    origin_list origins = origins_of_destination(listing, store);
    size_t count = 0;
    list_each (origin, &origins)
        count += origin->kind == ORIGIN_RESULT && !origin->offset &&
                 !strcmp(step_import(&listing->steps.items[origin->value]), ERRNO_FUNCTION_NAME);
    if (count)
        list_add(&survey->caged_stores,
                 {store->address, previous, CAGED_STORE_ERRNO, count < origins.count});
}

static void find_through_pointers(struct survey *survey, const struct function *function)
{
    struct listing listing;
    listing_read(&listing, &survey->unwind, function->extent);
    uint32_t previous = NO_ADDRESS, searches = 0;
    struct instruction store;
    list_each (step, &listing.steps) {
        if (step->to.kind == OPERAND_HOLDER && step->stored_bytes &&
            decode(survey->object, step->address, &store) && may_store_errno(&store) &&
            searches++ < MOST_SEARCHES)
            add_if_to_errno(survey, &listing, step, previous);
        previous = step->address;
    }
    listing_free(&listing);
}

static const struct symbol *symbol_named(const struct elf_object *object, const char *name)
{
    list_each (symbol, &object->dynamic_symbols)
        if (strcmp(symbol->name, name) == 0)
            return symbol;
    return NULL;
}

static struct extent function_named(const struct survey *survey, const char *name)
{
    const struct symbol *symbol = survey->is_libc ? symbol_named(survey->object, name) : NULL;
    const struct function *function = symbol ? survey_function_at(survey, symbol->address) : NULL;
    return function ? function->extent : (struct extent){0};
}

/* The first instruction of that kind in one of libc's functions. */
static bool find_in(const struct survey *survey, const char *name,
                    bool (*is_wanted)(const struct instruction *), struct instruction *found)
{
    struct extent code = function_named(survey, name);
    for (uint32_t at = code.start; at < code.end && decode(survey->object, at, found);
         at = found->end)
        if (is_wanted(found))
            return true;
    return false;
}

static bool stores_in_thread(const struct instruction *instruction)
{
    return is_store(instruction) && is_thread_local(instruction) &&
           !place_of(instruction)->mem.base && !place_of(instruction)->mem.index;
}

static bool loads_slot(const struct instruction *instruction)
{
    return instruction->is_rip_relative;
}

/* libc tells debuggers of a field in three words, of which the last is its offset. */
static uint32_t offset_of_cancel_state(const struct survey *survey)
{
    const struct symbol *symbol = symbol_named(survey->object, "_thread_db_pthread_cancelhandling");
    size_t available = 0;
    const uint8_t *bytes = survey->is_libc && symbol
                               ? object_bytes(survey->object, symbol->address, &available)
                               : NULL;
    uint32_t words[3] = {0};
    if (bytes && available >= sizeof words)
        memcpy(words, bytes, sizeof words);
    return words[2];
}

/* Where this libc keeps its notes. Each is 0 in another object. */
struct notes {
    int64_t cleanup_list;
    struct extent key_reader; /* It tidies away the value of a key that has been deleted. */
};

static bool is_note(const struct notes *notes, const struct instruction *instruction)
{
    if (stores_in_thread(instruction))
        return notes->cleanup_list && displacement_of(instruction) == notes->cleanup_list;
    return is_store(instruction) && place_of(instruction)->mem.base != ZYDIS_REGISTER_RSP &&
           instruction->address >= notes->key_reader.start &&
           instruction->address < notes->key_reader.end &&
           instruction->form->opcode == OP_STORE_CONSTANT;
}

/* glibc's own libraries reach errno from %fs, and little else of its size. */
static void find_in_runtime(struct survey *survey, struct extent code, const struct notes *notes)
{
    struct instruction now;
    bool names_cancel_state = false;
    for (uint32_t at = code.start, previous = NO_ADDRESS;
         at < code.end && decode(survey->object, at, &now); previous = at, at = now.end) {
        names_cancel_state |= survey->cancel_state && displacement_of(&now) == survey->cancel_state;
        if (may_store_errno(&now) && is_thread_local(&now))
            add_store(survey, at, previous, CAGED_STORE_ERRNO);
        else if (is_note(notes, &now))
            add_store(survey, at, previous, CAGED_STORE_NOTE);
        else if (names_cancel_state && is(&now, ZYDIS_MNEMONIC_CMPXCHG) && pointer_of(&now))
            add_store(survey, at, previous, CAGED_STORE_EXCHANGE);
    }
}

void arch_find_caged_stores(struct survey *survey)
{
    struct instruction found;
    struct notes notes = {.key_reader = function_named(survey, "pthread_getspecific")};
    if (find_in(survey, "_pthread_cleanup_push", stores_in_thread, &found))
        notes.cleanup_list = displacement_of(&found);
    if (find_in(survey, ERRNO_FUNCTION_NAME, loads_slot, &found))
        survey->known[KNOWN_ERRNO_SLOT] = target_of(&found);
    else if (survey->is_libc)
        object_reject(survey->object, "it finds errno in a way that is not recognized");
    survey->cancel_state = offset_of_cancel_state(survey);
    const struct symbol *variable = symbol_named(survey->object, "errno");
    list_each (function, &survey->functions)
        if (variable && variable->type == STT_TLS)
            find_in_runtime(survey, function->extent, &notes);
        else if (function->locates_errno)
            find_through_pointers(survey, function);
}

static bool replaces_flags(const struct instruction *instruction)
{
    static const ZydisMnemonic all[] = {
        ZYDIS_MNEMONIC_ADD, ZYDIS_MNEMONIC_AND, ZYDIS_MNEMONIC_CMP,  ZYDIS_MNEMONIC_CMPXCHG,
        ZYDIS_MNEMONIC_NEG, ZYDIS_MNEMONIC_OR,  ZYDIS_MNEMONIC_TEST, ZYDIS_MNEMONIC_RET,
        ZYDIS_MNEMONIC_SUB, ZYDIS_MNEMONIC_XOR, ZYDIS_MNEMONIC_CALL};
    for (size_t i = 0; i < sizeof all / sizeof *all; i++)
        if (is(instruction, all[i]))
            return true;
    return false;
}

/* A compiler may put a store between a comparison and its use. */
static bool may_need_flags(const struct elf_object *object, uint32_t at)
{
    struct instruction next;
    for (int i = 0; i < FLAGS_WINDOW && decode(object, at, &next); i++) {
        const struct form *form = next.form;
        if (replaces_flags(&next))
            return false;
        if (form->tests_flags || form->is_opaque || form->category == ZYDIS_CATEGORY_SETCC ||
            form->category == ZYDIS_CATEGORY_CMOV || form->category == ZYDIS_CATEGORY_FCMOV ||
            (next.flow != FLOW_NEXT && !(next.flow == FLOW_JUMP && next.is_direct)))
            return true;
        at = next.flow == FLOW_JUMP ? target_of(&next) : next.end;
    }
    return true;
}

/* Returns what `land` needs. */
static uint32_t put_forward(struct emitter *emitter, uint8_t opcode)
{
    PUT(emitter, opcode, 0);
    return here(emitter);
}

/* Has that jump lead here. 0 stands for none. */
static void land(struct emitter *emitter, uint32_t from)
{
    if (from)
        emitter->out->gates.items[from - 1] = (uint8_t)(here(emitter) - from);
}

static void put_below_red_zone(struct emitter *emitter)
{
    PUT(emitter, 0x48, 0x8d, 0x64, 0x24, 0x80); // lea -128(%rsp), %rsp
}

static void put_back_to_red_zone(struct emitter *emitter)
{
    PUT(emitter, 0x48, 0x8d, 0xa4, 0x24, 0x80, 0x00, 0x00, 0x00); // lea 128(%rsp), %rsp
}

/* An instruction with the store's address, less any segment. `other` is ModRM's middle field. */
static void put_on_place(struct emitter *emitter, const struct instruction *store, uint8_t rex,
                         uint8_t opcode, unsigned other)
{
    const struct form *form = store->form;
    const uint8_t *modrm = store->bytes + form->modrm_offset;
    PUT(emitter, (uint8_t)(rex | (other > 7) << 2 | (pointer_of(store) >= ZYDIS_REGISTER_R8)),
        opcode, (uint8_t)((*modrm & 0xc7) | (other & 7) << 3));
    put(emitter, modrm + 1, (size_t)form->length - form->modrm_offset - 1 - form->immediate.size);
}

static void put_constant(struct emitter *emitter, const struct instruction *store)
{
    put(emitter, store->bytes + store->form->immediate.offset, store->form->immediate.size);
}

static void put_comparison(struct emitter *emitter, const struct instruction *store)
{
    if (is_thread_local(store))
        PUT(emitter, 0x64); // %fs:
    if (store->form->immediate.size)
        put_on_place(emitter, store, REX, 0x81, 7); // cmpl $value, place
    else
        put_on_place(emitter, store, REX, 0x39, store->form->modrm_register); // cmp %value, place
    put_constant(emitter, store);
}

static void put_address(struct emitter *emitter, const struct instruction *store)
{
    put_on_place(emitter, store, REX_WIDE, 0x8d, RDI); // lea place, %rdi
    if (is_thread_local(store))
        PUT(emitter, 0x64, 0x48, 0x03, 0x3c, 0x25, 0, 0, 0, 0); // add %fs:0, %rdi
}

/* Called with the address in rdi and the value pushed. Clears the zero flag unless that is errno.
 */
void caged_stores_put_shared(struct emitter *emitter)
{
    emitter->errno_setter = here(emitter);
    note_move(emitter, PLAN_MOVE_NOWHERE);
    PUT(emitter, 0x50, 0x51, 0x52, 0x56);                         // push rax, rcx, rdx and rsi
    PUT(emitter, 0x41, 0x50, 0x41, 0x51, 0x41, 0x52, 0x41, 0x53); // push r8 to r11
    PUT(emitter, 0x8b, 0x74, 0x24, 9 * sizeof(uint64_t));         // mov 72(%rsp), %esi
    PUT(emitter, 0xb9, ENTRY_FOR_ERRNO, 0, 0, 0);                 // mov $entry, %ecx
    PUT(emitter, 0xff, 0x15);                                     // call *link(%rip)
    put_to_stub(emitter, (int64_t)offsetof(struct gate_links, enter) - emitter->out->links_size);
    PUT(emitter, 0x83, 0xf8, 0x01);                               // cmp $1, %eax
    PUT(emitter, 0x41, 0x5b, 0x41, 0x5a, 0x41, 0x59, 0x41, 0x58); // pop r11 to r8
    PUT(emitter, 0x5e, 0x5a, 0x59, 0x58);                         // pop rsi, rdx, rcx and rax
    PUT(emitter, 0xc2, sizeof(uint64_t), 0);                      // ret $8
}

/*
 * Sets the zero flag if the store has been made, or would change nothing. Another place is not read
 * first, or a forbidden write would be reported as a read.
 */
static void put_request(struct emitter *emitter, const struct instruction *store,
                        bool may_be_elsewhere)
{
    unsigned source = store->form->modrm_register;
    uint32_t is_same = 0;
    if (!may_be_elsewhere) {
        put_comparison(emitter, store);
        is_same = put_forward(emitter, OP_JUMP_IF_ZERO);
    }
    note_move(emitter, PLAN_MOVE_NOWHERE);
    put_below_red_zone(emitter);
    PUT(emitter, 0x57); // push %rdi
    if (store->form->immediate.size)
        PUT(emitter, 0x68); // push $value
    else
        PUT(emitter, (uint8_t)(REX | (source > 7)), (uint8_t)(0x50 | (source & 7))); // push %value
    put_constant(emitter, store);
    put_address(emitter, store);
    PUT(emitter, 0xe8); // call
    put_to_stub(emitter, emitter->errno_setter);
    PUT(emitter, 0x5f); // pop %rdi
    put_back_to_red_zone(emitter);
    land(emitter, is_same);
}

/* Sets the zero flag, as an exchange that succeeds does, if the place is the thread's own state. */
static void put_test_for_cancel_state(struct emitter *emitter, const struct instruction *exchange)
{
    note_move(emitter, PLAN_MOVE_NOWHERE);
    put_below_red_zone(emitter);
    PUT(emitter, 0x57); // push %rdi
    put_address(emitter, exchange);
    PUT(emitter, 0x64, 0x48, 0x2b, 0x3c, 0x25, 0, 0, 0, 0); // sub %fs:0, %rdi
    PUT(emitter, 0x48, 0x81, 0xff);                         // cmp $offset, %rdi
    put(emitter, &emitter->survey->cancel_state, sizeof(uint32_t));
    PUT(emitter, 0x5f); // pop %rdi
    put_back_to_red_zone(emitter);
}

static void put_flags_back(struct emitter *emitter)
{
    PUT(emitter, 0x9d); // popf
    put_back_to_red_zone(emitter);
}

/*
 * Outside a cage, the stack pointer stays in place unless the flags must be kept. So an unwinder
 * can start anywhere on that path, as it does when a thread is cancelled.
 */
bool caged_stores_put(struct emitter *emitter, const struct instruction *store)
{
    const struct survey *survey = emitter->survey;
    const struct caged_store *listed = list_at_or_before(&survey->caged_stores, store->address);
    if (!listed || listed->address != store->address)
        return false;
    bool keeps_flags = may_need_flags(survey->object, store->address);
    if (keeps_flags) {
        note_move(emitter, PLAN_MOVE_NOWHERE);
        put_below_red_zone(emitter);
        PUT(emitter, 0x9c); // pushf
    }
    PUT(emitter, 0x65, 0xf6, 0x04, 0x25, CONTEXT_TAG, 0, 0, 0, TAG_IS_CAGED); // testb $bit, %gs:4
    uint32_t is_free = put_forward(emitter, OP_JUMP_IF_ZERO), is_other = 0;
    if (listed->kind == CAGED_STORE_ERRNO)
        put_request(emitter, store, listed->may_be_elsewhere);
    else if (listed->kind == CAGED_STORE_EXCHANGE)
        put_test_for_cancel_state(emitter, store);
    if (listed->kind != CAGED_STORE_NOTE)
        is_other = put_forward(emitter, OP_JUMP_IF_ZERO + 1); // jnz
    if (keeps_flags)
        put_flags_back(emitter);
    uint32_t is_done = put_forward(emitter, OP_JUMP_SHORT);
    land(emitter, is_free);
    land(emitter, is_other);
    if (keeps_flags)
        put_flags_back(emitter);
    note_move(emitter, store->address);
    put_copy(emitter, store);
    land(emitter, is_done);
    return true;
}
