# shellcheck shell=bash
# What the tests of build systems share: a project with a library, two programs and one policy.
source "$(dirname "$0")/linker.sh"

# make_project SUFFIX: the build system calls the object of NAME.c NAME followed by SUFFIX.
# No ACL grants getrandom, which each project's probe must still find.
make_project() {
    make_program
    compile tool.c <<<'int main(void) { return 0; }'
    rm ./*.o
    cat >policy.json <<END
{"compartments": {"one": {"files": ["one$1"]}, "two": {"files": ["two$1"]},
                  "tool": {"files": ["tool$1"]}, "rest": {"default": true}},
 "acls": [{"subject": "one", "permissions": "x", "compartments": ["two"]},
          {"subject": "rest", "permissions": "x", "symbols": ["printf"], "compartments": ["*:one"]}]}
END
    # shellcheck disable=SC2034 # The tests read it.
    FLAGS="-B$LINKER_FOLDER -Wl,--compartment-policy=$PWD/policy.json,--allow-empty-compartments"
}

# check_project FOLDER LIBRARY PROGRAM
check_project() {
    read_table "$2"
    owns one one
    owns two two
    read_table "$3"
    owns rest main
    prints 42 cloison run --stats stats.json "$3"
    check_json stats.json '[.. | strings] | any(test("^libparts.*:two$"))'
    # The other program's compartment is found only with the rest of the build.
    expect_status 1 '"tool[.a-z]*" matches nothing' cloison check --strict "$3" >/dev/null
    cloison check --strict --with "$1" "$3" >/dev/null
}
