/* cheritree: takes a snapshot from a source of memory, and hands it to the reports. */
#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"
#include "policy/files/memory.h"
#include "tools/cheritree/process/source.h"
#include "tools/cheritree/purecap/source.h"
#include "tools/cheritree/report/output.h"
#include "tools/cheritree/report/report.h"

/* Over a budget, or able to read a secret. */
#define EXIT_REACHES_TOO_MUCH 1

const char message_prefix[] = "cheritree: ";

int main(int count, char **words)
{
    struct options options;
    options_read(&options, count, words);
    policy_check_json_allocations();
    if (options.is_diff)
        return report_diff(&options) ? 0 : EXIT_REACHES_TOO_MUCH;

    list_each (secret, &options.secrets)
        output_withhold(secret->bytes, secret->size);
    report_check_files(&options);
    struct snapshot snapshot = {0};
    bool is_on_machine = purecap_take_snapshot(&snapshot, &options);
    if (!is_on_machine)
        process_take_snapshot(&snapshot, &options);
    snapshot_finish(&snapshot);
    char *summary;
    bool passes = report_snapshot(&snapshot, &options, &summary);
    /* Except on a terminal, a program that is paused may have written half a line. */
    bool is_shown_first = isatty(STDOUT_FILENO);
    put_standard_output(is_shown_first ? summary : "");
    int status = is_on_machine ? purecap_finish(&snapshot, &options) : process_finish(&options);
    put_standard_output(is_shown_first ? "" : summary);
    free(summary);
    return passes ? status : EXIT_REACHES_TOO_MUCH;
}
