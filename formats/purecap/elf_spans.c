/* A split file has several segments for each compartment, and each relocation asks about them. */
#include "formats/purecap/elf_file.h"

static void swap(struct elf_span *left, struct elf_span *right)
{
    struct elf_span kept = *left;
    *left = *right;
    *right = kept;
}

static void sift_down(struct elf_span *heap, size_t parent, size_t count)
{
    for (size_t child; (child = 2 * parent + 1) < count; parent = child) {
        child += child + 1 < count && heap[child + 1].range.start > heap[child].range.start;
        if (heap[parent].range.start >= heap[child].range.start)
            return;
        swap(&heap[parent], &heap[child]);
    }
}

/* A heap sort, as the loader has no C library. */
static void sort(struct elf_span *items, size_t count)
{
    for (size_t i = count / 2; i-- > 0;)
        sift_down(items, i, count);
    while (count-- > 1) {
        swap(&items[0], &items[count]);
        sift_down(items, 0, count);
    }
}

static bool are_in_order(const struct elf_spans *spans)
{
    for (size_t i = 1; i < spans->count; i++)
        if (spans->items[i].range.start < spans->items[i - 1].range.end)
            return false;
    return true;
}

bool elf_list_spans(const struct elf_file *file, uint32_t type, struct elf_spans *spans,
                    struct elf_span *room)
{
    *spans = (struct elf_spans){room, 0};
    for (size_t i = 0, number = 0; i < file->segment_count; i++) {
        const Elf64_Phdr *segment = &file->segments[i];
        if (segment->p_type != type)
            continue;
        if (!range_holds(range_at(0, ELF_LARGEST_IMAGE), segment_range(segment)))
            return false;
        if (segment->p_memsz)
            room[spans->count++] = (struct elf_span){segment_range(segment), segment, number};
        number++;
    }
    if (!are_in_order(spans))
        sort(room, spans->count);
    return are_in_order(spans);
}

const struct elf_span *elf_span_from(const struct elf_spans *spans, uint64_t address)
{
    const struct elf_span *first = spans->items;
    for (size_t count = spans->count; count; count /= 2)
        if (first[count / 2].range.end <= address)
            first += count-- / 2 + 1;
    return first;
}

const struct elf_span *elf_span_holding(const struct elf_spans *spans, struct range range)
{
    const struct elf_span *span = elf_span_from(spans, range.start);
    if (span < spans->items + spans->count && range_holds(span->range, range))
        return span;
    /* An empty range may lie at the very end of the one before. */
    return span > spans->items && range_holds(span[-1].range, range) ? span - 1 : NULL;
}

const void *elf_at(const struct elf_file *file, uint64_t address, uint64_t size, size_t alignment)
{
    const struct elf_span *load = elf_span_holding(&file->loads, range_at(address, size));
    return load ? elf_in_load(file, load->segment, address, size, alignment) : NULL;
}

bool elf_has_segment(const struct elf_file *file, struct range range, uint32_t flags)
{
    const struct elf_span *load = elf_span_holding(&file->loads, range);
    return load && (load->segment->p_flags & flags) == flags;
}

bool elf_is_protected(const struct elf_file *file, struct range range)
{
    elf_each_span (load, &file->loads, range)
        if (!(load->segment->p_flags & PF_W))
            return true;
    return elf_span_overlaps(&file->relros, elf_span_from(&file->relros, range.start), range);
}
