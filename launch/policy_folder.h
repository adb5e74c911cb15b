/* Chooses among the policies of --policy-dir, which were all read when the run began. */
#ifndef LAUNCH_POLICY_FOLDER_H
#define LAUNCH_POLICY_FOLDER_H

#include "launch/launch.h"

/* Sets the policy of launch->start. Returns false if the program's file has a mistake. */
bool policy_folder_choose(struct launch *launch, const struct session *session,
                          char *const *arguments);

#endif
