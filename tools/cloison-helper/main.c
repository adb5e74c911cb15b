/* cloison-helper: the parsing and report writing that is kept out of the protected process. */
#include <string.h>

#include "base/text.h"
#include "tools/cloison-helper/commands.h"

static const struct {
    const char *name;
    int fewest_words;
    int (*run)(char **words);
} commands[] = {
    {"analyze", 3, command_analyze},
    {"prepare", 3, command_prepare},
    {"watch", 3, command_watch},
    {"collect", 1, command_collect},
    {"report-static", 3, command_report_static},
    {"learn", 1, command_learn},
    {"stack", 3, command_stack},
    {"advise", 4, command_advise},
    {"doctor", 0, command_doctor},
};

int main(int count, char **arguments)
{
    unblock_signals();
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++)
        if (count >= 2 + commands[i].fewest_words && strcmp(arguments[1], commands[i].name) == 0)
            return commands[i].run(arguments + 2);
    refuse("cloison-helper is for `cloison` to run");
}
