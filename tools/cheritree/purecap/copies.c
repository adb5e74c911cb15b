#include "tools/cheritree/purecap/copies.h"

#include "formats/purecap/board.h"
#include "tools/cheritree/ranges.h"
#include "tools/cheritree/secrets.h"

static void read_machine(void *state, uint64_t address, void *buffer, size_t size)
{
    machine_read(state, address, buffer, size);
}

static void place_copy(struct copy *copy, const struct guest *guest)
{
    const struct area *area = range_at(&guest->areas, copy->start);
    copy->owner = area ? area->owner : guest_loader(guest);
    copy->kind = area ? area_kind(area) : KIND_MAPPING;
    copy->state = copy->kind == KIND_MAPPING ? COPY_RUNTIME : COPY_LIVE;
    if (copy->kind != KIND_HEAP)
        return;
    struct heap_block block = guest_block_at(guest, area, copy->start);
    copy->owner = guest_owner(guest, block.owner);
    copy->state = block.state == BLOCK_LIVE          ? COPY_LIVE
                  : block.state == BLOCK_QUARANTINED ? COPY_FREED
                                                     : COPY_UNUSED;
}

void guest_find_copies(struct snapshot *snapshot, const struct guest *guest)
{
    uint64_t start = guest->isa == MACHINE_MORELLO ? MORELLO_RAM : RISCV_RAM;
    uint64_t end = start + BOARD_RAM_BYTES;
    list_each (secret, &snapshot->secrets) {
        secret_search(secret, start, end, end, read_machine, guest->machine);
        list_each (copy, &secret->copies)
            place_copy(copy, guest);
    }
}
