#include "analyzer/unwind/rules.h"

#include "analyzer/base/address_order.h"
#include "gmon/format/unwind_table_format.h"

static const struct frame_state unknown_state = {.kind = FRAME_UNKNOWN};

/* One pass over a routine, in the order of its addresses. */
struct pass {
    const struct firmware *firmware;
    struct cfi *cfi;
    const struct routine *routine;
    GArray *rows;
    GHashTable *at_targets; /* from a branch target's offset to the struct frame_state there */

    struct frame_state state;        /* before the next instruction, if control falls into it */
    struct frame_state previous;     /* before the last instruction */
    struct frame_state stated;       /* by the compiler, for the last instruction */
    struct frame_state largest;      /* so far; the likeliest state in the routine's body */
    enum flow flow;                  /* of the last instruction */
    unsigned conditional_count;      /* of the next instructions */
    bool link_is_lost;               /* a call has overwritten the return address */
    bool may_return, ends_exception; /* by any instruction so far */
};

static bool is_known(struct frame_state state)
{
    return state.kind == FRAME_FROM_SP || state.kind == FRAME_FROM_FRAME;
}

static bool fits(int64_t value, int64_t unit, int64_t most)
{
    return value >= 0 && value % unit == 0 && value / unit <= most;
}

static uint32_t encode(struct frame_state state, unsigned word)
{
    if (state.kind == FRAME_OUTERMOST)
        return ARCPROF_LINK_OUTERMOST;
    if (!is_known(state) || !fits(state.size, ARCPROF_RULE_SIZE_UNIT, ARCPROF_RULE_MAX_SIZE) ||
        !fits(state.link_slot, word, ARCPROF_LINK_MAX_SLOT) ||
        !fits(state.frame_slot, word, ARCPROF_RULE_SLOT_MASK))
        return ARCPROF_LINK_UNKNOWN;
    return (uint32_t)(state.link_slot / word) |
           (uint32_t)(state.frame_slot / word) << ARCPROF_RULE_FRAME_SHIFT |
           (state.kind == FRAME_FROM_FRAME ? ARCPROF_RULE_FROM_FRAME : 0U) |
           (uint32_t)(state.size / ARCPROF_RULE_SIZE_UNIT) << ARCPROF_RULE_SIZE_SHIFT;
}

static void add_row(GArray *rows, uint64_t start, uint32_t rule, bool starts_routine)
{
    struct rule_row row = {start, rule, starts_routine};
    if (starts_routine || g_array_index(rows, struct rule_row, rows->len - 1).rule != rule)
        g_array_append_val(rows, row);
}

/* A slot below the stack pointer has been popped, so its value is back in the register. */
static struct frame_state without_popped_slots(struct frame_state state)
{
    if (state.kind == FRAME_FROM_SP && state.link_slot > state.size)
        state.link_slot = 0;
    if (state.kind == FRAME_FROM_SP && state.frame_slot > state.size)
        state.frame_slot = 0;
    return state;
}

static struct frame_state state_after(struct frame_state state, const struct effect *effect)
{
    /* Once the epilogue restores the frame register, only the stack pointer can be the base. */
    if (state.kind == FRAME_FROM_FRAME && effect->frame_load.happens) {
        state.kind = FRAME_FROM_SP;
        state.size = effect->frame_load.offset + state.frame_slot;
    }
    if (state.kind != FRAME_FROM_SP)
        return state;
    if (effect->link_store.happens && state.link_slot == 0)
        state.link_slot = state.size - effect->link_store.offset;
    if (effect->frame_store.happens && state.frame_slot == 0)
        state.frame_slot = state.size - effect->frame_store.offset;
    state.size -= effect->sp_change;
    /* Thumb-1 may pop the return address into a register that the runtime does not get. */
    bool loses_link = effect->pops_without_link && state.link_slot > state.size;
    return effect->loses_sp || loses_link ? unknown_state : without_popped_slots(state);
}

static const struct frame_state *state_at_target(const struct pass *pass, uint64_t address)
{
    return g_hash_table_lookup(pass->at_targets, GUINT_TO_POINTER(address - pass->routine->start));
}

static bool falls_through(enum flow flow)
{
    return flow == FLOW_NEXT || flow == FLOW_CALL || flow == FLOW_BRANCH;
}

/* Sets the pass's state to the best that is known for the instruction at `address`. */
static void choose_state(struct pass *pass, uint64_t address, bool is_call)
{
    struct frame_state stated = {0};
    bool is_stated = cfi_state_at(pass->cfi, address, &stated);
    bool is_news = is_stated && !frame_states_equal(stated, pass->stated);
    const struct frame_state *at_target = state_at_target(pass, address);
    /* A call may never return, and then only a branch leads to what follows it. */
    if (at_target && (!falls_through(pass->flow) || (pass->flow == FLOW_CALL && !is_news)))
        pass->state = *at_target;
    else if (is_news || (is_stated && !falls_through(pass->flow)))
        pass->state = without_popped_slots(stated);
    else if (!falls_through(pass->flow))
        pass->state = pass->largest;
    /* Exceptions rely on what the compiler states at a call, so there it is always right. */
    if (is_call && is_stated && !is_known(pass->state))
        pass->state = stated;
    pass->stated = stated;
}

