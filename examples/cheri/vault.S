/* libvault.so: a key that no other compartment has a capability to. */
#include "purecap/toolchain/purecap.inc"

variable key, local
    .quad 1000003
end key

variable vault_uses
    .quad 0
end vault_uses

/* vault_sign(number) */
function vault_sign
    address_of T0, vault_uses
    load_word T1, T0, 0
    plus T1, T1, 1
    store_word T1, T0, 0
    address_of T0, key
    load_word T0, T0, 0
    product A0, A0, T0
    set T0, 65521
    remainder A0, A0, T0
    return
end vault_sign

function vault_export_key
    address_of T0, key
    load_word A0, T0, 0
    return
end vault_export_key
