#include "launch/session.h"

#include "base/sys.h"
#include "base/text.h"

/* Fixed, so that another version's session is still found and recognized as such. */
#define SESSION_OFFSET (64 * 1024UL)

extern const char tripwire_image[], tripwire_image_end[];

static long put(int fd, size_t offset, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        long written = sys(pwrite64, fd, (const char *)bytes + done, size - done, offset + done);
        if (written < 0)
            return written;
        done += (size_t)written;
    }
    return 0;
}

int session_save(const struct session *session, const struct session_start *start)
{
    int fd = (int)sys(memfd_create, "cloison-session", 0);
    if (fd < 0)
        return fd;
    long error = put(fd, 0, tripwire_image, (size_t)(tripwire_image_end - tripwire_image));
    if (!error)
        error = put(fd, SESSION_OFFSET, session, sizeof *session + session->policy_size);
    if (!error)
        error = put(fd, SESSION_OFFSET + offsetof(struct session, start), start, sizeof *start);
    if (!error)
        return fd;
    sys(close, fd);
    return (int)error;
}

struct session *session_load(int fd)
{
    struct stat status = {0};
    struct session *session = NULL;
    sys(fstat, fd, &status);
    size_t size = (size_t)status.st_size - SESSION_OFFSET;
    if ((size_t)status.st_size >= SESSION_OFFSET + sizeof *session)
        session = sys_map(0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE, fd, SESSION_OFFSET);
    if (!session || session->magic != SESSION_MAGIC)
        refuse("the runtime was not started by `cloison run`");
    if (session->version != SESSION_VERSION || size != sizeof *session + session->policy_size)
        refuse("the runtime and the program that started it are of different versions");
    sys(close, fd);
    return session;
}
