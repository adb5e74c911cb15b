/*
 * The collector of formats/mailbox.h. It stays behind as a process of its own, with the privileges
 * that the run began with, until no process is attached. A sender may have been taken over, so
 * nothing in a letter is believed beyond its own content.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/shm.h>
#include <time.h>
#include <unistd.h>

#include "base/sys.h"
#include "formats/mailbox.h"
#include "launch/helper.h"
#include "policy/files/memory.h"
#include "tools/cloison-helper/commands.h"
#include "tools/cloison-helper/log/destination.h"
#include "tools/cloison-helper/log/entry.h"
#include "tools/cloison-helper/log/floods.h"
#include "tools/lib/helper_words.h"
#include "tools/lib/output.h"

#define MOST_COLLECTORS 1024
/* After this long, a sender that has not made its next step is taken to have been killed. */
#define ABANDONED_SECONDS 60
#define IDLE_NANOSECONDS 250000000

/* Where `cloison learn` keeps its lessons, or -1 if there is a log instead. */
static int lessons = -1;
static uint32_t *collector_count; /* Shared among them. */

static int start_collector(uint32_t user);

static void take(struct letter *sent)
{
    static struct letter letter;
    memcpy(&letter, sent, offsetof(struct letter, text));
    letter.program[sizeof letter.program - 1] = '\0';
    letter.text_size = least(letter.text_size, sizeof letter.text - 1);
    letter.lessons_size = least(letter.lessons_size, sizeof letter.lessons);
    *(char *)mempcpy(letter.text, sent->text, letter.text_size) = '\0';
    memcpy(letter.lessons, sent->lessons, letter.lessons_size);

    bool is_kept = true;
    if (letter.kind == LETTER_LESSON && lessons >= 0) {
        is_kept = write_whole(lessons, letter.lessons, letter.lessons_size);
    } else if (letter.kind <= LETTER_LESSON && lessons < 0) {
        cJSON *entry = log_entry_of(&letter);
        if (entry && floods_admit(entry)) {
            log_entry_add_kept_notes(entry);
            is_kept = destination_write(entry);
        }
        cJSON_Delete(entry);
    }
    int id = letter.kind == LETTER_NEW_USER ? start_collector((uint32_t)letter.number) : 0;
    sent->number = is_kept && id >= 0 ? id : errno ? -errno : -EIO;
}

static time_t seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec;
}

/* Whether a count that its writers should soon move on has kept this value for too long. */
struct watch {
    uint64_t value;
    time_t since;
};

static bool is_abandoned(struct watch *watch, uint64_t value)
{
    if (!watch->since || watch->value != value)
        *watch = (struct watch){value, seconds_now()};
    return seconds_now() - watch->since > ABANDONED_SECONDS;
}

static void empty(struct mailbox *mailbox)
{
    static struct watch watches[MAILBOX_LETTERS];
    mailbox->is_silent = false;
    for (size_t i = 0; i < MAILBOX_LETTERS; i++) {
        struct letter *letter = &mailbox->letters[i];
        uint32_t state = __atomic_load_n(&letter->state, __ATOMIC_ACQUIRE);
        if (state == LETTER_SENT) {
            take(letter);
            watches[i].since = 0;
            __atomic_store_n(&letter->state, LETTER_READ, __ATOMIC_RELEASE);
            sys(futex, &letter->state, FUTEX_WAKE, INT32_MAX);
        } else if (is_abandoned(&watches[i], state) && state != LETTER_FREE) {
            __sync_bool_compare_and_swap(&letter->state, state, LETTER_FREE);
        }
    }
}

/* A process arrives after it attaches, and departs before it detaches: hence this order. */
static bool is_deserted(const struct mailbox *mailbox, int id)
{
    static struct watch watch;
    struct shmid_ds segment = {0};
    uint32_t arrived = __atomic_load_n(&mailbox->arrived, __ATOMIC_SEQ_CST);
    shmctl(id, IPC_STAT, &segment);
    uint32_t departed = __atomic_load_n(&mailbox->departed, __ATOMIC_SEQ_CST);
    bool is_overdue = is_abandoned(&watch, (uint64_t)departed << 32 | arrived);
    return segment.shm_nattch <= 1 && (departed == arrived || is_overdue);
}

static _Noreturn void collect(struct mailbox *mailbox, int id)
{
    for (bool is_over = false; !is_over;) {
        uint32_t sent = __atomic_load_n(&mailbox->sent, __ATOMIC_SEQ_CST);
        is_over = is_deserted(mailbox, id);
        empty(mailbox);
        if (!is_over)
            sys(futex, &mailbox->sent, FUTEX_WAIT, sent,
                &(struct timespec){.tv_nsec = IDLE_NANOSECONDS});
    }
    __atomic_sub_fetch(collector_count, 1, __ATOMIC_RELAXED);
    _exit(0);
}

/* Whoever reads the program's pipes must see them close when it closes them. */
static void leave_the_program(void)
{
    /* A signal to the whole group or unit must not end the log before the program's last report. */
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    setsid();
    prctl(PR_SET_DUMPABLE, 0);
    int kept = lessons >= 0 ? lessons : destination_descriptor();
    if (kept > 0)
        close_range(0, (unsigned)kept - 1, 0);
    close_range((unsigned)kept + 1, ~0U, 0);
}

/* Returns the id of a mailbox that expects one process of that user's, or -1 with errno set. */
static int start_collector(uint32_t user)
{
    static struct mailbox *served;
    errno = EAGAIN;
    int id = *collector_count < MOST_COLLECTORS
                 ? shmget(IPC_PRIVATE, sizeof *served, IPC_CREAT | SHM_NORESERVE | 0600)
                 : -1;
    if (id < 0)
        return -1;
    struct mailbox *mailbox = shmat(id, NULL, 0);
    /* This fails for a user of another namespace, who may still be its maker. */
    shmctl(id, IPC_SET, &(struct shmid_ds){.shm_perm = {.uid = user, getegid(), .mode = 0600}});
    shmctl(id, IPC_RMID, NULL);
    if ((intptr_t)mailbox == -1)
        return -1;
    mailbox->magic = MAILBOX_MAGIC;
    mailbox->id = id;
    mailbox->user = user;
    mailbox->departed = 1;
    pid_t collector = fork();
    if (collector == 0) {
        if (served)
            shmdt(served);
        served = mailbox;
        leave_the_program();
        collect(mailbox, id);
    }
    mailbox->collector = collector;
    __atomic_add_fetch(collector_count, collector > 0, __ATOMIC_RELAXED);
    shmdt(mailbox);
    return collector < 0 ? -1 : id;
}

int command_collect(char **words)
{
    policy_check_json_allocations();
    signal(SIGCHLD, SIG_IGN);
    sys(chdir, "/");
    if (strcmp(words[0], COLLECT_LESSONS) == 0)
        lessons = given_descriptor(HELPER_INPUT);
    else
        destination_open(words[0], given_descriptor(HELPER_INPUT));
    collector_count = mmap(NULL, sizeof *collector_count, PROT_READ | PROT_WRITE,
                           MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    int id = collector_count != MAP_FAILED && floods_start() ? start_collector(geteuid()) : -1;
    if (id < 0 || !write_whole(given_descriptor(HELPER_OUTPUT), &id, sizeof id))
        refuse("cannot start the process that collects reports: %s", strerror(errno));
    return 0;
}
