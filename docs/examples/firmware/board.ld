/* QEMU loads each section in place and clears RAM, so there is no start-up code. */
SECTIONS
{
  .text 0 : { LONG(stack_top) KEEP(*(.vectors)) *(.text*) }
  .rodata : { *(.rodata*) }
  .note.gnu.build-id : { arcprof_build_id = .; KEEP(*(.note.gnu.build-id)) }
  .data 0x20000000 : { *(.data*) }
  .bss : { *(.bss*) }
  stack_bottom = .;
  stack_top = 0x20004000;
}
