/* What a Cortex-M records as the PC of a sample in the other security state, whose registers it
 * cannot or need not read. No code can lie at these addresses. Assembly includes this too. */
#ifndef GMON_TRUSTZONE_FORMAT_H
#define GMON_TRUSTZONE_FORMAT_H

#define ARCPROF_SECURE_PC 0xFEFFFF00
#define ARCPROF_NON_SECURE_PC 0xFEFFFF80

#endif
