#include "tools/cloison-machine/emulator.h"

#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/sys.h"
#include "base/text.h"
#include "policy/files/memory.h"
#include "tools/lib/boot/console.h"
#include "tools/lib/output.h"

#define PROBE_STATUS 42

/* An emulator without capabilities would trap for ever, and another program might exit with 0. */
static const uint32_t riscv_probe[] = {
    0x00000297, /* auipc t0, 0 */
    0x01828293, /* addi t0, t0, 24 */
    0x30529073, /* csrw mtvec, t0 */
    0x0210035b, /* cspecialr ct1, ddc */
    0xfe43055b, /* cgettag a0, ct1 */
    0x02950513, /* addi a0, a0, PROBE_STATUS - 1 */
    0x01051513, /* slli a0, a0, 16: a trap arrives here, with 0 in a0 */
    0x000032b7, /* lui t0, 3 */
    0x33328293, /* addi t0, t0, 0x333 */
    0x00556533, /* or a0, a0, t0 */
    0x001002b7, /* lui t0, RISCV_EXIT >> 12 */
    0x00a2a023, /* sw a0, 0(t0) */
    0x0000006f, /* j . */
};

/* Only an emulator of Morello takes `-cpu morello`. */
static const uint32_t morello_probe[] = {
    0x10000081, /* adr x1, . + 16 */
    0xd2800300, /* mov x0, #MORELLO_SEMIHOSTING_EXIT */
    0xd45e0000, /* hlt #0xf000 */
    0x14000000, /* b . */
    MORELLO_SEMIHOSTING_EXIT_REASON,
    0,
    PROBE_STATUS,
    0,
};

static const struct board {
    const char *name, *usual_emulator;
    const char *options[5];
    uint16_t machine;
    uint64_t start;
    struct image probe;
} boards[] = {
    [MACHINE_RISCV] = {"CHERI-RISC-V",
                       "qemu-system-riscv64xcheri",
                       {"-M", "virt", "-bios", "none"},
                       EM_RISCV,
                       RISCV_IMAGE,
                       {(char *)riscv_probe, sizeof riscv_probe}},
    [MACHINE_MORELLO] = {"Morello",
                         "qemu-system-morello",
                         {"-M", "virt,gic-version=3", "-cpu", "morello", "-semihosting"},
                         EM_AARCH64,
                         MORELLO_IMAGE,
                         {(char *)morello_probe, sizeof morello_probe}},
};

static _Noreturn void become_emulator(const char *emulator, const struct board *board, int image,
                                      int output)
{
    const char *const *own = board->options;
    const char *words[] = {emulator,
                           "-m",
                           policy_format("%dM", BOARD_RAM_BYTES >> 20),
                           "-nic",
                           "none",
                           "-display",
                           "none",
                           "-monitor",
                           "none",
                           "-serial",
                           "stdio",
                           "-kernel",
                           policy_format("/dev/fd/%d", image),
                           own[0],
                           own[1],
                           own[2],
                           own[3],
                           own[4],
                           NULL};
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    execvp(emulator, (char **)words);
    say("--emulator %s: %s", emulator, strerror(errno));
    _exit(EXIT_CLOISON_FAILED);
}

static int boot(const char *emulator, const struct board *board, struct image image, FILE *uart)
{
    int file = memfd_create("image", 0), ends[2], status;
    if (file < 0 || !write_whole(file, image.bytes, image.size) || pipe2(ends, O_CLOEXEC) != 0)
        refuse("cannot hand the image to %s: %s", emulator, strerror(errno));
    /* An inherited SIG_IGN would lose the status. */
    signal(SIGCHLD, SIG_DFL);
    pid_t child = fork();
    if (child == 0)
        become_emulator(emulator, board, file, ends[1]);
    close(ends[1]);
    char bytes[BUFSIZ];
    for (ssize_t size; !ending_signal && (size = read(ends[0], bytes, sizeof bytes)) > 0;)
        if (uart && fwrite(bytes, 1, size, uart))
            fflush(uart);
    if (ending_signal && child > 0)
        kill(child, SIGKILL);
    if (child < 0 || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) != child)
        refuse("cannot run %s: %s", emulator, strerror(errno));
    if (WIFSIGNALED(status) && !ending_signal)
        refuse("--emulator %s: it died: %s", emulator, strsignal(WTERMSIG(status)));
    close(ends[0]);
    close(file);
    return WEXITSTATUS(status);
}

int emulator_run(const char *emulator, enum machine_isa isa, struct image image, FILE *uart)
{
    if (isa == MACHINE_RISCV_COLORED)
        refuse("--emulator: CHERI QEMU has no colored capabilities; use the built-in machine, or "
               "--heap quarantine");
    const struct board *board = &boards[isa];
    Elf64_Ehdr header = {
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
        .e_type = ET_EXEC,
        .e_machine = board->machine,
        .e_version = EV_CURRENT,
        .e_entry = board->start,
        .e_ehsize = sizeof header,
        .e_phentsize = sizeof(Elf64_Phdr)};
    struct image probe = image_with_segment((struct image){(char *)&header, sizeof header},
                                            board->start, board->probe);
    if (boot(emulator, board, probe, NULL) != PROBE_STATUS && !ending_signal)
        refuse("--emulator %s: it does not run %s code, as %s does", emulator, board->name,
               board->usual_emulator);
    return boot(emulator, board, image, uart);
}
