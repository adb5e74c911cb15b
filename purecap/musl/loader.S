#include "purecap/libc/wrapper.inc"

.macro service name, number
    .hidden \name
    wrapper \name, \number
.endm

service loader_write, CALL_WRITE
service loader_exit, CALL_EXIT
service loader_die, CALL_DIE
service loader_signal, CALL_SIGNAL
service loader_alarm, CALL_ALARM
service loader_allocate, CALL_ALLOCATE
service loader_reallocate, CALL_REALLOCATE
service loader_free, CALL_FREE
service loader_host, CALL_HOST
wrapper malloc_stats, CALL_DESCRIBE_HEAP
