#include "runtime/firmware/stacks/walk.h"

#include "gmon/format/unwind_table_format.h"
#include "runtime/firmware/ports/lock.h"

enum {
    WORD = sizeof(uintptr_t),
/* The rule for code outside the table, as in a ROM. It describes a leaf function, which step()
 * accepts only as the first frame. */
#ifdef __XTENSA_WINDOWED_ABI__
    NO_RULE = 1,
#else
    NO_RULE = ARCPROF_LINK_IN_REGISTER,
#endif
    KNOWN_CALLS = 32,
    LEAST_FRAME = 8, /* no caller's frame fits in less */
    /* A walk that fails this near the top of its stack has met a scheduler's made-up caller. */
    START_UP_BYTES = 32,
};

extern const struct arcprof_unwind_header arcprof_unwind_table __attribute__((weak));

/* The address is kept in a variable, because code high in memory may be unable to form the address
 * 0 of a missing weak symbol. */
static const struct arcprof_unwind_header *const volatile linked_table = &arcprof_unwind_table;

ARCPROF_INLINE const void *at(const struct arcprof_unwind_header *table, uint32_t offset)
{
    return (const uint8_t *)table + offset;
}

/* Some chips can read their flash only in whole, aligned words. */
ARCPROF_INLINE uint32_t load_half(const uint16_t *half)
{
#ifdef __XTENSA__
    const volatile uint32_t *word = (const void *)(half - ((uintptr_t)half / 2 & 1));
    return *word >> ((uintptr_t)half & 2) * 8 & 0xFFFF;
#else
    return *half;
#endif
}

ARCPROF_INLINE uint32_t place_of(const uint16_t *row)
{
#ifdef __XTENSA__
    return load_half(row) & 0xFF;
#else
    return ((const struct arcprof_unwind_row *)row)->place;
#endif
}

enum arcprof_table_state arcprof_check_unwind_table(void)
{
    const struct arcprof_unwind_header *table = linked_table;
    if (!table || table->magic != ARCPROF_UNWIND_MAGIC)
        return ARCPROF_TABLE_MISSING;
    const struct arcprof_unwind_region *region = table->regions;
    for (; region < table->regions + table->region_count; region++) {
        uintptr_t address = (uintptr_t)region->start + region->checked_from;
        uint32_t checksum = 0;
        for (uintptr_t end = address + region->checked_size; address < end; address += 4)
            if (address - (uintptr_t)table >= table->size)
                checksum = arcprof_unwind_checksum(checksum, *(const volatile uint32_t *)address);
        if (checksum != region->checksum)
            return ARCPROF_TABLE_STALE;
    }
    return ARCPROF_TABLE_GOOD;
}

/* Returns the rule for `address`, or NO_RULE if that is not in the code. Otherwise it also sets
 * `function` to where the function starts, or the page if that is later. */
__attribute__((noinline)) static uint32_t arcprof_find_rule(uintptr_t address, uintptr_t *function)
{
    const struct arcprof_unwind_header *table = linked_table;
    const struct arcprof_unwind_region *region = table->regions;
    for (uint32_t left = table->region_count;; left--, region++) {
        if (left == 0)
            return NO_RULE;
        if (address - (uintptr_t)region->start < region->size)
            break;
    }
    uint32_t offset = (uint32_t)(address - (uintptr_t)region->start);
    const uint16_t *page =
        (const uint16_t *)at(table, region->pages) + offset / ARCPROF_UNWIND_PAGE;
    const uint16_t *rows = at(table, region->rows);
    /* The row before the page's first holds from the start of the page. */
    const uint16_t *before = rows + load_half(page) - 1, *row = before;
    offset %= ARCPROF_UNWIND_PAGE;
    for (uint32_t count = load_half(page + 1) - load_half(page); count > 0; count /= 2)
        if (place_of(row + (count + 1) / 2) <= offset / 2)
            row += (count + 1) / 2;
    uint32_t number = load_half(row) >> 8;
    if (number >= ARCPROF_UNWIND_ESCAPE)
        number = (number - ARCPROF_UNWIND_ESCAPE) << 8 | load_half(row - 1) >> 8;
    while (row > before && load_half(row) >> 8 >= table->first_rules)
        row--;
    *function = address - offset + (row > before ? 2 * place_of(row) : 0);
    return ((const uint32_t *)at(table, table->rules))[number];
}

/* Most samples share their outer frames with recent ones, so the rules of callers are kept. */
ARCPROF_INLINE uint32_t rule_of_call(uintptr_t return_address)
{
    static struct known_call {
        uintptr_t return_address;
        uint32_t rule;
    } known_calls[KNOWN_CALLS];
    struct known_call *known = &known_calls[return_address / 4 % KNOWN_CALLS];
    if (known->return_address != return_address) {
        /* A call has at least two bytes. */
        known->rule = arcprof_find_rule(return_address - 2, &known->return_address);
        known->return_address = return_address;
    }
    return known->rule;
}

