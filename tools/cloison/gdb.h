#ifndef CLOISON_GDB_H
#define CLOISON_GDB_H

/* `cloison gdb`. arguments[0] is "gdb"; `home` is the installation. */
_Noreturn void debug_in_gdb(const char *home, int count, char **arguments);

#endif
