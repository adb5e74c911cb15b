/* A pure-capability program in a stopped machine, as its loader describes it
 * (formats/purecap/debug.h). */
#ifndef CHERITREE_GUEST_H
#define CHERITREE_GUEST_H

#include "formats/purecap/debug.h"
#include "tools/cheritree/symbols.h"
#include "tools/lib/boot/libraries.h"
#include "tools/lib/machine/machine.h"

/* A region of the target. The loader is compartment 0 there, but the last owner here. */
struct area {
    uint64_t start, end;
    enum region_kind kind;
    uint16_t owner;
    const struct guest_file *file; /* May be NULL. */
};

enum kind area_kind(const struct area *area);

struct guest_file {
    const char *name;
    uint64_t base;
    definition_list symbols; /* Functions and variables, at their places in memory. */
};

struct guest {
    struct machine *machine;
    enum machine_isa isa;
    uint64_t debug_address;
    struct purecap_debug debug;
    name_list owners;
    LIST(struct area) areas; /* Sorted. */
    LIST(struct guest_file) files;
};

/* The functions and variables of an ELF file that lies at `base`. */
definition_list read_definitions(const char *path, uint64_t base);

/*
 * Reads all but the first three fields. Stacks appear as the program runs, so it may be repeated.
 */
void guest_read(struct guest *guest, const elf_objects *objects);

uint64_t guest_word(const struct guest *guest, uint64_t address);
/* The null capability outside memory. */
struct capability guest_capability(const struct guest *guest, uint64_t address);

/* The owner of the Stack Lookup Table's entry to which the capability at that address points. */
uint16_t guest_entry_owner(const struct guest *guest, uint64_t address);
uint16_t guest_owner(const struct guest *guest, uint32_t compartment);
uint16_t guest_loader(const struct guest *guest);

/* The innermost, or NULL. */
const struct definition *guest_symbol_at(const struct guest *guest, uint64_t address);
/* The block of the heap that holds an address. Its state is BLOCK_NONE if there is none. */
struct heap_block guest_block_at(const struct guest *guest, const struct area *heap,
                                 uint64_t address);

#endif
