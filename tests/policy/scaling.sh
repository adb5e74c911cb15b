#!/bin/bash
# 10,000 compartments and 100,000 rules load in linear work, and a query's work stays flat.
source "$(dirname "$0")/policy.sh"

for name in glob search query decide files/{reader,builder,json_places,json_reader,json_writer}; do
    cc -std=gnu11 -D_GNU_SOURCE -O1 -I"$ROOT" -fsanitize-coverage=trace-pc -c "$ROOT/policy/$name.c"
done
build_driver scaling ./*.o
./scaling
