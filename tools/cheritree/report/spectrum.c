#include "tools/cheritree/report/spectrum.h"

#include <stdlib.h>
#include <string.h>

#include "base/sys.h"
#include "policy/files/memory.h"
#include "policy/utf8.h"
#include "tools/cheritree/report/axis.h"
#include "tools/cheritree/report/output.h"

#define WIDTH 1000
#define MARGIN 16
#define PLOT_LEFT 240
#define PLOT_WIDTH 600
#define REACHABLE_RIGHT 912
#define STRIPS_TOP 100
#define STRIP_HEIGHT 28
#define OWNERS_TOP (STRIPS_TOP + 2 * STRIP_HEIGHT + 30)
#define ROW_HEIGHT 17
#define FOOTER_HEIGHT 44
#define THINNEST_MARK 2.0
#define TICK_SPACING 110
/* An address is written under the axis where these bits change. */
#define TICK_SHIFT 36
#define MOST_LABEL_CHARACTERS 32
#define MOST_TITLE_CHARACTERS 96
#define PERMISSION_SETS 8

enum {
    ROW_HARDWARE,
    ROW_POINTERS,
    ROW_FIRST_OWNER
};

/* Colors that differ under any kind of color blindness. Later ones are drawn over earlier ones. */
static const struct shade {
    unsigned permissions;
    const char *color, *label;
} shades[] = {{MAY_READ, "#56b4e9", "read"},
              {MAY_EXECUTE, "#009e73", NULL},
              {MAY_READ | MAY_EXECUTE, "#009e73", "read and execute"},
              {MAY_WRITE, "#d55e00", NULL},
              {MAY_READ | MAY_WRITE, "#d55e00", "read and write"},
              {MAY_WRITE | MAY_EXECUTE, "#7b2c8f", NULL},
              {MAY_READ | MAY_WRITE | MAY_EXECUTE, "#7b2c8f", "write and execute"}};

struct mark {
    double left, right;
    uint32_t first, last, largest, count;
    uint64_t bytes;
};

/* The second index says whether the hardware denies some of what the pointers give. */
struct row {
    LIST(struct mark) marks[PERMISSION_SETS][2];
};

struct drawing {
    FILE *file;
    const struct snapshot *snapshot;
    owner_list owners;
    struct row *rows;
    place_list marked;
};

static uint64_t bytes_of(const struct drawing *drawing, uint32_t index)
{
    const struct interval *interval = &drawing->snapshot->intervals.items[index];
    return index == NO_INTERVAL ? 0 : interval->end - interval->start;
}

static void add_mark(const struct drawing *drawing, size_t row, unsigned permissions, double left,
                     double right, uint32_t interval)
{
    bool is_denied =
        interval != NO_INTERVAL &&
        drawing->snapshot->intervals.items[interval].hardware_permissions != permissions;
    __typeof__(&**drawing->rows->marks) marks = &drawing->rows[row].marks[permissions][is_denied];
    struct mark *last = marks->count ? &marks->items[marks->count - 1] : NULL;
    /* Wide intervals keep marks of their own, to be pointed at. */
    bool is_thin = right - left < THINNEST_MARK || interval == NO_INTERVAL;
    if (!last || !is_thin || left > last->right + THINNEST_MARK / 4 ||
        (interval != NO_INTERVAL && left > last->left + 2 * THINNEST_MARK)) {
        list_add(marks, {left, right, interval, interval, interval, 0, 0});
        last = &marks->items[marks->count - 1];
    }
    last->right = right;
    last->last = interval;
    last->count++;
    last->bytes += bytes_of(drawing, interval);
    if (bytes_of(drawing, interval) > bytes_of(drawing, last->largest))
        last->largest = interval;
}

static void place_marks(const struct drawing *drawing, const piece_list *pieces)
{
    const struct snapshot *snapshot = drawing->snapshot;
    size_t *row_of = allocate_zeroed(snapshot->owners.count * sizeof *row_of);
    for (size_t i = 0; i < drawing->owners.count; i++)
        row_of[drawing->owners.items[i]] = ROW_FIRST_OWNER + i;
    double right = PLOT_LEFT;
    list_each (piece, pieces) {
        double left = right;
        right += piece->width * PLOT_WIDTH;
        add_mark(drawing, ROW_HARDWARE, piece->hardware_permissions, left, right, NO_INTERVAL);
        if (piece->interval == NO_INTERVAL)
            continue;
        const struct interval *interval = &snapshot->intervals.items[piece->interval];
        add_mark(drawing, ROW_POINTERS, interval->permissions, left, right, piece->interval);
        add_mark(drawing, row_of[place_of(snapshot, interval)->owner], interval->permissions, left,
                 right, piece->interval);
    }
    free(row_of);
}

