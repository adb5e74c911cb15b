#include "rtld/purecap/console.h"

#include "formats/purecap/bundle.h"
#include "rtld/purecap/target.h"

#define ADDRESS_BITS 32 /* RAM lies below 4 GiB. */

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

void console_ask_host(void *request)
{
    send_code(CONSOLE_HOST_CALL);
    for (int shift = ADDRESS_BITS; (shift -= 4) >= 0;)
        target_send("0123456789abcdef"[(uintptr_t)request >> shift & 0xf]);
    target_send('\n');
}

void console_kill(enum signal_number signal)
{
    send_code(CONSOLE_KILLED);
    target_exit(128 + signal);
}
