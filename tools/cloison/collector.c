#include "tools/cloison/collector.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/sys.h"
#include "launch/helper.h"
#include "launch/log_file.h"
#include "tools/cloison/options.h"
#include "tools/lib/helper_words.h"

static void start(struct session *session, const char *destination, int fd)
{
    const char *request[] = {"cloison-helper", "collect", destination, NULL};
    session->start.mailbox_ticket = *(const int *)helper_run(session, request, fd).start + 1;
}

/* A line that a crash cut short must not take the next one with it. */
static void end_last_line(int fd, const char *log)
{
    struct stat file;
    char last = '\n';
    int reader = fstat(fd, &file) == 0 && S_ISREG(file.st_mode) ? open(log, O_RDONLY) : -1;
    if (pread(reader, &last, 1, file.st_size - 1) == 1 && last != '\n' && write(fd, "\n", 1) != 1)
        refuse("%s: cannot write the log: %s", log, strerror(errno));
    close(reader);
}

void collector_start_log(struct session *session, const char *log)
{
    if (strcmp(log, LOG_JOURNAL) == 0) {
        start(session, log, -1);
        return;
    }
    /* Reports show addresses, so a new log is its owner's alone. */
    int named = descriptor_named(log);
    int fd = named >= 0 ? dup(named) : open(log, O_WRONLY | O_CREAT | O_APPEND | O_NOCTTY, 0600);
    if (fd < 0)
        refuse("%s: cannot write the log: %s", log, strerror(errno));
    end_last_line(fd, log);
    struct stat file;
    char resolved[PATH_MAX];
    if (fstat(fd, &file) == 0 && S_ISREG(file.st_mode) && realpath(log, resolved))
        add_own_file(session, named >= 0 ? resolved : log);
    start(session, log, fd);
    close(fd);
}

void collector_start_lessons(struct session *session, int fd)
{
    start(session, COLLECT_LESSONS, fd);
    /* This process keeps `fd` open, so that a child that has closed its own can open it again. */
    if (log_file_adopt(&session->lessons, dup(fd)) == 0)
        text_format(session->lessons.path, PATH_MAX, "/proc/%d/fd/%d", getpid(), fd);
}
