extern hidden struct __pthread __only_thread;

#define __get_tp() (&__only_thread)
#define MC_PC __gregs[0]
