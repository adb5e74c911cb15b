/* musl's functions set Linux's numbers in errno. A program reads FreeBSD's through __error. */
#ifndef PURECAP_MUSL_CHERIBSD_ERRORS_H
#define PURECAP_MUSL_CHERIBSD_ERRORS_H

int freebsd_error_number(int linux_number);

#endif