static void describe_mark(struct drawing *drawing, const struct mark *mark, size_t row)
{
    const struct snapshot *snapshot = drawing->snapshot;
    const struct interval *interval = &snapshot->intervals.items[mark->largest];
    const struct place *place = place_of(snapshot, interval);
    FILE *file = drawing->file;
    list_add(&drawing->marked, mark->largest);
    fprintf(file, " data-interval=\"%u\" data-first=\"%u\" data-last=\"%u\"", mark->largest,
            mark->first, mark->last);
    if (row >= ROW_FIRST_OWNER)
        fprintf(file, " data-owner=\"%u\"", place->owner);
    fputs("><title>", file);
    put_xml(file, snapshot->source->name(snapshot, place));
    fprintf(file, ": %s %s of ", permissions_name(interval->permissions), kind_name(place->kind));
    put_xml(file, snapshot->owners.items[place->owner]);
    fprintf(file, ", %s at %#lx", size_text(interval->end - interval->start).text, interval->start);
    fprintf(file, "; the hardware allows %s", verdict_name(interval->hardware_permissions));
    if (mark->count > 1)
        fprintf(file, "; with %u more, %s", mark->count - 1, size_text(mark->bytes).text);
    fputs("</title></rect>\n", file);
}

/* A mark that the hardware denies is drawn at a third of the height, so that it keeps its color. */
static void draw_marks(struct drawing *drawing, size_t row, int top, int height, bool is_denied)
{
    top += is_denied ? height - height / 3 : 0;
    height /= is_denied ? 3 : 1;
    for (const struct shade *shade = shades; shade < shades + COUNT_OF(shades); shade++) {
        list_each (mark, &drawing->rows[row].marks[shade->permissions][is_denied]) {
            double width = mark->right - mark->left;
            double least = row == ROW_HARDWARE ? 0 : THINNEST_MARK;
            fprintf(drawing->file,
                    "<rect x=\"%.2f\" y=\"%d\" width=\"%.2f\" height=\"%d\" fill=\"%s\"",
                    mark->left, top, width > least ? width : least, height, shade->color);
            if (row == ROW_HARDWARE)
                fputs("/>\n", drawing->file);
            else
                describe_mark(drawing, mark, row);
        }
        free(drawing->rows[row].marks[shade->permissions][is_denied].items);
    }
}

/* Shortens a name in the middle, since the end matters too, as in OBJECT:NAME. */
static void put_shortened(FILE *file, const char *whole, size_t most)
{
    char *name = output_without_secrets(whole);
    size_t head = most / 3, tail = strlen(name) > most ? strlen(name) - (most - head - 1) : head;
    while (tail > head && policy_utf8_continues(name[tail]))
        tail++;
    while (tail > head && head && policy_utf8_continues(name[head]))
        head--;
    char *text = tail > head ? policy_format("%.*s…%s", (int)head, name, name + tail)
                             : policy_format("%s", name);
    put_xml(file, text);
    free(text);
    free(name);
}

static void draw_totals(FILE *file, int baseline, const char *reachable, const char *writable)
{
    fprintf(file, "<text x=\"%d\" y=\"%d\" text-anchor=\"end\">%s</text>", REACHABLE_RIGHT,
            baseline, reachable);
    fprintf(file, "<text x=\"%d\" y=\"%d\" text-anchor=\"end\">%s</text>\n", WIDTH - MARGIN,
            baseline, writable);
}

static void draw_row(struct drawing *drawing, size_t row, const char *label, struct totals totals)
{
    FILE *file = drawing->file;
    bool is_strip = row < ROW_FIRST_OWNER;
    int height = is_strip ? STRIP_HEIGHT - 4 : ROW_HEIGHT - 3;
    int top = is_strip ? STRIPS_TOP + (int)row * STRIP_HEIGHT
                       : OWNERS_TOP + (int)(row - ROW_FIRST_OWNER) * ROW_HEIGHT;
    int baseline = top + height / 2 + 4;
    fprintf(file, "<g%s><text x=\"%d\" y=\"%d\" text-anchor=\"end\">",
            is_strip ? " font-weight=\"bold\"" : "", PLOT_LEFT - 8, baseline);
    put_shortened(file, label, MOST_LABEL_CHARACTERS);
    fputs("<title>", file);
    put_xml(file, label);
    fputs("</title></text>\n", file);
    draw_totals(file, baseline, size_text(totals.reachable).text, size_text(totals.writable).text);
    fprintf(file, "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" fill=\"#f0f1f3\"/>\n",
            PLOT_LEFT, top, PLOT_WIDTH + (int)THINNEST_MARK, height);
    draw_marks(drawing, row, top, height, false);
    draw_marks(drawing, row, top, height, true);
    fputs("</g>\n", file);
}

