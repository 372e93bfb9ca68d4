#include "runtime/linux/unwind/unwind.h"

#include "gmon/format/plan_format.h"
#include "runtime/linux/os/patcher.h"
#include "runtime/linux/unwind/expression.h"
#include "runtime/linux/unwind/frame_edge.h"
#include "runtime/linux/unwind/lookup.h"
#include "runtime/linux/unwind/machine.h"

#define WORD sizeof(uintptr_t)
/* A frame pointer farther than this from SP is taken for some other pointer. */
#define MAX_GUESSED_FRAME ((uintptr_t)1 << 20)
/* On AArch64 a frame record may lie anywhere in its frame. Elsewhere it lies at the top. */
#ifdef __aarch64__
#define RECORD_MAY_LIE_LOW true
#else
#define RECORD_MAY_LIE_LOW false
#endif

struct frame {
    uintptr_t pc, sp, fp;
    uintptr_t context; /* the mcontext_t of a frame that a signal interrupted; 0 for a caller */
    uintptr_t skipped; /* a function that a guess stepped over, on its way to this frame; or 0 */
    bool sp_is_low;    /* the callee's frame may go on above `sp` */
};

enum { REMEMBERED_CALLEES = 16 };

struct walk {
    struct arcprof_memory memory;
    arcprof_unwind_lookup *lookup;
    struct frame frame;
    /* The last frames that were left by their rules, since a signal or a guess. They lead back to
     * the value of any register other than SP and FP, in the rare case that a rule needs one. */
    struct callee {
        uintptr_t address, cfa, fp;
    } callees[REMEMBERED_CALLEES];
    size_t callee_count;
    uintptr_t innermost_context; /* that of the first of those frames, or 0 */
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

/* The address that a frame's rule is for. */
static uintptr_t address_of(const struct frame *frame)
{
    return frame->pc - (frame->context == 0);
}

/* True if the register that the rule follows still has the caller's value. GCC's rules for a
 * realigned frame overlook that its epilogue has restored the registers, FP last. */
static bool is_unchanged(const struct arcprof_rule *rule, uintptr_t fp, uintptr_t cfa)
{
    return rule->fp_location == ARCPROF_UNCHANGED ||
           (rule->fp_location == ARCPROF_AT_FP && fp >= cfa);
}

/* Looks for the value where the nearest callee saved it, and else in the interrupted context. */
static bool recover_register(struct walk *walk, unsigned column, uintptr_t *value)
{
    for (size_t count = walk->callee_count; count > 0; count--) {
        if (walk->callee_count - count == REMEMBERED_CALLEES)
            return false;
        const struct callee *callee = &walk->callees[(count - 1) % REMEMBERED_CALLEES];
        const struct arcprof_unwind_table *table = walk->lookup(callee->address);
        struct arcprof_fde fde;
        if (!table || !arcprof_fde_find(table, &walk->memory, callee->address, &fde))
            return false;
        struct arcprof_rule rule = arcprof_rule_at(&fde, callee->address, column);
        if (is_unchanged(&rule, callee->fp, callee->cfa))
            continue;
        uintptr_t base = rule.fp_location == ARCPROF_AT_FP ? callee->fp : callee->cfa;
        return (rule.fp_location == ARCPROF_AT_CFA || rule.fp_location == ARCPROF_AT_FP) &&
               arcprof_memory_word(&walk->memory, base + (uintptr_t)rule.fp_offset, value);
    }
    return read_context(&walk->memory, walk->innermost_context, column, value);
}

/* Reads a register of the present frame of the walk `context`. */
static bool read_register(void *context, unsigned column, uintptr_t *value)
{
    struct walk *walk = context;
    const struct frame *frame = &walk->frame;
    if (column == ARCPROF_SP_COLUMN) {
        *value = frame->sp;
        return !frame->sp_is_low;
    }
    if (column == ARCPROF_FP_COLUMN || column == ARCPROF_PC_COLUMN) {
        *value = column == ARCPROF_FP_COLUMN ? frame->fp : frame->pc;
        return true;
    }
    return arcprof_read_constant_register(column, value) || recover_register(walk, column, value);
}

static bool evaluate(struct walk *walk, int32_t offset, const uintptr_t *cfa, uintptr_t *value)
{
    struct arcprof_expression_scope scope = {&walk->memory, read_register, walk};
    return arcprof_expression_evaluate(&scope, address_of(&walk->frame) + (uintptr_t)offset, cfa,
                                       value);
}

static bool find_cfa(struct walk *walk, const struct arcprof_rule *rule, uintptr_t *cfa)
{
    const struct frame *frame = &walk->frame;
    if (rule->kind == ARCPROF_RULE_EXPRESSION)
        return evaluate(walk, rule->cfa_offset, NULL, cfa);
    if (frame->sp_is_low && rule->cfa_register != ARCPROF_FP_COLUMN) {
        *cfa = frame->fp - (uintptr_t)rule->fp_offset;
        return rule->fp_location == ARCPROF_AT_CFA;
    }
    uintptr_t base = rule->cfa_register == ARCPROF_FP_COLUMN ? frame->fp : frame->sp;
    if (rule->cfa_register != ARCPROF_FP_COLUMN && rule->cfa_register != ARCPROF_SP_COLUMN &&
        !read_register(walk, rule->cfa_register, &base))
        return false;
    *cfa = base + (uintptr_t)rule->cfa_offset;
    return true;
}

static bool read_unusual(struct walk *walk, uintptr_t cfa, uint8_t location, int32_t offset,
                         uintptr_t *value)
{
    switch (location) {
    case ARCPROF_AT_FP:
        return arcprof_memory_word(&walk->memory, walk->frame.fp + (uintptr_t)offset, value);
    case ARCPROF_AT_EXPRESSION:
        return evaluate(walk, offset, &cfa, value) &&
               arcprof_memory_word(&walk->memory, *value, value);
    case ARCPROF_IS_CFA:
        *value = cfa + (uintptr_t)offset;
        return true;
    case ARCPROF_IS_EXPRESSION:
        return evaluate(walk, offset, &cfa, value);
    case ARCPROF_IN_REGISTER:
        return read_context(&walk->memory, walk->frame.context, (unsigned)offset, value);
    default:
        return false;
    }
}

static inline bool read_saved(struct walk *walk, uintptr_t cfa, uint8_t location, int32_t offset,
                              uintptr_t *value)
{
    return location == ARCPROF_AT_CFA
               ? arcprof_memory_word(&walk->memory, cfa + (uintptr_t)offset, value)
               : read_unusual(walk, cfa, location, offset, value);
}

/* The caller's SP is the CFA. But glibc's rules for the lazy binder of AArch64 overlook the two
 * words that the PLT has pushed, and so put the return address above the CFA. */
static uintptr_t callers_sp(const struct arcprof_rule *rule, uintptr_t cfa)
{
    bool lies_above = rule->return_location == ARCPROF_AT_CFA && rule->return_offset == (int)WORD &&
                      rule->cfa_register == ARCPROF_SP_COLUMN;
    return lies_above ? cfa + 2 * WORD : cfa;
}

static bool follow_rule(struct walk *walk, const struct arcprof_rule *rule)
{
    struct frame *frame = &walk->frame;
    uintptr_t cfa, pc, fp = frame->fp;
    /* SP must rise, but an interrupted function may have no frame yet. */
    if (!find_cfa(walk, rule, &cfa) || cfa < frame->sp + (frame->context == 0) ||
        !read_saved(walk, cfa, rule->return_location, rule->return_offset, &pc))
        return false;
    /* A copy of a stack starts at SP. If FP's slot lies below that, an epilogue has popped it. */
    if (!is_unchanged(rule, fp, cfa) &&
        !read_saved(walk, cfa, rule->fp_location, rule->fp_offset, &fp) &&
        (rule->fp_location != ARCPROF_AT_CFA || cfa + (uintptr_t)rule->fp_offset >= frame->sp))
        fp = 0;
    walk->callees[walk->callee_count++ % REMEMBERED_CALLEES] =
        (struct callee){address_of(frame), cfa, frame->fp};
    *frame =
        (struct frame){.pc = arcprof_strip_signature(pc), .sp = callers_sp(rule, cfa), .fp = fp};
    return true;
}

static bool guess_from_frame_pointer(struct arcprof_memory *memory, const struct frame *frame,
                                     struct frame *caller)
{
    uintptr_t record = frame->fp + (uintptr_t)ARCPROF_FRAME_RECORD;
    *caller = (struct frame){.sp = record + 2 * WORD, .sp_is_low = RECORD_MAY_LIE_LOW};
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
    /* The link register may be left over from a call that this function made, and then points into
     * this same undescribed code. So it is believed only if it points into code that has rules. */
    if (guess_frameless(memory, frame, &frameless) && !(has_record && framed.pc == frameless.pc) &&
        arcprof_rule_for(frameless.pc, true, lookup, memory).kind <= ARCPROF_RULE_EXPRESSION) {
        *frame = frameless;
        return true;
    }
    if (!has_record)
        return false;
    /* Code without rules may leave FP alone, as musl does. The frame record then belongs to a
     * caller, which would be skipped. The call before the record's return address names it. */
    uintptr_t owner = arcprof_framed_callee(memory, framed.pc);
    if (owner != 0 && arcprof_rule_for(owner, false, lookup, memory).kind == ARCPROF_RULE_OFFSET)
        framed.skipped = owner;
    *frame = framed;
    return true;
}

/* The frame is left as it is unless the code's own instructions lead to a true return address. */
static bool leave_frame_edge(struct walk *walk)
{
    const struct frame callee = walk->frame;
    if (callee.context == 0)
        return false;
    struct arcprof_rule rule;
    enum arcprof_frame_edge edge = arcprof_rule_at_frame_edge(&walk->memory, callee.pc, &rule);
    if (edge != ARCPROF_NO_EDGE && follow_rule(walk, &rule) &&
        arcprof_rule_for(walk->frame.pc, true, walk->lookup, &walk->memory).kind <=
            ARCPROF_RULE_GUESS) {
        walk->frame.sp_is_low = edge == ARCPROF_RECORD_ONLY && RECORD_MAY_LIE_LOW;
        return true;
    }
    walk->frame = callee;
    return false;
}

/* Turns a frame in one of the stubs that count calls into the frame that it stands for. */
static void leave_stub(struct walk *walk)
{
    struct frame *frame = &walk->frame,
                 caller = {.sp = frame->sp + ARCPROF_STUB_FRAME_SIZE, .fp = frame->fp};
    struct arcprof_stub_state stub = arcprof_find_stub(address_of(frame));
    if (stub.kind == ARCPROF_STUB_RUNS_MOVED_CODE)
        frame->pc = stub.pc;
    if (stub.kind <= ARCPROF_STUB_RUNS_MOVED_CODE)
        return;
    if (stub.kind == ARCPROF_STUB_COUNTS_IN_FRAME) {
        arcprof_memory_word(&walk->memory, frame->sp + WORD, &caller.pc);
        caller.pc = arcprof_strip_signature(caller.pc);
    } else {
        frame->context = frame->context ? frame->context : walk->innermost_context;
        guess_frameless(&walk->memory, frame, &caller);
    }
    *frame = caller;
}

static bool is_guess(const struct arcprof_rule *rule)
{
    return rule->kind == ARCPROF_RULE_GUESS || rule->kind == ARCPROF_RULE_UNCONFIRMED;
}

static bool step(struct walk *walk, const struct arcprof_rule *rule)
{
    struct frame *frame = &walk->frame;
    if (rule->kind <= ARCPROF_RULE_EXPRESSION)
        return follow_rule(walk, rule);
    bool found = rule->kind == ARCPROF_RULE_SIGNAL
                     ? enter_context(&walk->memory, frame->sp + (uintptr_t)rule->cfa_offset, frame)
                     : is_guess(rule) && (leave_frame_edge(walk) ||
                                          guess_caller(&walk->memory, walk->lookup, frame));
    walk->callee_count = 0;
    walk->innermost_context = frame->context;
    return found;
}

size_t arcprof_unwind_from(uintptr_t registers, const struct arcprof_memory *memory,
                           arcprof_unwind_lookup *lookup, uintptr_t *frames, size_t capacity,
                           struct arcprof_walk_end *end)
{
    struct walk walk = {.memory = *memory, .lookup = lookup, .innermost_context = registers};
    const struct frame *frame = &walk.frame;
    enter_context(&walk.memory, registers, &walk.frame);
    leave_stub(&walk);

