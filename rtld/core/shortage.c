#include "rtld/core/shortage.h"

#include "base/sys.h"

#define DEFAULT_MAPPING_LIMIT 65530
/* A failed step may have needed a few, and other threads may have freed some since. */
#define SPARE_MAPPINGS 64
#define NEVER_OVERCOMMIT 2

static size_t setting(const char *path, size_t usual)
{
    char digits[24] = {0};
    int fd = sys_open(path, O_RDONLY);
    long length = sys(read, fd, digits, sizeof digits - 1);
    sys(close, fd);
    return length > 0 ? text_number(digits) : usual;
}

size_t shortage_mapping_limit(void)
{
    return setting("/proc/sys/vm/max_map_count", DEFAULT_MAPPING_LIMIT);
}

static size_t mapping_count(void)
{
    char text[512] = {0};
    size_t count = 0;
    int fd = sys_open("/proc/thread-self/maps", O_RDONLY);
    for (long length; (length = sys(read, fd, text, sizeof text)) > 0;)
        while (length > 0)
            count += text[--length] == '\n';
    sys(close, fd);
    return count;
}

const char *shortage_cause(void)
{
    long error = sys_memory_error;
    if (error == -EPERM || error == -EACCES)
        return "a seccomp filter, MemoryDenyWriteExecute= or a security module forbids it";
    if (error == -EAGAIN)
        return "the process locks its memory, and may lock no more; raise ulimit -l";
    if (error == -EEXIST)
        return "the addresses that it needs are in use";
    if (error && error != -ENOMEM)
        return text_error(error);
    if (mapping_count() + SPARE_MAPPINGS > shortage_mapping_limit())
        return "the process is out of mappings; raise vm.max_map_count";
    if (sys_limit(RLIMIT_AS) != RLIM_INFINITY)
        return "the process is out of memory; raise ulimit -v";
    if (sys_limit(RLIMIT_DATA) != RLIM_INFINITY)
        return "the process is out of memory; raise ulimit -d";
    if (setting("/proc/sys/vm/overcommit_memory", 0) == NEVER_OVERCOMMIT)
        return "the system will commit no more memory; see vm.overcommit_memory";
    return "the process is out of memory";
}