static void draw_ticks(FILE *file, const piece_list *pieces)
{
    const int top = STRIPS_TOP + 2 * STRIP_HEIGHT - 3;
    double x = PLOT_LEFT, free_from = 0;
    uint64_t labelled = UINT64_MAX;
    list_each (piece, pieces) {
        if (piece->start >> TICK_SHIFT != labelled && x >= free_from) {
            fprintf(file, "<path d=\"M%.1f %dv16\" stroke=\"#888\"/>", x, top);
            fprintf(file, "<text x=\"%.1f\" y=\"%d\" font-size=\"10\" fill=\"#555\">%#lx</text>\n",
                    x + 3, top + 14, piece->start);
            labelled = piece->start >> TICK_SHIFT;
            free_from = x + TICK_SPACING;
        }
        x += piece->width * PLOT_WIDTH;
    }
}

static void draw_heading(FILE *file, const struct snapshot *snapshot)
{
    fprintf(file, "<text x=\"%d\" y=\"28\" font-size=\"16\" font-weight=\"bold\">What ", MARGIN);
    put_shortened(file, snapshot->owners.items[snapshot->from], MOST_TITLE_CHARACTERS / 2);
    fputs(" can reach ", file);
    put_shortened(file, snapshot->moment, MOST_TITLE_CHARACTERS / 2);
    fprintf(file, "</text>\n<text x=\"%d\" y=\"48\" fill=\"#555\">Pointers: %s. Hardware: ", MARGIN,
            exactness(snapshot));
    put_xml(file, snapshot->hardware_rule);
    fputs(".</text>\n", file);
    int x = PLOT_LEFT;
    for (const struct shade *shade = shades; shade < shades + COUNT_OF(shades); shade++) {
        if (!shade->label)
            continue;
        fprintf(file, "<rect x=\"%d\" y=\"%d\" width=\"12\" height=\"12\" fill=\"%s\"/>", x,
                STRIPS_TOP - 22, shade->color);
        fprintf(file, "<text x=\"%d\" y=\"%d\">%s</text>\n", x + 17, STRIPS_TOP - 12, shade->label);
        x += 7 * (int)strlen(shade->label) + 36;
    }
    draw_totals(file, STRIPS_TOP - 12, "Reachable", "Writable");
}

static void draw_footer(const struct drawing *drawing, int top)
{
    size_t others = 0, count = drawing->snapshot->compartment_count;
    list_each (owner, &drawing->owners)
        others += *owner < count && *owner != drawing->snapshot->from;
    fprintf(drawing->file,
            "<text x=\"%d\" y=\"%d\" fill=\"#555\">It holds pointers into %zu of the %zu other "
            "compartments.%s</text>\n<text x=\"%d\" y=\"%d\" fill=\"#555\">Addresses rise to the "
            "right. Widths are not to scale, and what is unmapped is left out.</text>\n",
            PLOT_LEFT, top + 16, others, count - 1,
            memcmp(&drawing->snapshot->usable, &drawing->snapshot->totals, sizeof(struct totals)) !=
                    0
                ? " A low mark: the hardware denies some of that access."
                : "",
            PLOT_LEFT, top + 32);
}

place_list spectrum_draw(FILE *file, const struct snapshot *snapshot)
{
    struct drawing drawing = {file, snapshot, owners_reached(snapshot, BY_POINTERS), NULL, {0}};
    drawing.rows = allocate_zeroed((ROW_FIRST_OWNER + drawing.owners.count) * sizeof *drawing.rows);
    piece_list pieces = axis_lay_out(snapshot);
    place_marks(&drawing, &pieces);

    int bottom = OWNERS_TOP + (int)drawing.owners.count * ROW_HEIGHT;
    fprintf(file,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
            "viewBox=\"0 0 %d %d\" font-family=\"Helvetica, Arial, sans-serif\" font-size=\"12\" "
            "fill=\"#1b1f24\" data-version=\"%d\">\n"
            "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n",
            WIDTH, bottom + FOOTER_HEIGHT, WIDTH, bottom + FOOTER_HEIGHT, REPORT_VERSION);
    draw_heading(file, snapshot);
    draw_row(&drawing, ROW_HARDWARE, "Hardware lets it touch", snapshot->hardware_totals);
    draw_row(&drawing, ROW_POINTERS, "Holds pointers to", snapshot->totals);
    draw_ticks(file, &pieces);
    for (size_t i = 0; i < drawing.owners.count; i++) {
        uint16_t owner = drawing.owners.items[i];
        draw_row(&drawing, ROW_FIRST_OWNER + i, snapshot->owners.items[owner],
                 snapshot->tallies[owner].totals);
    }
    draw_footer(&drawing, bottom);
    fputs("</svg>\n", file);
    free(pieces.items);
    free(drawing.rows);
    free(drawing.owners.items);
    return drawing.marked;
}

void write_svg(FILE *file, const struct report *report)
{
    free(spectrum_draw(file, report->snapshot).items);
}
