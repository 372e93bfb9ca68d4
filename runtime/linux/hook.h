/* The contract between the Linux runtime and the hooks in runtime/arch/. Assembly may include it.
 *
 * A hook does this, in word-sized arithmetic:
 *
 *     if (the first word of arcprof_gate is 0)
 *         return;                       before it touches TLS, which may not exist yet
 *     table = arcprof_table;            initial-exec TLS; never NULL
 *     offset = ((caller * FACTOR + callee) * FACTOR >> SHIFT) & the u32 at table + TABLE_MASK;
 *     slot = table + TABLE_SLOTS + offset;
 *     if (the slot holds caller and callee)
 *         add 1 to its 64-bit count, in a way that a signal handler cannot split;
 *     else
 *         mcount_internal(caller, callee);
 *
 * If the gate is 0 but the byte arcprof_gate_should_be_open is not, this is a child that skipped
 * the handlers of fork(). A hook that goes on to mcount_internal() then gets it profiled.
 *
 * Everything after the gate is optional: mcount_internal() does the same. A hook may also look
 * at the following slots, until it meets a callee of 0; an empty slot lies past the last one.
 * mcount_internal() is an ordinary C function that keeps errno and may change any vector register.
 */
#ifndef RUNTIME_LINUX_HOOK_H
#define RUNTIME_LINUX_HOOK_H

#define ARCPROF_HASH_FACTOR 0x2D5A9E37
#define ARCPROF_HASH_SHIFT 7

/* On x86-64 the offset is (caller * SHORT_FACTOR + callee) * 9 & mask, so that the hook fits in one
 * cache line. For each size of table, this factor spreads evenly spaced callers evenly. */
#define ARCPROF_HASH_SHORT_FACTOR 0x58A52

/* XSAVE's components for the upper parts of the ymm and zmm registers. */
#define ARCPROF_WIDE_VECTORS 0x44

#define ARCPROF_TABLE_MASK 16
#define ARCPROF_TABLE_SLOTS 32

#define ARCPROF_SLOT_CALLER 0
#define ARCPROF_SLOT_CALLEE __SIZEOF_POINTER__
#define ARCPROF_SLOT_COUNT (2 * __SIZEOF_POINTER__)
#define ARCPROF_SLOT_SIZE (4 * __SIZEOF_POINTER__)

#endif
