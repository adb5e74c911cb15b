#!/bin/bash
# A plugin that is opened and closed over and over starts afresh each time, crosses each time, and
# leaves nothing behind.
source "$(dirname "$0")/../lib.sh"

check_each_way main-plugin=110 plugin-one=330 plugin-main=110
