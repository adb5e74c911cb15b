#!/bin/bash
# If lld does not do as the script says, or the link is interrupted, nothing is left behind.
source "$(dirname "$0")/linker.sh"

make_program
by_file one two
cat >wayward-lld <<'EOF'
#!/bin/bash
# Edits the generated script with $EDIT in the runs that have the argument $WHEN.
for argument; do
    [[ $argument != */placement.ld || " $* " != *"$WHEN "* ]] || sed -Ei "$EDIT" "$argument"
done
[[ -z ${STOP:-} ]] || { kill -TERM $PPID; exit 1; }
exec "$REAL_LLD" "$@"
EOF
chmod +x wayward-lld
mkdir temporary
export REAL_LLD=${CLOISON_LLD:-ld.lld} CLOISON_LLD=$PWD/wayward-lld TMPDIR=$PWD/temporary
objects=(main.o one.o two.o)

export WHEN=--emit-relocs
EDIT='s/"one.o"/"none.o"/' refused 'did not place all the code of compartment one' "${objects[@]}"
EDIT='/\. = ALIGN/d' refused 'did not give compartment one pages of its own' "${objects[@]}"
export WHEN=table.o
EDIT='s/\. \+ 0,/. + 8192,/' refused "changed between lld's runs" "${objects[@]}"
EDIT='s/LONG\(8\) LONG/LONG(4) LONG/' refused 'table is in no PT_NOTE' "${objects[@]}"
EDIT='' STOP=yes refused 'signal 15' "${objects[@]}"
prints '' ls temporary
