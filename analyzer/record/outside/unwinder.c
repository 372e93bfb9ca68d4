#include "analyzer/record/outside/unwinder.h"

#include "analyzer/record/outside/frame_pointer.h"
#include "runtime/linux/unwind/unwind.h"

enum {
    LARGEST_VARIABLE_FRAME = 128 << 10, /* how far above SP a frame's record is looked for */
    CACHED_FUNCTIONS = 256,
    ENTRY_CODE_SIZE = 128,
};

/* The loader's first instructions run the libraries' constructors, and have no unwind data. */
static bool is_entry_code(struct address_space *space, uint64_t address)
{
    const struct mapping *mapping = address_space_find(space, address);
    return mapping && mapping->file &&
           address - mapping->bias - mapping->file->entry < ENTRY_CODE_SIZE;
}

static struct arcprof_walk_end walk(struct address_space *space, const struct registers *registers,
                                    struct stack *stack)
{
    struct arcprof_walk_end end;
    stack->count =
        arcprof_unwind_from(remote_memory_place_registers(registers), &(struct arcprof_memory){0},
                            remote_memory_table, stack->frames, DEEPEST_STACK, &end);
    stack->is_cut = end.cut && !is_entry_code(space, stack->frames[stack->count - 1]);
    return end;
}

/* The search for the frame pointer of the function at which a walk stopped. */
struct search {
    struct address_space *space;
    struct registers registers;
    uintptr_t start, size; /* of the function */
    size_t known_count;    /* of the frames up to it */
};

/* Reading all of a function's code is slow, so the answers are kept. */
static bool has_fixed_frame(const struct search *search, uintptr_t *frame_size)
{
    static struct known_frame {
        uint64_t key;
        uintptr_t frame_size;
        bool is_fixed;
    } known[CACHED_FUNCTIONS];
    uint64_t key = row_hash(search->space->hash, search->start);
    struct known_frame *entry = &known[(key >> 32) % CACHED_FUNCTIONS];
    if (entry->key != key)
        entry->is_fixed = find_frame_size(search->start, search->size, &entry->frame_size);
    entry->key = key;
    *frame_size = entry->frame_size;
    return entry->is_fixed;
}

/* Returns whether the walk then gets past the function. */
static bool walk_with(struct search *search, uintptr_t fp, struct stack *stack)
{
    search->registers.by_column[ARCPROF_FP_COLUMN] = fp;
    walk(search->space, &search->registers, stack);
    return stack->count > search->known_count;
}

/* A frame's unused parts hold the records of earlier calls, which may lead up the stack just as
 * well as its own. So a record is believed only if its call goes to this function. Returns the
 * first from which the walk is whole, or else the last, or 0. */
static uintptr_t scan_for_record(struct search *search, uintptr_t sp, struct stack *stack)
{
    uintptr_t found = 0, returns_to;
    for (uintptr_t fp = sp; fp - sp < LARGEST_VARIABLE_FRAME; fp += sizeof fp) {
        uintptr_t slot = fp + (uintptr_t)ARCPROF_FRAME_RECORD + sizeof fp;
        if (!arcprof_memory_word(NULL, slot, &returns_to))
            break;
        if (!address_space_find(search->space, returns_to) ||
            find_callee(returns_to) != search->start || !walk_with(search, fp, stack))
            continue;
        found = fp;
        if (!stack->is_cut)
            break;
    }
    return found;
}

/* No function that the walk has passed saved FP, so the register still has the value that is
 * needed. A frame of fixed size gives it, unless the function has pushed arguments. */
static void recover_frame_pointer(struct address_space *space, const struct registers *registers,
                                  uintptr_t sp, struct stack *stack)
{
    uintptr_t address = stack->frames[stack->count - 1], frame_size;
    const struct arcprof_unwind_table *table = remote_memory_table(address);
    struct arcprof_fde fde;
    if (!table || !arcprof_fde_find(table, NULL, address, &fde))
        return;
    struct search search = {space, *registers, fde.start, fde.size, stack->count};
    bool is_fixed = has_fixed_frame(&search, &frame_size);
    if (!is_fixed || !walk_with(&search, sp + frame_size, stack))
        walk_with(&search, scan_for_record(&search, sp + (is_fixed ? frame_size : 0), stack),
                  stack);
}

void unwind_blocked(struct address_space *space, const struct registers *registers,
                    struct stack_copy top, struct stack *stack)
{
    remote_memory_use(space, top, true);
    struct arcprof_walk_end end = walk(space, registers, stack);
    if (end.lacks_fp && stack->count < DEEPEST_STACK)
        recover_frame_pointer(space, registers, end.sp, stack);
}

static bool find_go_frame(struct address_space *space, uint64_t address, struct go_frame *frame)
{
    const struct mapping *mapping = address_space_find(space, address);
    return mapping && mapping->file && mapping->file->go.bytes &&
           go_table_find(&mapping->file->go, address - mapping->bias, frame);
}

/* The place in `chain` of the stack's last frame, or `length`. In a recursion the address comes
 * several times in both. */
static size_t find_join(const struct stack *stack, const uint64_t *chain, size_t length)
{
    uintptr_t last = stack->frames[stack->count - 1];
    size_t repeats = 0, place = 0;
    for (size_t i = 0; i < stack->count; i++)
        repeats += stack->frames[i] == last;
    while (place < length && (chain[place] - (place > 0) != last || --repeats > 0))
        place++;
    return place;
}

static void continue_go_stack(struct address_space *space, const uint64_t *chain, size_t length,
                              struct stack *stack)
{
    struct go_frame frame;
    if (!find_go_frame(space, stack->frames[stack->count - 1], &frame))
        return;
    for (size_t i = find_join(stack, chain, length) + 1;
         i < length && stack->is_cut && stack->count < DEEPEST_STACK &&
         find_go_frame(space, chain[i] - 1, &frame);
         i++) {
        stack->frames[stack->count++] = (uintptr_t)chain[i] - 1;
        stack->is_cut = frame.kind != GO_FRAME_OUTERMOST;
    }
}

void unwind_sample(struct address_space *space, const struct registers *registers,
                   struct stack_copy copy, const uint64_t *chain, size_t chain_length,
                   struct stack *stack)
{
    remote_memory_use(space, copy, false);
    walk(space, registers, stack);
    if (stack->is_cut)
        continue_go_stack(space, chain, chain_length, stack);
}
