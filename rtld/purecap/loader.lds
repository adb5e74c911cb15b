/* The loader, at the address where its board starts. */
ENTRY(_start)

SECTIONS {
    . = IMAGE_START;
    .text : { *(.text.start) *(.text .text.*) }
    .rodata : { *(.rodata .rodata.* .srodata .srodata.*) }
    .data : { *(.data .data.* .sdata .sdata.*) }

    /* Aligned so that the bounds of a trampoline's capability are exact, and hold nothing else. */
    . = ALIGN(0x10000);
    .trampolines : { trampolines_start = .; KEEP(*(.trampolines)) }
    .trampolines.data : { *(.trampolines.data) }
    .trampoline_records (NOLOAD) : ALIGN(TRAMPOLINE_BYTES) {
        trampolines = .;
        . += MOST_TRAMPOLINES * TRAMPOLINE_BYTES;
        . = ALIGN(0x10000);
        trampolines_end = .;
    }

    /* RAM is zero at reset. */
    .bss (NOLOAD) : {
        *(.bss .bss.* .sbss .sbss.*)
        . = ALIGN(16) + 0x40000;
        loader_stack_top = .;
    }
    /DISCARD/ : { *(.eh_frame .comment) }
}
