/* CMake fills in the addresses. QEMU loads every section in place, so nothing is copied. */
ENTRY(board_entry)
board_entry = @code@;

SECTIONS
{
  .vectors @code@ : { KEEP(*(.vectors)) }
  /* The runtime stands apart, to be measured. */
  .runtime : {
    board_runtime = .;
    *libarcprof.a:*(.literal .literal.* .text .text.* .rodata .rodata.* .srodata .srodata.*)
  }
  .text : { *(.literal .literal.* .text .text.*) }
  .rodata : { *(.rodata .rodata.* .srodata .srodata.*) }
  .ARM.exidx : { PROVIDE(__exidx_start = .); *(.ARM.exidx*) PROVIDE(__exidx_end = .); }
  .note.gnu.build-id : { arcprof_build_id = .; KEEP(*(.note.gnu.build-id)) }

  /* Code in RAM, far from the rest. */
  . = @ram@;
  .ram_code : { *(.ram_code.literal .ram_code) }
  .runtime_data : { *libarcprof.a:*(.data .data.* .sdata .sdata.*) }
  .data : { *(.data .data.* .sdata .sdata.*) }
  .runtime_bss : { board_bss_start = .; *libarcprof.a:*(.bss .bss.* .sbss .sbss.*) }
  .bss : { *(.bss .bss.* .sbss .sbss.* COMMON) board_bss_end = .; }
  board_buffer = ALIGN(8);

  board_options = @ram@ + @ram_size@ - 16;
  board_handler_stack_top = board_options;
  board_stack_top = board_handler_stack_top - 1024;
  board_stack_bottom = board_stack_top - 4096;
  /DISCARD/ : { *(.eh_frame) }
}
