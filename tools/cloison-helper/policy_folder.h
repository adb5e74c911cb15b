/* Reads each NAME.json of --policy-dir, together with the --policy files. */
#ifndef HELPER_POLICY_FOLDER_H
#define HELPER_POLICY_FOLDER_H

/*
 * FOLDER FILE...: writes the size of the files' table to the output, then that table, and then a
 * struct named_policy for each file in the folder. Returns an exit status.
 */
int put_policy_folder(char **words);

#endif
