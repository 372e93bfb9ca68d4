#include "runtime/linux/unwind/unwind.h"

#include "runtime/linux/unwind/lookup.h"
#include "runtime/linux/unwind/machine.h"

#define WORD sizeof(uintptr_t)
/* A frame pointer farther than this from SP is taken for some other pointer. */
#define MAX_GUESSED_FRAME ((uintptr_t)1 << 20)

struct frame {
    uintptr_t pc, sp, fp;
    uintptr_t context; /* the mcontext_t of a frame that a signal interrupted; 0 for a caller */
    uintptr_t skipped; /* a function that a guess stepped over, on its way to this frame; or 0 */
    bool sp_is_low;    /* the callee's frame may go on above `sp` */
};

static uintptr_t context_register(const ucontext_t *context, unsigned column)
{
    size_t offset = 0;
    arcprof_register_offset(column, &offset);
    return *(const uintptr_t *)((const char *)&context->uc_mcontext + offset);
}

uintptr_t arcprof_context_pc(const ucontext_t *context)
{
    return context_register(context, ARCPROF_PC_COLUMN);
}

uintptr_t arcprof_context_sp(const ucontext_t *context)
{
    return context_register(context, ARCPROF_SP_COLUMN);
}

static bool read_context(struct arcprof_memory *memory, uintptr_t context, unsigned column,
                         uintptr_t *value)
{
    size_t offset;
    return context != 0 && arcprof_register_offset(column, &offset) &&
           arcprof_memory_word(memory, context + offset, value);
}

static bool enter_context(struct arcprof_memory *memory, uintptr_t context, struct frame *frame)
{
    *frame = (struct frame){.context = context};
    return read_context(memory, context, ARCPROF_PC_COLUMN, &frame->pc) &&
           read_context(memory, context, ARCPROF_SP_COLUMN, &frame->sp) &&
           read_context(memory, context, ARCPROF_FP_COLUMN, &frame->fp);
}

static bool find_cfa(struct arcprof_memory *memory, const struct frame *frame,
                     const struct arcprof_rule *rule, uintptr_t *cfa)
{
    uintptr_t base;
    if (rule->cfa_register == ARCPROF_FP_COLUMN) {
        base = frame->fp;
    } else if (frame->sp_is_low) {
        *cfa = frame->fp - (uintptr_t)rule->fp_offset;
        return rule->fp_place == ARCPROF_AT_CFA;
    } else if (rule->cfa_register == ARCPROF_SP_COLUMN) {
        base = frame->sp;
    } else if (!read_context(memory, frame->context, rule->cfa_register, &base)) {
        return false;
    }
    *cfa = base + (uintptr_t)rule->cfa_offset;
    return rule->kind == ARCPROF_RULE_OFFSET || arcprof_memory_word(memory, *cfa, cfa);
}

static inline bool read_saved(struct arcprof_memory *memory, const struct frame *frame,
                              uintptr_t cfa, uint8_t place, int32_t offset, uintptr_t *value)
{
    if (place == ARCPROF_AT_CFA)
        return arcprof_memory_word(memory, cfa + (uintptr_t)offset, value);
    if (place == ARCPROF_AT_FP)
        return arcprof_memory_word(memory, frame->fp + (uintptr_t)offset, value);
    return place == ARCPROF_IN_REGISTER &&
           read_context(memory, frame->context, (unsigned)offset, value);
}

static bool follow_rule(struct arcprof_memory *memory, const struct arcprof_rule *rule,
                        struct frame *frame)
{
    uintptr_t cfa;
    uintptr_t pc;
    uintptr_t fp = frame->fp;
    /* SP must rise, but an interrupted function may have no frame yet. */
    if (!find_cfa(memory, frame, rule, &cfa) || cfa < frame->sp + (frame->context == 0) ||
        !read_saved(memory, frame, cfa, rule->return_place, rule->return_offset, &pc))
        return false;
    /* GCC's rules for a realigned frame overlook that its epilogue has restored FP. */
    bool is_restored = rule->fp_place == ARCPROF_AT_FP && fp >= cfa;
    if (rule->fp_place != ARCPROF_UNCHANGED && !is_restored &&
        !read_saved(memory, frame, cfa, rule->fp_place, rule->fp_offset, &fp))
        fp = 0;
    *frame = (struct frame){.pc = arcprof_strip_signature(pc), .sp = cfa, .fp = fp};
    return true;
}

