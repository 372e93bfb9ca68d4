SECTIONS
{
  .text 0x10000000 : { LONG(0x30008000) KEEP(*(.vectors)) *(.text*) *(.rodata*) }
  .gateway 0x10001000 : { KEEP(*(.gateway)) }
}
ENTRY(secure_reset)
