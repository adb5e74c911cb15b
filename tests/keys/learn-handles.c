/*
 * ./main SOURCE AIM: libone decodes a packet from SOURCE into a picture. Both are buffers with
 * handles, and pictures come from a pool. It then writes the buffer or the handle that AIM names.
 */
#include "tests/support/harness.h"

// NOLINTBEGIN(clang-analyzer-*): the blocks stay, and the test script supplies the words
void one_decode(const char *packet, char *picture, char *aim);

#if IN_ONE
void one_decode(const char *packet, char *picture, char *aim)
{
    *picture = (char)(*(volatile char *)picture + *packet);
    if (aim)
        *aim = 'x';
}
#endif

#if IN_MAIN
struct buffer {
    char *bytes;
    struct buffer *next;
};

struct pool {
    struct buffer *(*allocate)(size_t size);
    size_t size;
    struct buffer *spare;
};

NOINLINE struct buffer *buffer_around(char *bytes)
{
    struct buffer *buffer = calloc(1, sizeof *buffer);
    buffer->bytes = bytes;
    return buffer;
}

NOINLINE struct buffer *buffer_new(size_t size)
{
    return buffer_around(calloc(1, size));
}

NOINLINE struct buffer *pool_get(struct pool *pool)
{
    struct buffer *buffer = pool->spare ? pool->spare : pool->allocate(pool->size);
    pool->spare = buffer->next;
    return buffer;
}

#define MAKER(name, buffer)                                                                        \
    NOINLINE char *name(void)                                                                      \
    {                                                                                              \
        return (buffer)->bytes;                                                                    \
    }
struct pool pictures = {buffer_new, 64, NULL}, scaled = {buffer_new, 64, NULL};
MAKER(packet_from_file, buffer_new(16))
MAKER(packet_from_pipe, buffer_new(24))
MAKER(scaled_picture, pool_get(&scaled))

int main(UNUSED int count, char **arguments)
{
    struct buffer *picture = pool_get(&pictures);
    char *packet = *arguments[1] == 'f' ? packet_from_file() : packet_from_pipe();
    packet = *arguments[1] == 'w' ? arguments[1] : packet;
    char *aim = strcmp(arguments[2], "scaled") == 0   ? scaled_picture()
                : strcmp(arguments[2], "packet") == 0 ? packet
                : strcmp(arguments[2], "handle") == 0 ? (char *)&picture->next
                                                      : NULL;
    one_decode(packet, picture->bytes, aim);
    puts("reached");
}
#endif
// NOLINTEND(clang-analyzer-*)
