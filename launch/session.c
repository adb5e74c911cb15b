#include "launch/session.h"

#include <string.h>

#include "base/sys.h"
#include "base/text.h"
#include "launch/bytes.h"
#include "policy/shares.h"

/* Fixed, so that another version's session is still found and recognized as such. */
#define SESSION_OFFSET (64 * 1024UL)

extern const char tripwire_image[], tripwire_image_end[];

static long put(int fd, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        long written = sys(write, fd, (const char *)bytes + done, size - done);
        if (written < 0)
            return written;
        done += (size_t)written;
    }
    return 0;
}

static long put_session(int fd, const struct session *session, const struct session_start *start,
                        bool is_file)
{
    /* Most of own_files is unused, and a hole in a file takes no pages. */
    const char *used = session->own_files, *rest = used + sizeof session->own_files;
    while (*used)
        used += strlen(used) + 1;
    long error = put(fd, session, (size_t)(used - (const char *)session));
    rest = error || !is_file || sys(lseek, fd, rest - used, SEEK_CUR) < 0 ? used : rest;
    if (!error)
        error = put(fd, rest, (size_t)((const char *)&session->start - rest));
    if (!error)
        error = put(fd, start, sizeof *start);
    return error ? error : put(fd, session + 1, session->policy_size);
}

static long save_in_file(struct saved_session *saved, const struct session *session,
                         const struct session_start *start)
{
    /* Writing past this limit would raise a signal. */
    if (sys_limit(RLIMIT_FSIZE) < SESSION_OFFSET + sizeof *session + session->policy_size)
        return -EFBIG;
    int fd = (int)sys(memfd_create, "cloison-session", 0);
    if (fd < 0)
        return fd;
    long result = put(fd, tripwire_image, (size_t)(tripwire_image_end - tripwire_image));
    if (result >= 0)
        result = sys(lseek, fd, SESSION_OFFSET, SEEK_SET);
    if (result >= 0)
        result = put_session(fd, session, start, true);
    if (result < 0)
        sys(close, fd);
    else
        *saved = (struct saved_session){.session = fd, .tripwire = fd};
    return result;
}

static long save_in_pipe(struct saved_session *saved, const struct session *session,
                         const struct session_start *start, char *spare_path)
{
    int ends[2] = {-1, -1};
    long result = sys(pipe2, ends, O_NONBLOCK);
    if (result < 0)
        return result;
    sys(fcntl, ends[1], F_SETPIPE_SZ, 2 * (sizeof *session + session->policy_size));
    result = put_session(ends[1], session, start, false);
    sys(close, ends[1]);
    text_format(spare_path, PATH_MAX, "%s" TRIPWIRE_PATH, session->home);
    if (result >= 0)
        result = sys(openat, AT_FDCWD, spare_path, O_RDONLY);
    if (result < 0)
        sys(close, ends[0]);
    else
        *saved = (struct saved_session){.session = ends[0], .tripwire = (int)result};
    return result < 0 ? result : 0;
}

long session_save(struct saved_session *saved, const struct session *session,
                  const struct session_start *start, char *spare_path)
{
    /* Units that deny writable code often have their filter kill for memfd_create. */
    bool prefers_pipe = session->has_foreign_filter;
    if (!prefers_pipe && save_in_file(saved, session, start) == 0)
        return 0;
    long error = save_in_pipe(saved, session, start, spare_path);
    return error && prefers_pipe && save_in_file(saved, session, start) == 0 ? 0 : error;
}

struct session *session_load(int fd)
{
    struct stat status = {0};
    struct bytes bytes = {0};
    sys(fstat, fd, &status);
    if (S_ISFIFO(status.st_mode)) {
        bytes_read(&bytes, fd);
    } else if ((size_t)status.st_size > SESSION_OFFSET) {
        bytes.size = (size_t)status.st_size - SESSION_OFFSET;
        bytes.start =
            sys_map(0, bytes.size, PROT_READ | PROT_WRITE, MAP_PRIVATE, fd, SESSION_OFFSET);
    }
    struct session *session = (struct session *)bytes.start;
    if (!session || bytes.size < offsetof(struct session, home) || session->magic != SESSION_MAGIC)
        refuse("the runtime was not started by `cloison run`");
    if (session->version != SESSION_VERSION || bytes.size != sizeof *session + session->policy_size)
        refuse("the runtime and the program that started it are of different versions");
    sys(close, fd);
    return session;
}

bool session_has_private(const struct session *session, const struct session_start *start)
{
    return start->embeds_private || policy_uses(session_policy_for(session, start), POLICY_PRIVATE);
}

bool session_needs_keys(const struct session *session, const struct session_start *start)
{
    return session_has_private(session, start) || start->embeds_confined ||
           policy_uses(session_policy_for(session, start), POLICY_CONFINED) ||
           session->learns_confinement;
}
