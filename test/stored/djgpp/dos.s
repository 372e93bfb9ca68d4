        .file "dos.c"
        .text
        .globl start, _main, _eight_c, __Z4worki
start:  .fill 16, 1, 0x90
_main:  .fill 16, 1, 0x90
_a_static_function_with_a_long_name: .fill 32, 1, 0x90
_eight_c: .fill 16, 1, 0x90
__Z4worki: .fill 16, 1, 0x90
        .data
        .globl _datum
_datum: .long 1
