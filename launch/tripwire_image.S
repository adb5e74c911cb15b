/* The library built from tripwire.c, as bytes: no missing file can keep it from loading. */
        .section .rodata
        .globl  tripwire_image, tripwire_image_end
        .hidden tripwire_image, tripwire_image_end
tripwire_image:
        .incbin TRIPWIRE
tripwire_image_end:

        .section .note.GNU-stack, "", %progbits
