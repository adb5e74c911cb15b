/* Sorted so, the small variables share a few pages. Among the large tables, each took a fault. */
SECTIONS { .bss.sorted : { *(SORT_BY_ALIGNMENT(.bss.*)) } } INSERT AFTER .bss
ASSERT(_end >= ADDR(.bss.sorted) + SIZEOF(.bss.sorted), "keys protect the variables only up to _end")
