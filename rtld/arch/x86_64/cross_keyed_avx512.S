#define HAS_AVX 512
#define TRAMPOLINES trampolines_keyed_avx512
#define KEYED 1
#include "cross.inc"
