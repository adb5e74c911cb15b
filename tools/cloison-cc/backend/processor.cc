#include "tools/cloison-cc/backend/processor.h"

#include <cstdarg>
#include <cstdio>

/* An exponent takes the place of this many of the bounds' lowest bits. */
constexpr unsigned EXPONENT_BITS = 3;

void Processor::line(const char *format, ...)
{
    char instruction[200]; /* No name of the program's goes through here. */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(instruction, sizeof instruction, format, arguments);
    va_end(arguments);
    text.append("\t").append(instruction).append("\n");
}

uint64_t Processor::grain(uint64_t size) const
{
    if (size >> exact_bits == 0)
        return 1;
    unsigned top_bit = 63 - __builtin_clzll(size);
    uint64_t unit = uint64_t(1) << (top_bit - exact_bits + EXPONENT_BITS);
    bool rounding_carries = (size + unit - 1) >> top_bit > 1;
    return unit << rounding_carries;
}

std::string slot_label(int64_t number)
{
    return ".Lslot" + std::to_string(number);
}
