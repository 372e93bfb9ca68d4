# The windowed instructions, for an assembler that was built without them.
	.irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
	.set .Lnumber_a\n, \n
	.endr
	.set .Lnumber_sp, 1

	.macro entry as, size
	.byte 0x36, (\size) / 8 * 16 & 0xf0 | .Lnumber_\as, (\size) / 8 >> 4
	.endm
	.macro retw
	.byte 0x90, 0x00, 0x00
	.endm
	.macro retw.n
	.byte 0x1d, 0xf0
	.endm
	.macro callx8 as
	.byte 0xe0, .Lnumber_\as, 0x00
	.endm
	.macro call8 function
	movi a8, \function
	callx8 a8
	.endm
	.macro s32e at, as, offset
	.byte .Lnumber_\at << 4, ((\offset) + 64) / 4 << 4 | .Lnumber_\as, 0x49
	.endm
	.macro l32e at, as, offset
	.byte .Lnumber_\at << 4, ((\offset) + 64) / 4 << 4 | .Lnumber_\as, 0x09
	.endm
	.macro rfwo
	.byte 0x00, 0x34, 0x00
	.endm
	.macro rfwu
	.byte 0x00, 0x35, 0x00
	.endm
	.macro wsr.windowstart at
	.byte .Lnumber_\at << 4, 0x49, 0x13
	.endm
