#include "rtld/purecap/watch.h"

#include <string.h>

#include "base/numbers.h"
#include "base/text.h"
#include "formats/purecap/bundle.h"
#include "rtld/purecap/console.h"
#include "rtld/purecap/options.h"
#include "rtld/purecap/symbols.h"
#include "rtld/purecap/trusted_stack.h"

static bool has_filters;

static void send_record(const char *depth, const char *caller, const char *callee,
                        const char *function)
{
    const char *fields[] = {depth, caller, callee, function};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        console_write(CONSOLE_TO_CROSSINGS, fields[i], strlen(fields[i]) + 1);
}

void watch_start(void)
{
    for (size_t i = compartment_index(LIBC_COMPARTMENT); i < compartment_count(); i++) {
        has_filters |= compartments[i].is_filtered;
        if (options.watches)
            send_record("", compartments[i].name.full, "", "");
    }
}

/* After a tail call, the Trusted Stack does not show for whom libc makes a system call. */
bool watch_is_on(const struct compartment *callee)
{
    return options.watches || (has_filters && callee == LIBC_COMPARTMENT);
}

void watch_crossing(const struct compartment *caller, const struct compartment *callee,
                    uint64_t function)
{
    if (!options.watches || caller == LOADER_COMPARTMENT)
        return;
    size_t count = 0;
    for (const struct trusted_frame *frame = frame_being_made(); (frame = frame_before(frame));)
        count++;
    char depth[sizeof "65535"], label[LABEL_BYTES];
    text_format(depth, sizeof depth, "%lu", count ? count - 1 : 0);
    send_record(depth, caller->name.full, callee->name.full, symbols_describe(function, label));
}
