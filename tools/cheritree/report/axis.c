#include "tools/cheritree/report/axis.h"

#include <math.h>

/*
 * Reachable memory that is a fraction F of all memory gets the SHARE_ROOT-th root of F as its share
 * of the width.
 */
#define SHARE_ROOT 10

struct layout {
    const struct snapshot *snapshot;
    piece_list pieces;
    const struct span *span; /* The first span of snapshot->pages that may lie ahead. */
};

static void add_unreached(struct layout *layout, uint64_t start, uint64_t end, double scale)
{
    const span_list *spans = &layout->snapshot->pages;
    for (; layout->span != spans->items + spans->count && layout->span->start < end;
         layout->span++) {
        const struct span *span = layout->span;
        uint64_t low = span->start > start ? span->start : start;
        uint64_t high = span->end < end ? span->end : end;
        if (low < high)
            list_add(&layout->pieces, {low, scale * sqrt(sqrt((double)(high - low))), NO_INTERVAL,
                                       span->permissions});
        if (span->end > end)
            break;
    }
}

static bool are_alike(const struct place *left, const struct place *right)
{
    return left->kind == right->kind && (left->kind == KIND_HEAP || left->owner == right->owner);
}

/* A run of like intervals is about as wide as one of their size, however many there are. */
static size_t run_length(const struct snapshot *snapshot, size_t first)
{
    const struct interval *intervals = snapshot->intervals.items;
    size_t end = first + 1;
    while (end < snapshot->intervals.count &&
           are_alike(place_of(snapshot, &intervals[first]), place_of(snapshot, &intervals[end])))
        end++;
    return end - first;
}

piece_list axis_lay_out(const struct snapshot *snapshot)
{
    struct layout layout = {.snapshot = snapshot, .span = snapshot->pages.items};
    uint64_t at = 0;
    for (size_t first = 0, length; first < snapshot->intervals.count; first += length) {
        length = run_length(snapshot, first);
        for (size_t i = first; i < first + length; i++) {
            const struct interval *interval = &snapshot->intervals.items[i];
            /* What lies between two blocks is mostly other colors of the same memory. */
            if (i == first || place_of(snapshot, interval)->kind != KIND_HEAP)
                add_unreached(&layout, at, interval->start, i == first ? 1 : 1 / (double)length);
            double width = sqrt((double)(interval->end - interval->start) / (double)length);
            list_add(&layout.pieces,
                     {interval->start, width, (uint32_t)i, interval->hardware_permissions});
            at = interval->end;
        }
    }
    add_unreached(&layout, at, UINT64_MAX, 1);

    double reached = 0, unreached = 0;
    list_each (piece, &layout.pieces)
        *(piece->interval == NO_INTERVAL ? &unreached : &reached) += piece->width;
    double part = (double)snapshot->totals.reachable /
                  (double)(snapshot->totals.reachable + snapshot->hardware_totals.reachable);
    double share = unreached > 0 ? 1 - pow(part, 1.0 / SHARE_ROOT) : 0;
    list_each (piece, &layout.pieces)
        piece->width *= piece->interval == NO_INTERVAL ? share / unreached : (1 - share) / reached;
    return layout.pieces;
}
