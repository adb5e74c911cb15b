#include "tools/cheritree/progress.h"

#include <stdio.h>
#include <unistd.h>

#include "tools/cheritree/report/output.h"

#define PLACES_PER_LINE 65536
#define BYTES_PER_LINE (64UL << 20)
#define CLEAR_LINE "\r\033[K"

static bool is_shown;

void progress_note(size_t places_read, size_t places_found, uint64_t more_bytes)
{
    static uint64_t bytes, next_bytes = BYTES_PER_LINE, next_places = PLACES_PER_LINE;
    bytes += more_bytes;
    if (places_read < next_places && bytes < next_bytes)
        return;
    next_places = places_read + PLACES_PER_LINE;
    next_bytes = bytes + BYTES_PER_LINE;
    is_shown = isatty(STDERR_FILENO);
    if (is_shown)
        fprintf(stderr, CLEAR_LINE "cheritree: walking: %zu objects read (%s), %zu waiting",
                places_read, size_text(bytes).text, places_found - places_read);
}

void progress_end(void)
{
    if (is_shown)
        fputs(CLEAR_LINE, stderr);
}
