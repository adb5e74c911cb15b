# shellcheck shell=bash
# Builds a test's program each way that matters.
#
# The sources of tests/AREA/NAME.sh are whichever of NAME.c, NAME.cc and NAME.S exist. Each is
# compiled once for every part that it names in an #if:
#
#   IN_MAIN    the program, ./main       IN_TWO     libtwo.so
#   IN_ONE     libone.so                 IN_PLUGIN  libplugin.so, for dlopen
#
# The two libraries always exist, and also hold the functions of relay.c.
#
# Set these in front of a call to change what it builds:
#
#   sources       another name than the script's     ways           fewer ways than all
#   compile_with  more compiler flags                link_one_with  more flags for libone.so
#   link_with     more flags for every link

SEPARATE_WAYS='lazy fixed no-plt hardened clang'
ALL_WAYS="$SEPARATE_WAYS split split-library"
# For slow tests, and those whose subject does not depend on how calls are bound.
# shellcheck disable=SC2034 # Tests read it.
FEW_WAYS='lazy fixed split'
SUPPORT=$ROOT/tests/support

# Sets the tools and flags of $way. The split ways relink the objects of another.
describe_way() {
    cc=gcc cxx=g++ flavour=$way pie=pie
    case $way in
    lazy | split) flavour=lazy way_cflags=-O2 way_ldflags=-Wl,-z,lazy ;;
    fixed) pie=no-pie way_cflags=-O0 way_ldflags=-Wl,-z,lazy,-z,norelro ;;
    no-plt) way_cflags='-Os -fno-plt' way_ldflags=-Wl,-z,lazy,-z,relro ;;
    hardened | split-library)
        flavour=hardened way_ldflags=-Wl,-z,now,-z,relro
        way_cflags='-O2 -D_FORTIFY_SOURCE=2 -fcf-protection -fstack-protector-strong'
        way_cflags+=' -fstack-clash-protection'
        [[ $way != hardened ]] || way_ldflags+=,-z,pack-relative-relocs
        ;;
    clang) cc=clang cxx=clang++ pie=no-pie way_cflags=-O2 way_ldflags='-fuse-ld=lld -Wl,-z,now' ;;
    *) fail "there is no way called $way" ;;
    esac
}

# compile_part SOURCE PART OBJECT [FLAG]...: does nothing if another way or test made OBJECT.
compile_part() {
    local position=-fPIC
    [[ ! -e $3 ]] || return 0
    [[ $2 != main ]] || position=-f$pie
    mkdir -p "${3%/*}"
    # The first flags undo what some distributions turn on by default.
    # shellcheck disable=SC2086 # Lists of flags.
    $cc -U_FORTIFY_SOURCE -fcf-protection=none -fno-stack-protector $way_cflags $position \
        -Wall -Wextra ${WERROR:-} -Wa,--noexecstack -D_GNU_SOURCE "-DIN_${2^^}" \
        -I"$ROOT" -I"$BUILD/include" "${@:4}" -c "$1" -o "$3.$$"
    mv "$3.$$" "$3"
}

# Compiles the part $1 and lists its objects in the array $1_objects.
gather_part() {
    local -n objects=$1_objects
    local source object own=$name-$flavour${compile_with:-}
    objects=()
    for source in "$HERE/$name".{c,cc,S}; do
        grep -Eqs "^#(el)?if .*IN_${1^^}" "$source" || continue
        object=$SCRATCH/objects/${own//[^[:alnum:]]/-}/${source##*.}-$1.o
        # shellcheck disable=SC2086 # A list of flags.
        compile_part "$source" "$1" "$object" ${compile_with:-}
        objects+=("$object")
    done
    case $1 in
    main) source=probes ;;
    one | two) source=relay ;;
    *) return 0 ;;
    esac
    object=${TEST_FIXTURES:-$SCRATCH}/objects/$flavour/$source-$1.o
    compile_part "$SUPPORT/$source.c" "$1" "$object"
    objects+=("$object")
}

link_object() {
    local driver=$cc
    [[ ! -e $HERE/$name.cc ]] || driver=$cxx
    # shellcheck disable=SC2086,SC2016 # Lists of flags; the loader expands $ORIGIN.
    $driver $way_ldflags -L. -Wl,--no-as-needed,-rpath,'$ORIGIN' -o "$@" ${link_with:-}
}

link_library() {
    link_object "$1" -shared "-Wl,-soname,$1" "${@:2}"
}

link_program() {
    # A plugin may use whatever the program holds.
    link_object main "-$pie" ${plugin_objects:+-rdynamic} "${main_objects[@]}" "$@"
}

# split_flags PART...: writes a policy that gives each PART a compartment, and lists the flags
# that link by it in the array split.
split_flags() {
    local part rules=
    for part; do
        rules+="${rules:+, }\"$part\": {\"files\": [\"*-$part.o\"]}"
    done
    echo "{\"compartments\": {$rules}}" >split.json
    split=(-B "$(cloison-ld --print-dir)" '-Wl,--compartment-policy=split.json')
}

# Builds ./main and its libraries in the way $1, in the current folder.
build_way() {
    local way=$1 name=${sources:-$(basename "$0" .sh)} part split
    local cc cxx flavour pie way_cflags way_ldflags
    local main_objects one_objects two_objects plugin_objects
    describe_way
    for part in main one two plugin; do
        gather_part "$part"
    done
    ((${#plugin_objects[@]} == 0)) || link_library libplugin.so "${plugin_objects[@]}"
    case $way in
    split)
        split_flags main one two
        link_program "${one_objects[@]}" "${two_objects[@]}" "${split[@]}"
        ;;
    split-library)
        split_flags one two
        link_library libboth.so "${one_objects[@]}" "${two_objects[@]}" "${split[@]}"
        link_program -lboth
        ;;
    *)
        link_library libtwo.so "${two_objects[@]}"
        # shellcheck disable=SC2086 # A list of flags.
        link_library libone.so "${one_objects[@]}" -ltwo ${link_one_with:-}
        link_program -lone -ltwo
        ;;
    esac
}

# each_way COMMAND...: builds each way in a folder of its own and runs COMMAND there, with the
# way's name in $way. WAYS in the environment narrows the choice.
each_way() {
    local way
    for way in ${ways:-$ALL_WAYS}; do
        [[ " ${WAYS:-$way} " == *" $way "* ]] || continue
        echo "== built the $way way ${compile_with:-} ${link_with:-}" >&2
        mkdir -p "$way"
        cd "$way" || exit
        build_way "$way"
        "$@"
        cd ..
        some_way_ran=yes
    done
    [[ -z ${some_way_ran:-} ]] || return 0
    # shellcheck disable=SC2086 # A list of ways.
    need ways ${ways:-$ALL_WAYS}
    fail "there is no way to build this test"
}

# check_each_way CROSSING...: the usual test. Built each way, the program does under Cloison what
# it does natively, and makes those crossings.
check_each_way() {
    each_way check_program "$@"
}