    struct arcprof_rule rule =
        arcprof_rule_for(frame->pc, frame->context == 0, lookup, &walk.memory);
    /* Unconfirmed frames count only once their frame pointers have led on to a true return address,
     * or have filled the array. */
    size_t count = 0, confirmed = 1;
    frames[count++] = frame->pc;
    while (count < capacity && step(&walk, &rule)) {
        bool was_guessed = is_guess(&rule);
        leave_stub(&walk);
        rule = arcprof_rule_for(frame->pc, frame->context == 0, lookup, &walk.memory);
        if (rule.kind == ARCPROF_RULE_COROUTINE || rule.kind == ARCPROF_RULE_NO_CALL ||
            (rule.kind == ARCPROF_RULE_UNCONFIRMED && !was_guessed))
            break;
        if (frame->skipped != 0 && count + 1 < capacity)
            frames[count++] = frame->skipped;
        frames[count++] = address_of(frame);
        if (rule.kind != ARCPROF_RULE_UNCONFIRMED || count == capacity)
            confirmed = count;
    }
    *end = (struct arcprof_walk_end){
        .cut = confirmed < count ||
               (rule.kind != ARCPROF_RULE_OUTERMOST && rule.kind != ARCPROF_RULE_COROUTINE),
        .lacks_fp = rule.kind == ARCPROF_RULE_OFFSET && rule.cfa_register == ARCPROF_FP_COLUMN &&
                    frame->fp == 0,
        .sp = frame->sp};
    return confirmed;
}

size_t arcprof_unwind(const ucontext_t *context, arcprof_unwind_lookup *lookup, uintptr_t *frames,
                      size_t capacity, bool *cut)
{
    /* The context is readable, and often on the first page of the stack. */
    uintptr_t registers = (uintptr_t)&context->uc_mcontext;
    struct arcprof_memory memory = {0};
    *arcprof_memory_slot(&memory, registers) = registers | (ARCPROF_SMALLEST_PAGE - 1);
    struct arcprof_walk_end end;
    size_t count = arcprof_unwind_from(registers, &memory, lookup, frames, capacity, &end);
    *cut = end.cut;
    return count;
}