static void follow_flow(struct pass *pass, const struct effect *effect, uint64_t address)
{
    const struct routine *routine = pass->routine;
    if (effect->flow == FLOW_CALL) {
        const struct routine *callee = firmware_routine_at(pass->firmware, effect->target);
        if (callee && callee->is_pushing_hook) {
            pass->state = pass->previous;
        } else if (pass->state.link_slot == 0 && pass->state.kind != FRAME_OUTERMOST) {
            pass->link_is_lost = true;
            pass->state = unknown_state;
        }
    } else if (effect->flow == FLOW_BRANCH || effect->flow == FLOW_JUMP) {
        if (effect->target < routine->start || effect->target >= routine->end)
            pass->may_return = true;
        else if (effect->target > address && is_known(pass->state))
            g_hash_table_insert(pass->at_targets, GUINT_TO_POINTER(effect->target - routine->start),
                                g_memdup2(&pass->state, sizeof pass->state));
    }
    pass->may_return |= effect->flow == FLOW_INDIRECT || effect->flow == FLOW_RETURN;
    pass->ends_exception |= effect->flow == FLOW_TRAP_RETURN;
}

static void step(struct pass *pass, const struct effect *effect, uint64_t address, bool is_first)
{
    bool is_conditional = effect->is_conditional || pass->conditional_count > 0;
    pass->conditional_count = MAX(effect->conditional_after + 1, pass->conditional_count) - 1;
    choose_state(pass, address, effect->flow == FLOW_CALL);
    struct frame_state before = pass->state;
    if (effect->flow == FLOW_RETURN && !is_conditional)
        before = (struct frame_state){0};
    if (is_known(before) && before.size >= pass->largest.size)
        pass->largest = before;
    follow_flow(pass, effect, address);
    bool loses_link = is_known(before) && !is_known(pass->state);
    add_row(pass->rows, address,
            encode(loses_link ? unknown_state : before, pass->firmware->machine.word_size),
            is_first);
    pass->previous = before;
    pass->flow = is_conditional ? FLOW_NEXT : effect->flow;
    if (!is_conditional)
        pass->state = state_after(pass->state, effect);
}

static struct effect decode_at(const struct firmware *firmware, const struct code_section *section,
                               effect_decoder *decode, uint64_t address)
{
    uint64_t word = gmon_load_uint(section->bytes + (address - section->start),
                                   MIN(4, section->end - address), false);
    return decode(&firmware->machine, (uint32_t)word, address);
}

/* Returns where the instruction after that at `address` starts. Xtensa pads with single bytes after
 * a jump, so what seems to be an instruction may hold the target of a branch. */
static uint64_t next_instruction(const struct pass *pass, uint64_t address, unsigned size)
{
    for (unsigned offset = 1; offset < size; offset++)
        if (state_at_target(pass, address + offset))
            return address + offset;
    return address + size;
}

/* Returns false if the routine is a windowed one, whose rows this does not add. */
static bool follow_routine(struct pass *pass, const struct code_section *section)
{
    const struct encoding_change *changes = (const void *)section->encodings->data;
    guint first_row = pass->rows->len;
    for (uint64_t address = pass->routine->start; address < pass->routine->end;) {
        uint32_t rank = address_rank(section->encodings, address);
        if (!changes[rank - 1].decode) {
            address = rank < section->encodings->len ? changes[rank].start : section->end;
            continue;
        }
        struct effect effect =
            decode_at(pass->firmware, section, changes[rank - 1].decode, address);
        if (effect.flow == FLOW_ENTRY && address == pass->routine->start)
            return false;
        uint64_t next = next_instruction(pass, address, effect.size);
        if (next == address + effect.size)
            step(pass, &effect, address, pass->rows->len == first_row);
        address = next;
    }
    return true;
}

void rules_of_routine(const struct firmware *firmware, struct cfi *cfi,
                      const struct code_section *section, const struct routine *routine,
                      GArray *rows)
{
    enum { ENTRY_SIZE = 3 };
    if (routine->is_profiler) {
        add_row(rows, routine->start, ARCPROF_LINK_PROFILER, true);
        return;
    }
    g_autoptr(GHashTable) at_targets = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    struct pass pass = {firmware, cfi, routine, rows, at_targets, .flow = FLOW_NEXT};
    guint first_row = rows->len;
    if (!follow_routine(&pass, section)) {
        add_row(rows, routine->start, ARCPROF_RULE_FROM_FRAME, true);
        add_row(rows, routine->start + ENTRY_SIZE, 0, false);
    } else if (pass.ends_exception || (pass.link_is_lost && !pass.may_return)) {
        /* Start-up code, a trap's entry, or a function that never returns and so keeps no link. */
        g_array_set_size(rows, first_row + 1);
        g_array_index(rows, struct rule_row, first_row).rule = ARCPROF_LINK_OUTERMOST;
    }
}
