#include "tools/cloison-helper/log/destination.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/sys.h"
#include "formats/session.h"
#include "policy/files/memory.h"
#include "tools/cloison-helper/json.h"
#include "tools/lib/helper_words.h"
#include "tools/lib/output.h"

static const struct sockaddr_un journal = {AF_UNIX, "/run/systemd/journal/socket"};

static int output;
static bool is_journal;
static const char *path; /* Within the current folder. NULL unless it is a regular file. */

void destination_open(const char *name, int fd)
{
    struct stat file;
    is_journal = strcmp(name, LOG_JOURNAL) == 0;
    output = is_journal ? socket(AF_UNIX, SOCK_DGRAM, 0) : fd;
    if (is_journal &&
        (output < 0 || connect(output, (const struct sockaddr *)&journal, sizeof journal) != 0))
        refuse("--log journal: %s: %s", journal.sun_path, strerror(errno));
    char *real = fstat(output, &file) == 0 && S_ISREG(file.st_mode) ? realpath(name, NULL) : NULL;
    path = real ? policy_format("%s", text_file_name(real)) : NULL;
    if (real && chdir(dirname(real)) != 0)
        path = NULL;
    free(real);
}

int destination_descriptor(void)
{
    return output;
}

/*
 * Once the log has been renamed or removed, a new file takes its place. The service's user may own
 * the folder, so a link there must not turn our privileges on another file.
 */
static void follow_rotation(void)
{
    struct stat ours, named;
    if (fstat(output, &ours) != 0 ||
        (lstat(path, &named) == 0 && named.st_dev == ours.st_dev && named.st_ino == ours.st_ino))
        return;
    int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_NONBLOCK,
                  ours.st_mode & DEFFILEMODE);
    if (fd >= 0 && fstat(fd, &named) == 0 && S_ISREG(named.st_mode) && named.st_nlink == 1)
        dup2(fd, output);
    if (fd >= 0)
        close(fd);
}

/* One write with O_APPEND, so that the lines of several runs do not mix. */
static bool append_line(const char *line)
{
    follow_rotation();
    ssize_t size = (ssize_t)strlen(line), written = write(output, line, (size_t)size);
    errno = written < 0 ? errno : ENOSPC;
    /* The disk is full. Half a line would spoil the next one too. */
    off_t end = lseek(output, 0, SEEK_CUR);
    if (written > 0 && written < size && lseek(output, 0, SEEK_END) == end)
        sys(ftruncate, output, end - written);
    return written == size;
}

/* In the journal's form for any bytes, so that no value can pass for another field. */
static void add_field(byte_list *datagram, const char *name, const char *value)
{
    if (!*value)
        return;
    uint64_t size = htole64(strlen(value));
    bytes_add(datagram, name, strlen(name));
    list_add(datagram, strchr(value, '\n') ? '\n' : '=');
    if (strchr(value, '\n'))
        bytes_add(datagram, &size, sizeof size);
    bytes_add(datagram, value, strlen(value));
    list_add(datagram, '\n');
}

static bool send_to_journal(const cJSON *entry, const char *json)
{
    byte_list message = {0}, datagram = {0};
    bytes_add(&message, text_of(entry, "message"), strlen(text_of(entry, "message")));
    const cJSON *detail;
    cJSON_ArrayForEach(detail, member(entry, "details"))
    {
        bytes_add(&message, "\n  ", 3);
        bytes_add(&message, detail->valuestring, strlen(detail->valuestring));
    }
    list_add(&message, '\0');
    bool is_error = strcmp(text_of(entry, "action"), "stopped") == 0 ||
                    strcmp(text_of(entry, "action"), "refused") == 0;
    add_field(&datagram, "MESSAGE", message.items);
    add_field(&datagram, "PRIORITY", is_error ? "3" : "4");
    add_field(&datagram, "SYSLOG_IDENTIFIER", "cloison");
    add_field(&datagram, "CLOISON_ACTION", text_of(entry, "action"));
    add_field(&datagram, "CLOISON_SUBJECT", text_of(entry, "subject"));
    add_field(&datagram, "CLOISON_REPORT", json);
    /* By name, since the journal may have been restarted. */
    bool is_sent = sendto(output, datagram.items, datagram.count, MSG_NOSIGNAL,
                          (const struct sockaddr *)&journal, sizeof journal) >= 0;
    free(message.items);
    free(datagram.items);
    return is_sent;
}

bool destination_write(const cJSON *entry)
{
    char *json = policy_checked(cJSON_PrintUnformatted(entry)), *line = policy_format("%s\n", json);
    bool is_written = is_journal ? send_to_journal(entry, json)
                      : path     ? append_line(line)
                                 : write_whole(output, line, strlen(line));
    free(json);
    free(line);
    return is_written;
}
