/* Null: the thread has no locale of its own. Programs look for it in thread-local storage. */
    .section .tbss, "awT"
    .balign 16
    .global cheribsd__ThreadRuneLocale
    .type cheribsd__ThreadRuneLocale, @tls_object
cheribsd__ThreadRuneLocale:
    .zero 16
    .size cheribsd__ThreadRuneLocale, 16