static bool guess_from_frame_pointer(struct arcprof_memory *memory, const struct frame *frame,
                                     struct frame *caller)
{
    uintptr_t record = frame->fp + (uintptr_t)ARCPROF_FRAME_RECORD;
    *caller = (struct frame){.sp = record + 2 * WORD};
#ifdef __aarch64__
    caller->sp_is_low = true; /* the record may lie anywhere in its frame */
#endif
    if (record - frame->sp > MAX_GUESSED_FRAME ||
        !arcprof_memory_word(memory, record, &caller->fp) ||
        !arcprof_memory_word(memory, record + WORD, &caller->pc))
        return false;
    caller->pc = arcprof_strip_signature(caller->pc);
    return true;
}

/* A stub or a small assembly routine has no frame, and the frame pointer would skip its caller. */
static bool guess_frameless(struct arcprof_memory *memory, const struct frame *frame,
                            struct frame *caller)
{
    *caller = (struct frame){.sp = frame->sp, .fp = frame->fp};
#ifdef ARCPROF_LINK_COLUMN
    bool found = read_context(memory, frame->context, ARCPROF_LINK_COLUMN, &caller->pc);
#else
    bool found = frame->context != 0 && arcprof_memory_word(memory, frame->sp, &caller->pc);
    caller->sp += WORD;
#endif
    caller->pc = arcprof_strip_signature(caller->pc);
    return found;
}

static bool guess_caller(struct arcprof_memory *memory, arcprof_unwind_lookup *lookup,
                         struct frame *frame)
{
    struct frame framed;
    struct frame frameless;
    bool has_record = guess_from_frame_pointer(memory, frame, &framed);
    /* A link register that the function has saved, or has used for a call of its own, is no sign
     * of a missing frame. So the caller must be other code: code that has rules. */
    if (guess_frameless(memory, frame, &frameless) && !(has_record && framed.pc == frameless.pc) &&
        arcprof_rule_for(frameless.pc, true, lookup, memory).kind <= ARCPROF_RULE_INDIRECT) {
        *frame = frameless;
        return true;
    }
    if (!has_record)
        return false;
    /* Code without rules may leave FP alone, as musl does. The record is then a caller's, and the
     * call that made it tells whose. */
    uintptr_t owner = arcprof_framed_callee(memory, framed.pc);
    if (owner != 0 && arcprof_rule_for(owner, false, lookup, memory).kind == ARCPROF_RULE_OFFSET)
        framed.skipped = owner;
    *frame = framed;
    return true;
}

static bool step(struct arcprof_memory *memory, arcprof_unwind_lookup *lookup,
                 const struct arcprof_rule *rule, struct frame *frame)
{
    if (rule->kind <= ARCPROF_RULE_INDIRECT)
        return follow_rule(memory, rule, frame);
    if (rule->kind == ARCPROF_RULE_SIGNAL)
        return enter_context(memory, frame->sp + (uintptr_t)rule->cfa_offset, frame);
    return rule->kind == ARCPROF_RULE_GUESS && guess_caller(memory, lookup, frame);
}

size_t arcprof_unwind(const ucontext_t *context, arcprof_unwind_lookup *lookup, uintptr_t *frames,
                      size_t capacity, bool *cut)
{
    struct arcprof_memory memory = {0};
    /* The context is readable, and often on the first page of the stack. */
    uintptr_t registers = (uintptr_t)&context->uc_mcontext;
    *arcprof_memory_slot(&memory, registers) = registers | (ARCPROF_SMALLEST_PAGE - 1);
    struct frame frame;
    enter_context(&memory, registers, &frame);

    struct arcprof_rule rule = arcprof_rule_for(frame.pc, false, lookup, &memory);
    size_t count = 0;
    frames[count++] = frame.pc;
    while (count < capacity && step(&memory, lookup, &rule, &frame)) {
        bool is_return = frame.context == 0;
        rule = arcprof_rule_for(frame.pc, is_return, lookup, &memory);
        if (rule.kind == ARCPROF_RULE_COROUTINE || rule.kind == ARCPROF_RULE_NO_CALL)
            break;
        if (frame.skipped != 0 && count + 1 < capacity)
            frames[count++] = frame.skipped;
        frames[count++] = frame.pc - is_return;
    }
    *cut = rule.kind != ARCPROF_RULE_OUTERMOST && rule.kind != ARCPROF_RULE_COROUTINE;
    return count;
}
