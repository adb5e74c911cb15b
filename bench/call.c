/* usage: call COUNT. Times one call to an empty library function, with its return. */
#include "bench/driver.h"

void empty(void);

int main(int argument_count, char **arguments)
{
    long count = count_argument(argument_count, arguments);
    /* Binds the call and makes the callee's stack. */
    empty();
    uint64_t start = processor_nanoseconds();
    for (long call = 0; call < count; call++)
        empty();
    print_time_of_each(processor_nanoseconds() - start, count);
}
