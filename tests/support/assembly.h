// What every test's assembly includes.
// clang-format off

// Starts and ends an exported function that has unwind tables. Neither adds padding.
#define FUNCTION(name) .text; .globl name; .type name, @function; name: .cfi_startproc
#define END(name) .cfi_endproc; .size name, . - name

#define PUSH(reg) push reg; .cfi_adjust_cfa_offset 8
#define POP(reg) pop reg; .cfi_adjust_cfa_offset -8

// Leaves the rest of a small function's entry free of whatever the test is about.
#define LONG_NOP nopw 0x100(%rax, %rax)
