#include "rtld/purecap/host.h"

#include <asm-generic/errno.h>

#include "base/numbers.h"
#include "formats/purecap/host_calls.h"
#include "rtld/purecap/console.h"
#include "rtld/purecap/services.h"
#include "rtld/purecap/target.h"

#define ROW(name, arguments, size, command) {#name, arguments, size},

static const struct {
    const char *name, *arguments;
    uint64_t structure_size;
} rows[] = {HOST_CALLS(ROW)};

const char *host_call_name(uint64_t row)
{
    return row < COUNT_OF(rows) ? rows[row].name : NULL;
}

/* With its zero, or else with the first byte that is out of reach. */
static uint64_t path_size(const struct capability *pointer)
{
    const char *path = services_reach(pointer, 1, target.permissions.load);
    uint64_t length = 0, room = path ? capability_bounds(pointer).end - pointer->address : 0;
    while (length < room && path[length])
        length++;
    return length + 1;
}

void host_call(struct capability *arguments)
{
    struct host_request request = {.row = arguments[HOST_CALL_ARGUMENTS].address,
                                   .result = -ENOSYS};
    const char *kinds = rows[request.row].arguments;
    for (size_t i = 0; kinds[i]; i++) {
        request.values[i] = arguments[i].address;
        if (kinds[i] == HOST_PATH)
            request.sizes[i] = path_size(&arguments[i]);
        else if (kinds[i] == HOST_BYTES_IN || kinds[i] == HOST_BYTES_OUT)
            request.sizes[i] = arguments[i + 1].address;
        else if (kinds[i] == HOST_STRUCTURE || kinds[i] == HOST_STRUCTURE_IN)
            request.sizes[i] = rows[request.row].structure_size;
        bool is_written = kinds[i] == HOST_BYTES_OUT || kinds[i] == HOST_STRUCTURE;
        if (request.sizes[i] &&
            !services_reach(&arguments[i], request.sizes[i],
                            is_written ? target.permissions.variable : target.permissions.load)) {
            capability_set_integer(arguments, -EFAULT);
            return;
        }
    }
    console_ask_host(&request);
    capability_set_integer(arguments, request.result);
}
