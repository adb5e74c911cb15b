#define HAS_AVX 1
#define TRAMPOLINES trampolines_avx
#include "cross.inc"
