/* cloison-helper: the parsing and report writing that is kept out of the protected process. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "tools/cloison-helper/commands.h"

static const struct {
    const char *name;
    int fewest_words;
    int (*run)(char **words);
} commands[] = {
    {"analyze", 3, command_analyze}, {"prepare", 3, command_prepare},
    {"policy", 1, command_policy},   {"watch", 3, command_watch},
    {"collect", 1, command_collect}, {"report-static", 3, command_report_static},
    {"learn", 1, command_learn},     {"stack", 3, command_stack},
    {"advise", 4, command_advise},   {"doctor", 0, command_doctor},
};

int given_descriptor(const char *name)
{
    const char *number = getenv(name);
    return number ? (int)strtol(number, NULL, 10) : -1;
}

int main(int count, char **arguments)
{
    /* We start with every signal blocked. A full disk or a closed pipe should be an error. */
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGPIPE);
    sigaddset(&blocked, SIGXFSZ);
    sigprocmask(SIG_SETMASK, &blocked, NULL);

    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++)
        if (count >= 2 + commands[i].fewest_words && strcmp(arguments[1], commands[i].name) == 0)
            return commands[i].run(arguments + 2);
    refuse("cloison-helper is for `cloison` to run");
}
