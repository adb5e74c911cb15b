#!/bin/bash
# Asynchronous cancellation of a thread that does nothing but cross runs its cleanup handler,
# wherever the request lands.
source "$(dirname "$0")/../lib.sh"

for flag in -fno-exceptions -fexceptions; do
    ways="lazy split" compile_with=$flag check_each_way main-one one-two two-main main-two=200
done
