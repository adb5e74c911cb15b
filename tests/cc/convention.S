/* Callees that find their arguments where the calling conventions say. */
#include "purecap/toolchain/purecap.inc"

#ifdef __aarch64__
#define MEMORY_ARGUMENTS 9
#define RESULT 8
#define AFTER_RESULT A0
#else
#define MEMORY_ARGUMENTS 6
#define RESULT A0
#define AFTER_RESULT A1
#endif

function swap_pair
    copy T0, A0
    copy A0, A1
    copy A1, T0
    return
end swap_pair

function tenth
    load_word A0, SP, 8
    return
end tenth

function second_variadic
    load A0, MEMORY_ARGUMENTS, 16
    return
end second_variadic

function fill_large
    store_word AFTER_RESULT, RESULT, 16
    return
end fill_large

#ifdef __aarch64__
function number_of
    copy A0, A1
    return
end number_of

function third_float
    fmov s0, s2
    return
end third_float

function low_half
    copy A0, A2
    return
end low_half
#else
function number_of
    load_word A0, A0, 16
    return
end number_of

function third_float
    copy A0, A1
    return
end third_float

function low_half
    copy A0, A1
    return
end low_half
#endif
