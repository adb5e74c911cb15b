#include "rtld/purecap/console.h"

#include "formats/purecap/bundle.h"
#include "rtld/purecap/target.h"

static void send_code(unsigned char code)
{
    target_send(CONSOLE_ESCAPE);
    target_send(code);
}

long console_write(int stream, const void *bytes, size_t size)
{
    static int current;
    if (stream != current)
        send_code(current = stream);
    for (const unsigned char *byte = bytes, *end = byte + size; byte < end; byte++) {
        if (*byte == CONSOLE_ESCAPE)
            target_send(CONSOLE_ESCAPE);
        target_send(*byte);
    }
    return (long)size;
}

void console_kill(enum signal_number signal)
{
    send_code(CONSOLE_KILLED);
    target_exit(128 + signal);
}
