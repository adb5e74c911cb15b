#!/bin/bash
# For a program that uses all that it imports, check and an audited run deny the same things.
source "$(dirname "$0")/inspect.sh"

cat >store.c <<'EOF'
int store_limit = 1, store_secret = 2;
__thread int store_slot;
int store_get() { return 0; }
int store_put() { return 0; }
int store_real() { return 0; }
int store_alias() __attribute__((alias("store_real")));
static int choice() { return 0; }
static void *resolve() { return choice; }
int store_chosen() __attribute__((ifunc("resolve")));
EOF
cat >codec.c <<'EOF'
extern int store_secret;
extern __thread int store_slot;
int store_put(), store_alias(), store_chosen(), main_hook(), getppid();
int codec_level;
int (*codec_table[])() = {store_put};
int codec_run()
{
    return codec_table[0]() + store_alias() + store_chosen() + store_secret + store_slot +
           main_hook() + !getppid();
}
EOF
cat >main.c <<'EOF'
extern int store_limit, codec_level, opterr;
int store_get(), codec_run(), getpid();
unsigned long strlen(const char *);
int main_hook() { return 0; }
int main(int count, char **words)
{
    return store_get() + codec_run() + store_limit + codec_level + opterr + !getpid() +
           !strlen(*words) != 4;
}
EOF

seed=0
for flags in '-O2 -Wl,-z,lazy' '-O2 -fPIC -fno-plt -s' '-no-pie -fno-pie -Wl,-z,now'; do
    library libstore.so -O2 <store.c
    library libcodec.so -O2 -lstore <codec.c
    # shellcheck disable=SC2086 # A list of flags.
    program main -lcodec -lstore $flags <main.c
    python3 "$HERE/agrees-with-run.py" $((++seed)) main libcodec.so libstore.so
done

echo '{"compartments": {"codec": {"files": ["codec.o"]}, "store": {"files": ["store.o"]}}}' >link.json
cc -O2 -w -std=gnu89 -fPIC -c store.c codec.c
cc -shared -B "$(cloison-ld --print-dir)" -Wl,--compartment-policy=link.json,-soname,libboth.so \
    -o libboth.so codec.o store.o
program main -lboth <main.c
python3 "$HERE/agrees-with-run.py" $((++seed)) main libboth.so:codec libboth.so:store

# Only the built-in policy can trust a function for being an IFUNC.
echo 'int main() { return store_chosen(); }' | program main -lstore
acl main x free | jq '.trusted = [{subject: "*", symbols: ["*"], ifunc: true}]' >ifunc.json
expect_text 'main>store_chosen' "$(denied --policy ifunc.json ./main)"
expect_status 134 'policy forbids executing' cloison run --policy ifunc.json ./main
