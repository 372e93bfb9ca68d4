/* The notes of an assembly file of the Linux runtime. Each such file includes this one, even where
 * it has no code: one object without them would give the user's program an executable stack, and
 * strip it of its marks for IBT, shadow stacks and BTI. */
#ifdef __linux__

#if defined __x86_64__ || defined __i386__
#include <cet.h>
#endif

#ifdef __ARM_FEATURE_BTI_DEFAULT
    .pushsection .note.gnu.property, "a"
    .p2align 3
    .word 4, 16, 5                      /* sizes of name and body, NT_GNU_PROPERTY_TYPE_0 */
    .asciz "GNU"
    .word 0xc0000000, 4, 3, 0           /* FEATURE_1_AND: BTI and PAC */
    .popsection
#endif

    .pushsection .note.GNU-stack, "", %progbits
    .popsection
#endif