/* The registers of one frame. */
struct registers {
    uintptr_t sp, link, frame;
};

#ifdef __XTENSA_WINDOWED_ABI__

/* Makes the processor write all the live register windows to their stacks. */
__attribute__((noinline)) static void arcprof_spill_windows(unsigned depth)
{
    if (depth > 0)
        arcprof_spill_windows(depth - 1);
    __asm__ volatile("" ::: "memory"); /* This keeps the call from becoming a jump. */
}

/* Here `link` is a frame's own a0, and its caller's a0 and a1 lie just below its stack pointer. At
 * `entry` the window is still the caller's, and the return address is in a8, which is `frame`. */
ARCPROF_INLINE bool step(struct registers *registers, uint32_t rule, bool is_first, uintptr_t top,
                         uintptr_t *return_address)
{
    uintptr_t encoded = registers->link;
    if (is_first && rule == ARCPROF_RULE_FROM_FRAME) {
        encoded = registers->frame;
    } else {
        const uintptr_t *below = (const uintptr_t *)registers->sp - 4;
        if (registers->sp >= top || registers->sp % WORD != 0 || (rule == NO_RULE && !is_first))
            return false;
        registers->link = below[0];
        registers->sp = below[1] > registers->sp && below[1] <= top ? below[1] : top;
    }
    /* The top two bits hold the size of the window. The true ones are those of the callee. */
    *return_address = encoded ? (*return_address & 0xC0000000) | (encoded & 0x3FFFFFFF) : 0;
    return true;
}

#else

/* Turns `registers` into the caller's, and sets `return_address`. Returns false, having read
 * nothing, unless all of the frame lies between the stack pointer and `top`. */
ARCPROF_INLINE bool step(struct registers *registers, uint32_t rule, bool is_first, uintptr_t top,
                         uintptr_t *return_address)
{
    uint32_t link_slot = rule & ARCPROF_RULE_SLOT_MASK;
    uint32_t frame_slot = rule >> ARCPROF_RULE_FRAME_SHIFT & ARCPROF_RULE_SLOT_MASK;
    uintptr_t base = rule & ARCPROF_RULE_FROM_FRAME ? registers->frame : registers->sp;
    uintptr_t end = base + (uintptr_t)(rule >> ARCPROF_RULE_SIZE_SHIFT) * ARCPROF_RULE_SIZE_UNIT;
    uintptr_t words = (end - registers->sp) / WORD;
    if (end < registers->sp || end > top || end % WORD != 0 || link_slot > words ||
        frame_slot > words)
        return false;
    if (link_slot != ARCPROF_LINK_IN_REGISTER)
        registers->link = *((const uintptr_t *)end - link_slot);
    else if (!is_first)
        return false;
    if (frame_slot != 0)
        registers->frame = *((const uintptr_t *)end - frame_slot);
    registers->sp = end;
#ifdef __arm__
    *return_address = registers->link & ~(uintptr_t)1; /* the Thumb bit */
#else
    *return_address = registers->link;
#endif
    return true;
}

#endif

/* True for what stands in place of a return address in the first frame of a task or handler. */
ARCPROF_INLINE bool ends_a_stack(uintptr_t return_address)
{
#ifdef ARCPROF_CORTEX_M
    /* That is 0, an EXC_RETURN value, or FNC_RETURN in a call from the secure state. */
    return -return_address <= 0x02000000;
#else
    return return_address == 0;
#endif
}

enum arcprof_walk_end arcprof_walk_stack(struct arcprof_walk *walk)
{
#ifdef __XTENSA_WINDOWED_ABI__
    arcprof_spill_windows(8);
#endif
    struct registers registers = {walk->sp, walk->link, walk->frame};
    uintptr_t address = walk->pc, top = walk->top;
    uint32_t rule = arcprof_find_rule(address, &walk->function);
    for (unsigned depth = 0;; rule = rule_of_call(address)) {
        uint32_t link = rule & ARCPROF_RULE_SLOT_MASK;
        walk->frames[depth] = address - 1;
        if (link > ARCPROF_LINK_MAX_SLOT) {
            walk->count = depth;
            if (link == ARCPROF_LINK_PROFILER)
                return ARCPROF_WALK_PROFILER;
            if (link == ARCPROF_LINK_OUTERMOST)
                return ARCPROF_WALK_WHOLE;
            break;
        }
        /* A caller counts only once its own frame has been found where the table says. */
        if (!step(&registers, rule, depth == 0, top, &address))
            break;
        walk->count = depth;
        if (ends_a_stack(address))
            return ARCPROF_WALK_WHOLE;
        if (top - registers.sp < LEAST_FRAME || depth++ == ARCPROF_MAX_CALLERS)
            break;
    }
    return top - registers.sp <= START_UP_BYTES ? ARCPROF_WALK_WHOLE : ARCPROF_WALK_CUT;
}
