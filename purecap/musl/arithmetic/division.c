/* Division of integers of 128 bits, for cloison-cc's code. */
#include <stdint.h>

typedef unsigned __int128 wide;

wide __soft_quotient_unsigned128(wide dividend, wide divisor)
{
    if ((dividend | divisor) >> 64 == 0)
        return (uint64_t)dividend / (uint64_t)divisor;
    wide quotient = 0, place = 1;
    for (; divisor && divisor <= dividend >> 1; place <<= 1)
        divisor <<= 1;
    for (; place; place >>= 1, divisor >>= 1) {
        if (dividend >= divisor) {
            dividend -= divisor;
            quotient |= place;
        }
    }
    return quotient;
}

__int128 __soft_quotient_signed128(__int128 dividend, __int128 divisor)
{
    wide quotient = __soft_quotient_unsigned128(dividend < 0 ? -(wide)dividend : (wide)dividend,
                                                divisor < 0 ? -(wide)divisor : (wide)divisor);
    return (__int128)((dividend < 0) != (divisor < 0) ? -quotient : quotient);
}
