#include "launch/session.h"

#include <sys/resource.h>

#include "base/sys.h"
#include "base/text.h"
#include "launch/bytes.h"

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

static long put_session(int fd, const struct session *session, const struct session_start *start)
{
    long error = put(fd, session, offsetof(struct session, start));
    if (!error)
        error = put(fd, start, sizeof *start);
    return error ? error : put(fd, session + 1, session->policy_size);
}

static long save_in_file(int fd, const struct session *session, const struct session_start *start)
{
    long error = put(fd, tripwire_image, (size_t)(tripwire_image_end - tripwire_image));
    sys(lseek, fd, SESSION_OFFSET, SEEK_SET);
    return error ? error : put_session(fd, session, start);
}

static long save_in_pipe(int *fd, const struct session *session, const struct session_start *start)
{
    int ends[2] = {-1, -1};
    long error = sys(pipe2, ends, O_NONBLOCK);
    if (error)
        return error;
    *fd = ends[0];
    sys(fcntl, ends[1], F_SETPIPE_SZ, 2 * (sizeof *session + session->policy_size));
    error = put_session(ends[1], session, start);
    sys(close, ends[1]);
    return error;
}

long session_save(struct saved_session *saved, const struct session *session,
                  const struct session_start *start, char *spare_path)
{
    /* Writing past this limit would raise a signal. */
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    sys(prlimit64, 0, RLIMIT_FSIZE, NULL, &limit);
    bool fits = limit.rlim_cur >= SESSION_OFFSET + sizeof *session + session->policy_size;
    saved->session = saved->tripwire = fits ? (int)sys(memfd_create, "cloison-session", 0) : -1;
    if (saved->session >= 0)
        return save_in_file(saved->session, session, start);
    text_format(spare_path, PATH_MAX, "%s" TRIPWIRE_PATH, session->home);
    saved->tripwire = (int)sys(openat, AT_FDCWD, spare_path, O_RDONLY);
    return saved->tripwire < 0 ? saved->tripwire : save_in_pipe(&saved->session, session, start);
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
