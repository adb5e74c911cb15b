# shellcheck shell=bash
# What the tests of cloison.h share.

export link_with="-L$BUILD/lib -lcloison -Wl,-rpath,$BUILD/lib"

# Lets every part use the privileged calls, and restricts nobody.
GRANT=$PWD/grant.json
echo '{"exports": [{"owner": "libcloison.so.1", "symbols": ["dl_c18n_*"], "to": ["*"]}]}' >"$GRANT"
