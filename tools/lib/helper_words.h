/* Words with a meaning of their own in what `cloison` asks of its helpers. */
#ifndef LIB_HELPER_WORDS_H
#define LIB_HELPER_WORDS_H

#include "formats/session.h"

#define HELPER_PATH HELPERS_FOLDER "cloison-helper"
#define POLICY_READER "cloison-policy"

/* The value of --log that is no file's name. */
#define LOG_JOURNAL "journal"

/* The commands of cloison-policy. */
#define READ_POLICY_FILES "read"
#define READ_POLICY_FOLDER "read-folder"

/* In place of a log, for the helper's `collect`. */
#define COLLECT_LESSONS "lessons"

#endif
