/* Names the build id, by which arcprof refuses a profile of another build. */
SECTION_PROLOGUE(.note.gnu.build-id,,)
{
	arcprof_build_id = .;
	KEEP(*(.note.gnu.build-id))
} GROUP_ROM_LINK_IN(RAMABLE_REGION, ROMABLE_REGION)
