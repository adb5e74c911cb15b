#include "launch/mailbox.h"

#include <string.h>
#include <time.h>

#include "base/sys.h"
#include "launch/log_file.h"

#define PATIENCE_TENTHS 300

struct mailbox *mailbox;
static const char *program_name;
/* If it is set, the mailbox is this process's alone, and the sender writes each lesson here. */
static struct log_file *lessons;
/* The threads of this process that have a letter open. */
static struct sender {
    int tid;
    uint64_t mask;
} senders[MAILBOX_LETTERS];

static struct letter *own_letter(void)
{
    int tid = mailbox ? sys_tid() : 0;
    for (size_t i = 0; tid && i < MAILBOX_LETTERS; i++)
        if (senders[i].tid == tid)
            return &mailbox->letters[i];
    return NULL;
}

/* Waits a moment for a letter's state to change. Returns false once it is time to give up. */
static bool wait_on(struct letter *letter, uint32_t state, int *tenths)
{
    if (mailbox->is_silent)
        return false;
    struct timespec tenth = {.tv_nsec = 100000000};
    uint32_t sent = __atomic_load_n(&mailbox->sent, __ATOMIC_RELAXED);
    *tenths += sys(futex, &letter->state, FUTEX_WAIT, state, &tenth) == -ETIMEDOUT;
    /* While others get through, this is only a queue. */
    if (sent != __atomic_load_n(&mailbox->sent, __ATOMIC_RELAXED))
        *tenths = 0;
    if (*tenths == PATIENCE_TENTHS) {
        mailbox->is_silent = true;
        say("the process that collects the reports does not answer");
    }
    return true;
}

void mailbox_begin(enum letter_kind kind)
{
    if (!mailbox || own_letter())
        return;
    uint64_t mask = sys_mask_signals(SIG_BLOCK, ~FAULT_SIGNALS);
    int tid = sys_tid(), tenths = 0;
    for (size_t tried = 1;; tried++) {
        size_t index = ((size_t)tid + tried) % MAILBOX_LETTERS;
        struct letter *letter = &mailbox->letters[index];
        uint32_t state = __sync_val_compare_and_swap(&letter->state, LETTER_FREE, LETTER_OPEN);
        if (state == LETTER_FREE) {
            senders[index] = (struct sender){tid, mask};
            letter->kind = kind;
            letter->pid = sys_pid();
            letter->text_size = letter->lessons_size = 0;
            text_format(letter->program, sizeof letter->program, "%s", program_name);
            return;
        }
        if (tried % MAILBOX_LETTERS == 0 && !wait_on(letter, state, &tenths))
            break;
    }
    sys_mask_signals(SIG_SETMASK, mask);
}

/* Another process may be changing `used`, so it is read once. */
static bool append(char *bytes, size_t capacity, uint32_t *used, const char *more, size_t size)
{
    size_t at = __atomic_load_n(used, __ATOMIC_RELAXED);
    if (at + size > capacity)
        return false;
    memcpy(bytes + at, more, size);
    *used = (uint32_t)(at + size);
    return true;
}

bool mailbox_add_lesson(char kind, const char *const *fields, size_t count)
{
    struct letter *letter = own_letter();
    if (!letter)
        return false;
    uint32_t size = letter->lessons_size;
    bool fits = append(letter->lessons, sizeof letter->lessons, &size, &kind, 1);
    for (size_t i = 0; fits && i < count; i++)
        fits = append(letter->lessons, sizeof letter->lessons, &size, fields[i],
                      strlen(fields[i]) + 1);
    if (fits)
        letter->lessons_size = size;
    return fits;
}

int mailbox_send(void)
{
    struct letter *letter = own_letter();
    if (!letter)
        return -EAGAIN;
    struct sender *place = &senders[letter - mailbox->letters];
    uint64_t mask = place->mask;
    place->tid = 0;
    bool is_for_log = letter->kind < LETTER_LESSON;
    if (lessons)
        letter->number =
            is_for_log ? 0 : (int)log_file_write(lessons, letter->lessons, letter->lessons_size);
    __atomic_store_n(&letter->state, lessons ? LETTER_READ : LETTER_SENT, __ATOMIC_RELEASE);
    __atomic_add_fetch(&mailbox->sent, 1, __ATOMIC_SEQ_CST);
    sys(futex, &mailbox->sent, FUTEX_WAKE, 1);
    for (int tenths = 0; __atomic_load_n(&letter->state, __ATOMIC_ACQUIRE) == LETTER_SENT &&
                         wait_on(letter, LETTER_SENT, &tenths);)
        continue;
    int answer = letter->number;
    bool is_read = __sync_bool_compare_and_swap(&letter->state, LETTER_READ, LETTER_FREE);
    sys(futex, &letter->state, FUTEX_WAKE, INT32_MAX);
    sys_mask_signals(SIG_SETMASK, mask);
    static bool is_said;
    if (is_read && answer < 0 && is_for_log &&
        !__atomic_exchange_n(&is_said, true, __ATOMIC_RELAXED))
        say("the log cannot be written: %s", text_error(answer));
    return is_read ? answer : -EAGAIN;
}

static void copy_line(const char *line, size_t length, bool is_refusal)
{
    bool is_alone = !own_letter();
    mailbox_begin(is_refusal ? LETTER_REFUSAL : LETTER_NOTICE);
    struct letter *letter = own_letter();
    if (letter)
        append(letter->text, sizeof letter->text, &letter->text_size, line, length);
    if (is_alone || is_refusal)
        mailbox_send();
}

/* NULL on failure. In another IPC namespace, the id may be that of other memory. */
static struct mailbox *attach(int id)
{
    long address = sys(shmat, id, NULL, 0);
    struct mailbox *found = address < 0 ? NULL : (struct mailbox *)address;
    if (found && found->magic == MAILBOX_MAGIC && found->id == id) {
        __atomic_add_fetch(&found->arrived, 1, __ATOMIC_SEQ_CST);
        return found;
    }
    if (found)
        sys(shmdt, found);
    return NULL;
}

void mailbox_arrive(struct session *session, const char *program)
{
    int ticket = session->start.mailbox_ticket;
    program_name = program;
    mailbox = ticket ? attach(ticket - 1) : NULL;
    if (!mailbox && *session->lessons.path && (mailbox = sys_allocate(sizeof *mailbox))) {
        lessons = &session->lessons;
        mailbox->id = mailbox->collector = INT32_MAX;
    }
    if (mailbox)
        text_copy_message = copy_line;
    else if (ticket)
        say("%s: nothing is logged from here on: the run's shared memory is out of reach", program);
}

int mailbox_depart(void)
{
    if (!mailbox || lessons)
        return 0;
    uint32_t user = (uint32_t)sys(geteuid);
    if (user == mailbox->user) {
        __atomic_add_fetch(&mailbox->departed, 1, __ATOMIC_SEQ_CST);
        return mailbox->id + 1;
    }
    mailbox_begin(LETTER_NEW_USER);
    struct letter *letter = own_letter();
    if (letter)
        letter->number = (int32_t)user;
    int id = mailbox_send();
    if (id < 0)
        say("no collector can be started for what user %u executes: %s", user, text_error(id));
    return id < 0 ? 0 : id + 1;
}

void mailbox_cancel(int ticket)
{
    struct mailbox *unused = ticket ? attach(ticket - 1) : NULL;
    if (unused)
        sys(shmdt, unused);
}
