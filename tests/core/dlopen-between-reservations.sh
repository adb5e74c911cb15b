#!/bin/bash
# A library's gates find room when little is free within their reach.
source "$(dirname "$0")/../lib.sh"

ways=lazy check_each_way main-plugin
