#include "rtld/keys/runtime_data.h"

#include <stdio.h>

#include "rtld/blocks/find.h"
#include "rtld/core/lock.h"
#include "rtld/core/memory.h"
#include "rtld/keys/copies.h"
#include "rtld/keys/regions.h"

static bool is_code_pointer(uintptr_t word)
{
    return object_is_code(word) || object_is_code(arch_demangle(word));
}

static bool is_link_map(uintptr_t word)
{
    for (const struct object *object = objects_first(); object; object = object->next)
        if (object->size && word == (uintptr_t)object->map)
            return true;
    return false;
}

static bool is_variable(const struct object *object, uintptr_t address)
{
    const struct plan_range *data = object_row(object, PLAN_DATA, struct plan_range, address);
    return data && address - object->base - data->address < data->size;
}

/*
 * Redirecting a pointer to memory that the role can write gains nothing, as with setvbuf's buffer.
 */
static bool is_writable(uintptr_t address)
{
    uint32_t region = range_region_at(address);
    return region_is_owned(region) && region_level(region, context_current()->role) == LEVEL_WRITE;
}

/* The lock keeps another thread's dlclose from unmapping the word meanwhile. */
static uintptr_t word_at(uintptr_t address)
{
    uint64_t mask = keys_lock();
    uintptr_t word =
        memory_is_readable(address) ? *(const uintptr_t *)align_down(address, sizeof word) : 0;
    keys_unlock(mask);
    return word;
}

/* glibc marks a stream in its flags, and keeps its table of functions just after it. */
#define STREAM_MARK 0xfbad
static bool is_marked(uintptr_t flags)
{
    return (uint32_t)flags >> 16 == STREAM_MARK;
}

static bool is_stream(uintptr_t address, uintptr_t flags)
{
    return is_marked(flags) && object_at(word_at(address + sizeof(FILE)));
}

/*
 * A table of functions needs relocating, or else starts with one. A variable, such as a stream, may
 * lead to one too; but clearing a pointer to it, as std::cin.tie(nullptr) does, leads nowhere.
 */
static bool leads_to_code(uintptr_t word, bool is_cleared)
{
    const struct object *object = object_at(copies_origin(word));
    if (!object || object == object_loader())
        return is_link_map(word) || (!is_cleared && range_region_at(word) == REGION_RUNTIME &&
                                     is_stream(word, word_at(word)));
    if (is_variable(object, copies_origin(word)))
        return !is_cleared && !is_writable(word);
    return (object_segment_flags(object, word) & PF_W) || object_is_code(word_at(word));
}

/* The next user of a stream would follow its pointers there, with its own rights. */
static bool is_anothers(uintptr_t address)
{
    return region_is_owned(range_region_at(address)) && !is_writable(address) &&
           !(object_at(address) && object_symbol_at(object_at(address), PLAN_BORROWED, address));
}

bool runtime_data_may_change(uintptr_t before, uintptr_t after)
{
    return !is_anothers(after) && !is_code_pointer(before) && !is_code_pointer(after) &&
           !leads_to_code(before, !after);
}

/* putc_unlocked and gnulib move within a stream's buffer, and set its flags and its offset. */
static bool stream_may_hold(const FILE *stream, size_t offset, const char *value)
{
    if (offset >= offsetof(FILE, _IO_buf_base))
        return offset == offsetof(FILE, _fileno) || offset == offsetof(FILE, _offset);
    return (value >= stream->_IO_buf_base && value <= stream->_IO_buf_end) ||
           (offset == offsetof(FILE, _IO_read_ptr) && value >= stream->_IO_read_base &&
            value <= stream->_IO_read_end);
}

bool runtime_data_spoils_stream(const uintptr_t *word, uintptr_t before)
{
    if (is_stream((uintptr_t)word, before) && !is_marked(*word))
        return true;
    for (size_t at = sizeof *word; at < sizeof(FILE); at += sizeof *word) {
        const FILE *stream = (const FILE *)((uintptr_t)word - at);
        if ((uintptr_t)stream % PAGE_BYTES == PAGE_BYTES - sizeof *word &&
            !memory_is_readable((uintptr_t)stream))
            break;
        if (is_stream((uintptr_t)stream, (uintptr_t)stream->_flags) &&
            !stream_may_hold(stream, at, (const char *)*word))
            return true;
    }
    return false;
}

bool runtime_data_note_own_exception(const struct access *access)
{
    struct block block;
    if (access->region != REGION_THROWN || !block_find(access->address, &block) ||
        access->address - block.start - EXCEPTION_HEADER_BYTES >= block.capacity ||
        site_numbered(block.seen.allocated).compartment != role_holder(access->role))
        return false;
    site_entries[block.seen.allocated].is_written = true;
    return true;
}

/* For a write of unknown length. The C runtime hands out blocks to be filled, but no variables. */
static bool may_fill(const struct access *access)
{
    struct block_origin block;
    if (runtime_data_note_own_exception(access))
        return true;
    if (!block_origin_of(access->address, &block) || !memory_is_readable(block.start))
        return false;
    for (uintptr_t at = align_down(access->address, sizeof at); at < block.start + block.size;
         at += sizeof at)
        if (!runtime_data_may_change(*(const uintptr_t *)at, 1))
            return false;
    return true;
}

bool runtime_data_is_guarded(uintptr_t address)
{
    struct access access = {address, 0, LEVEL_WRITE, context_current()->role,
                            range_region_at(address)};
    return access.region == REGION_LOADER ||
           (region_is_runtimes(access.region) && !may_fill(&access));
}

/* Of the function that a confined compartment has called, while that one is running. */
static uint8_t running_traits(void)
{
    const struct context *context = context_current();
    const struct trusted_frame *frame = context->top;
    bool is_running = frame > context->bottom && !(frame_flags(frame) & FRAME_SIGNAL) &&
                      compartment_of(context->current)->serves &&
                      (roles[frame->caller_role].flags & ROLE_IS_CONFINED);
    return is_running ? gate_record_of(frame->entered)->traits : 0;
}

/* Loading a locale's tables starts with a lock, or with a variable that the instruction names. */
void runtime_data_on_fault(const struct access *access)
{
    if (!(running_traits() & GATE_LOADS_LOCALE) || !object_at(access->address) ||
        !arch_locks_or_names(access->pc, access->address))
        return;
    /* printf's %m loads them too. It must not win the rights to write a guarded destination. */
    const struct trusted_frame *frame = context_current()->top;
    if (!runtime_data_is_guarded(frame->first_argument) &&
        frame->caller_sp != thread_self()->guarded_call)
        context_current()->role |= 1;
}

bool runtime_data_on_syscall(const struct access *access)
{
    if ((running_traits() & (GATE_KEEPS_RIGHTS | GATE_LOADS_LOCALE)) != GATE_KEEPS_RIGHTS)
        return region_level(access->region, access->role) == LEVEL_WRITE;
    if (!may_fill(access))
        return false;
    context_current()->role |= 1;
    return true;
}
