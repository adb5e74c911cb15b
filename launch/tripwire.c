/*
 * The system's loader only warns when an audit module fails, and runs the program without it. So
 * this library is preloaded too. The runtime takes it off the list; if it loads, the runtime did
 * not.
 */
#include "base/sys.h"
#include "base/text.h"

__attribute__((constructor)) static void stop(void)
{
    static const char message[] = "cloison: the runtime did not load, so the program was not run\n";
    sys(write, 2, message, sizeof message - 1);
    sys_exit(EXIT_CLOISON_FAILED);
}
