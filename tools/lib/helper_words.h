/* Words with a meaning of their own in what `cloison` asks of its helper. */
#ifndef LIB_HELPER_WORDS_H
#define LIB_HELPER_WORDS_H

/* The value of --log that is no file's name. */
#define LOG_JOURNAL "journal"

/* Before a folder, in place of the first file that the helper's `policy` is to read. */
#define POLICY_FOLDER_WORD "--policy-dir"

/* In place of a log, for the helper's `collect`. */
#define COLLECT_LESSONS "lessons"

#endif
