#!/bin/bash
# A caged library that runs code of its choice cannot write common memory, or have libc do so.
source "$(dirname "$0")/../lib.sh"
source "$HERE/keys.sh"

write_policy() {
    protect one caged "$(share one r main stack)" "$(share one r main data)"
    amend '.acls = [{subject: "one", permissions: "rx", compartments: ["[libc]"]}] |
        .syscalls = [{subject: "one", allow: ["@memory", "@streams", "@threads", "@processes", "fcntl"]}]'
}

common='writing common memory from one'
check_routes() {
    write_policy
    for route in thread-local pointer-guard environment stream past-errno errno-as-buffer \
        scan fill fill-time fill-block free free-as-libc signal-frame; do
        stopped "$common" $route
    done
    for route in count count-after-junk count-after-modifier own-format; do
        stopped 'one, which is caged, to hand .*printf.* a format that' $route
    done
    stopped 'one, which is caged, to hand .*feof a stream that is not open' own-stream
    for route in destructor lender-as-destructor; do
        stopped 'one, which is caged, to hand __cxa_atexit a function that is not its own' $route
    done
    stopped 'one, which is caged, to hand __cxa_finalize the handle of another' finalize
    stopped 'one, which is caged, to hand .*fclose a stream that it has not opened' close
    stopped 'one, which is caged, to hand .*fdopen a mode that' character-set
    stopped 'one, which is caged, to hand .*gettext a name that' domain
    if has guard-regions; then
        stopped 'one, which is caged, to have a mapping or more than a block' mapping-with-threads
        stopped 'one, which is caged, to have a mapping or more than a block' past-block-with-threads
        stopped "one, which is caged, to use up the C library's stack" deep-on-thread
        stopped 'one, which is caged, to hand .*fclose a stream that another thread' close-with-threads
    fi
    stopped 'executing gain from one' libc-calls
    stopped 'executing gain from one' return-address
}
each_way check_routes

link_one_with=-Wl,-z,relro build_way fixed
write_policy
stopped 'writing the data of main from one' past-variable
