#!/bin/bash
# A plugin's constructor can reopen the plugin, open another library, and call through a relocated
# table.
source "$(dirname "$0")/../lib.sh"

check_each_way main-plugin=1 plugin-one=2 plugin-two=1
