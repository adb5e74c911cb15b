#!/bin/bash
# check and graph see the compartments and the policy that cloison-ld embeds, even after strip.
source "$(dirname "$0")/inspect.sh"

cat >codec.c <<'EOF'
extern int key_size;
__attribute__((visibility("hidden"))) int open_vault();
int decode() { return open_vault() + key_size + atoi("0"); }
EOF
cat >vault.c <<'EOF'
int key_size;
int unseal() { return getpid() < 0; }
__attribute__((visibility("hidden"))) int open_vault() __attribute__((alias("unseal")));
EOF
echo 'int entry() { return decode() + !getppid(); }' >entry.c
cc -w -std=gnu89 -fPIC -fno-builtin -c codec.c vault.c entry.c
cat >link.json <<'EOF'
{"compartments": {"codec": {"files": ["codec.o"]}, "vault": {"files": ["vault.o"]}},
 "acls": [{"subject": "codec", "permissions": "rx", "symbols": ["atoi"], "compartments": ["vault"]}]}
EOF
cc -shared -B "$(cloison-ld --print-dir)" -Wl,--compartment-policy=link.json -o libimg.so ./*.o
strip libimg.so
echo 'int main() { return entry() + unseal(); }' | program main -limg

report 0 --strict ./main
check_json report.json '[.compartments[] | .name, .origin, .restricted] == [
    "main", "object", false, "libimg.so", "object", false, "libimg.so:codec", "link", true,
    "libimg.so:vault", "link", false, "[libc]", "built-in", false]'
expect_text 'libimg.so:vault function' "$(definer ./main main unseal)"
expect_text 'libimg.so function' "$(definer ./main main entry)"
expect_text 'libimg.so:codec function' "$(definer ./main libimg.so decode)"
expect_text 'libimg.so:vault function' "$(definer ./main libimg.so:codec open_vault)"
expect_text 'libimg.so:vault data' "$(definer ./main libimg.so:codec key_size)"
# An import belongs to the part that uses it.
expect_text '[libc] function GLIBC_2.2.5' "$(definer ./main libimg.so:vault getpid)"
expect_text '' "$(definer ./main libimg.so getpid)"
expect_text '' "$(definer ./main libimg.so:codec getpid)"

# The link's own policy is clean at run time too.
report 0 --strict --policy link.json ./main

for subject in codec libimg.so:codec; do
    acl "$subject" x unseal >narrow.json
    expect_text 'libimg.so:codec>atoi libimg.so:codec>key_size' "$(denied --policy narrow.json ./main)"
done
acl '' x decode >rest.json
expect_text 'libimg.so>getppid' "$(denied --policy rest.json ./main)"

echo '{"compartments": {"both": {"libraries": ["libimg.so:*"]}}}' >joined.json
report 0 --strict --policy joined.json ./main
check_json report.json '[.compartments[].name] == ["main", "libimg.so", "both", "[libc]"]'

# An earlier object's definition takes the call out of the compartment that the link granted.
sed -i 's/open_vault()/unseal()/; /hidden/d' codec.c
cc -w -std=gnu89 -fPIC -fno-builtin -c codec.c
cc -shared -B "$(cloison-ld --print-dir)" -Wl,--compartment-policy=link.json -o libimg.so ./*.o
echo 'int unseal() { return 0; } int main() { return entry(); }' | program main -limg
expect_text 'libimg.so:codec>unseal' "$(denied ./main)"
grep -F '(defined by main; restricted by the policy embedded in ' report.err
