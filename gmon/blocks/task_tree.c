/* TASK_TREE blocks: firmware's stacks, which are read as threads and frames. */
#include "gmon/base/fraction.h"
#include "gmon/blocks/block_types.h"
#include "gmon/blocks/decoder.h"
#include "gmon/format/task_tree_format.h"

#define ROOT_FIELD(tree, root, member)                                                             \
    load(tree, (root) + offsetof(struct arcprof_root, member),                                     \
         sizeof((struct arcprof_root *)NULL)->member)
#define NODE_FIELD(tree, node, member)                                                             \
    load(tree, (node) + (tree)->word + offsetof(struct arcprof_node_fields, member),               \
         sizeof((struct arcprof_node_fields *)NULL)->member)

static const struct gmon_field tree_fields[] = {
    GMON_INTEGER_FIELD(struct arcprof_task_tree_block, rate),
    GMON_INTEGER_FIELD(struct arcprof_task_tree_block, bin_count),
    GMON_INTEGER_FIELD(struct arcprof_task_tree_block, root_count),
    GMON_INTEGER_FIELD(struct arcprof_task_tree_block, table_state),
    GMON_INTEGER_FIELD(struct arcprof_task_tree_block, used),
    GMON_INTEGER_FIELD(struct arcprof_task_tree_block, interrupts),
    GMON_INTEGER_FIELD(struct arcprof_task_tree_block, ticks),
    GMON_INTEGER_FIELD(struct arcprof_task_tree_block, unbounded),
};

static const struct gmon_block_head tree_head =
    GMON_BLOCK_HEAD(struct arcprof_task_tree_block, tree_fields);

/* Where frames are added: below a frame, or with GMON_NONE as the outermost of a thread. */
struct parent {
    uint32_t thread, frame;
};

/* Samples that found the tree full below `ancestor`. */
struct overflow {
    struct parent ancestor;
    uint64_t weight;
};

struct tree {
    struct gmon_decoder *decoder;
    struct arcprof_task_tree_block head;
    size_t word;
    const uint8_t *bins, *roots, *nodes;
    uint32_t *threads;      /* by root; GMON_NONE for an empty one */
    struct parent *by_node; /* from node 1; the thread is GMON_NONE for a node that was left out */
    GArray *overflows;      /* struct overflow */
    struct parent orphans;  /* see parent_of_orphans(); the thread is GMON_NONE until needed */
};

static uint64_t load(const struct tree *tree, const uint8_t *bytes, size_t size)
{
    return gmon_load_uint(bytes, size, tree->decoder->cursor->big_endian);
}

static struct parent add_frame(const struct tree *tree, struct parent parent, uint64_t address,
                               bool is_mark, uint64_t weight)
{
    struct gmon_profile *profile = tree->decoder->profile;
    struct gmon_frame frame = {address, weight, is_mark ? GMON_MODULE_MARK : GMON_EXECUTABLE,
                               parent.frame, parent.thread};
    GMON_THREAD(profile, parent.thread)->samples += weight;
    return (struct parent){parent.thread, g_array_append_val(profile->frames, frame)->len - 1};
}

static void name_exception(struct gmon_thread *thread, unsigned number)
{
    static const char *const names[16] = {
        [2] = "NMI",        [3] = "HardFault",   [4] = "MemManage", [5] = "BusFault",
        [6] = "UsageFault", [7] = "SecureFault", [11] = "SVCall",   [12] = "DebugMonitor",
        [14] = "PendSV",    [15] = "SysTick",
    };
    if (number >= G_N_ELEMENTS(names))
        g_snprintf(thread->name, sizeof thread->name, "IRQ%zu", number - G_N_ELEMENTS(names));
    else if (names[number])
        g_strlcpy(thread->name, names[number], sizeof thread->name);
}

static uint32_t add_thread(const struct tree *tree, const uint8_t *root)
{
    unsigned kind = (unsigned)ROOT_FIELD(tree, root, kind);
    if (kind == ARCPROF_ROOT_EMPTY)
        return GMON_NONE;
    struct gmon_thread thread = {
        .rate = tree->head.rate,
        .threads = 1,
        .is_main = kind == ARCPROF_ROOT_MAIN,
        .kind = kind >= ARCPROF_ROOT_INTERRUPT ? ARCPROF_THREAD_INTERRUPT
                : kind == ARCPROF_ROOT_IDLE    ? ARCPROF_THREAD_IDLE
                                               : ARCPROF_THREAD_TASK,
    };
    memcpy(thread.name, root, sizeof((struct arcprof_root *)NULL)->name);
    if (kind == ARCPROF_ROOT_OTHERS) {
        g_strlcpy(thread.name, "<others>", sizeof thread.name);
    } else if (kind > ARCPROF_ROOT_INTERRUPT) {
        name_exception(&thread, kind - ARCPROF_ROOT_INTERRUPT);
        thread.start = ROOT_FIELD(tree, root, handler) & ~(uint64_t)1; /* the Thumb bit */
    }
    return gmon_catalog_thread(tree->decoder->catalog, &thread);
}

static void note_overflow(struct tree *tree, struct parent ancestor, uint64_t weight)
{
    if (weight > 0)
        g_array_append_vals(tree->overflows, &(struct overflow){ancestor, weight}, 1);
}

static void read_root(struct tree *tree, size_t index)
{
    const uint8_t *root = tree->roots + index * sizeof(struct arcprof_root);
    struct parent outermost = {tree->threads[index] = add_thread(tree, root), GMON_NONE};
    if (outermost.thread == GMON_NONE)
        return;
    note_overflow(tree, outermost, ROOT_FIELD(tree, root, overflow));
    if (ROOT_FIELD(tree, root, profiler) > 0)
        add_frame(tree, outermost, ARCPROF_MARK_PROFILER, true, ROOT_FIELD(tree, root, profiler));
}

/* Where a log lacks the outer nodes of some stacks, their inner ones still say where the time went.
 * Their task is unknown, so they go below a cut in a thread of their own. */
static struct parent parent_of_orphans(struct tree *tree)
{
    if (tree->orphans.thread == GMON_NONE) {
        struct gmon_thread thread = {.rate = tree->head.rate,
                                     .threads = 1,
                                     .kind = ARCPROF_THREAD_TASK,
                                     .name = "<unknown>"};
        struct parent outermost = {gmon_catalog_thread(tree->decoder->catalog, &thread), GMON_NONE};
        tree->orphans = add_frame(tree, outermost, ARCPROF_MARK_CUT, true, 0);
    }
    return tree->orphans;
}

/* A dump that was taken while recording went on may hold half a node, or none for a parent. */
static struct parent find_parent(const struct tree *tree, uint32_t field, size_t index)
{
    size_t number = field & ARCPROF_MAX_NODES;
    if (field & ARCPROF_PARENT_IS_ROOT)
        return (struct parent){number < tree->head.root_count ? tree->threads[number] : GMON_NONE,
                               GMON_NONE};
    return number - 1 < index ? tree->by_node[number - 1] : (struct parent){GMON_NONE, GMON_NONE};
}

static struct parent read_node(struct tree *tree, size_t index)
{
    const uint8_t *node = tree->nodes + index * (tree->word + sizeof(struct arcprof_node_fields));
    uint64_t address = load(tree, node, tree->word), weight = NODE_FIELD(tree, node, weight);
    uint32_t field = (uint32_t)NODE_FIELD(tree, node, parent);
    struct parent parent = find_parent(tree, field, index);
    if (parent.thread == GMON_NONE && address != 0 && field != 0 && tree->decoder->profile->partial)
        parent = parent_of_orphans(tree);
    if (parent.thread == GMON_NONE || address == 0) {
        tree->decoder->profile->run.lost_samples += weight;
        return (struct parent){GMON_NONE, GMON_NONE};
    }
    if (field & ARCPROF_NODE_IS_LEAF)
        return add_frame(tree, parent, address + NODE_FIELD(tree, node, offset), false, weight);
    struct parent added = add_frame(tree, parent, address, address == ARCPROF_MARK_CUT, 0);
    note_overflow(tree, added, weight);
    return added;
}

/* The runtime knows how many of the samples that found the tree full belong to each ancestor, and
 * how many to each PC, but not which go together. So each ancestor gets its share of each PC,
 * rounded so that both totals stay exact. A mark between them stands for the missing frames. */
static void share_overflows(const struct tree *tree)
{
    uint64_t left[ARCPROF_MAX_OVERFLOW_BINS], total = 0;
    for (size_t bin = 0; bin < tree->head.bin_count; bin++)
        total += left[bin] =
            MIN(load(tree, tree->bins + (2 * bin + 1) * tree->word, tree->word), UINT32_MAX);
    for (guint i = 0; i < tree->overflows->len && total > 0; i++) {
        const struct overflow *overflow = &g_array_index(tree->overflows, struct overflow, i);
        struct parent gap = add_frame(tree, overflow->ancestor, ARCPROF_MARK_CUT, true, 0);
        uint64_t weight = MIN(overflow->weight, total);
        gmon_wide carry = gmon_wide_unsigned(total / 2);
        for (size_t bin = 0; bin < tree->head.bin_count; bin++) {
            carry = gmon_wide_add_product(carry, gmon_wide_unsigned(left[bin]), weight);
            struct gmon_wide_division part = gmon_wide_divide(carry, gmon_wide_unsigned(total));
            uint64_t share = part.quotient.low;
            carry = part.rest;
            left[bin] -= share;
            if (share > 0)
                add_frame(tree, gap, load(tree, tree->bins + 2 * bin * tree->word, tree->word),
                          false, share);
        }
        total -= weight;
        tree->decoder->profile->run.sampling |= ARCPROF_RUN_TREE_FULL;
    }
}

static uint64_t path_of(const struct gmon_profile *profile, uint32_t frame)
{
    g_autoptr(GArray) inward = g_array_new(false, false, sizeof(uint32_t));
    for (; frame != GMON_NONE; frame = GMON_FRAME(profile, frame)->parent)
        g_array_append_val(inward, frame);
    uint64_t path = 0;
    for (guint i = inward->len; i-- > 0;)
        path = gmon_extend_path(path, GMON_FRAME(profile, g_array_index(inward, uint32_t, i)));
    return path;
}

static void read_deepest_stack(const struct tree *tree, size_t index, size_t node_count)
{
    struct gmon_profile *profile = tree->decoder->profile;
    const uint8_t *root = tree->roots + index * sizeof(struct arcprof_root);
    size_t deepest = ROOT_FIELD(tree, root, deepest);
    GMON_THREAD(profile, tree->threads[index])->deepest = (struct gmon_deepest_stack){
        (uint32_t)ROOT_FIELD(tree, root, stack_bytes), (uint32_t)ROOT_FIELD(tree, root, stack_size),
        deepest - 1 < node_count ? path_of(profile, tree->by_node[deepest - 1].frame) : 0};
}

/* Sets the totals that follow from the thread's number of samples. */
static void finish_thread(const struct tree *tree, uint32_t index)
{
    struct gmon_profile *profile = tree->decoder->profile;
    struct gmon_thread *thread = GMON_THREAD(profile, index);
    gmon_wide scaled = gmon_wide_multiply(gmon_wide_unsigned(thread->samples), 1000000000);
    thread->cpu_ns = gmon_wide_divide(scaled, gmon_wide_unsigned(tree->head.rate)).quotient.low;
    if (!(profile->run.sampling & ARCPROF_RUN_DITHERED) &&
        gmon_counts_keep_step(tree->head.interrupts, tree->head.ticks))
        thread->in_step_samples = thread->samples;
}

/* The head says how many samples were taken. In a whole dump the nodes may have fewer only because
 * recording went on while it was sent. */
static void count_missing_samples(const struct tree *tree)
{
    struct gmon_profile *profile = tree->decoder->profile;
    uint64_t missing = tree->head.interrupts;
    for (guint i = 0; i < profile->threads->len; i++)
        missing -= MIN(missing, GMON_THREAD(profile, i)->samples);
    profile->run.lost_samples = MAX(profile->run.lost_samples, missing);
}

static void read_parts(struct tree *tree, size_t node_count)
{
    g_autofree uint32_t *threads = tree->threads = g_new0(uint32_t, tree->head.root_count);
    g_autofree struct parent *by_node = tree->by_node = g_new0(struct parent, node_count);
    g_autoptr(GArray) overflows = g_array_new(false, false, sizeof(struct overflow));
    tree->overflows = overflows;
    for (size_t i = 0; i < tree->head.root_count; i++)
        read_root(tree, i);
    for (size_t i = 0; i < node_count; i++)
        by_node[i] = read_node(tree, i);
    share_overflows(tree);
    for (size_t i = 0; i < tree->head.root_count; i++) {
        if (threads[i] != GMON_NONE) {
            read_deepest_stack(tree, i, node_count);
            finish_thread(tree, threads[i]);
        }
    }
    if (tree->orphans.thread != GMON_NONE)
        finish_thread(tree, tree->orphans.thread);
    if (tree->decoder->profile->partial)
        count_missing_samples(tree);
}

static bool read_tree(struct gmon_decoder *decoder, const struct gmon_block *block, GError **error)
{
    struct tree tree = {.decoder = decoder,
                        .word = decoder->profile->target.word_size,
                        .orphans.thread = GMON_NONE};
    gmon_decoder_load(decoder, block, &tree.head.block);
    size_t size;
    const uint8_t *body = gmon_decoder_body(decoder, block, &size);
    size_t roots = sizeof(struct arcprof_table_block) + 2 * tree.word * tree.head.bin_count;
    size_t nodes = roots + tree.head.root_count * sizeof(struct arcprof_root);
    if (tree.head.rate == 0 || tree.head.bin_count > ARCPROF_MAX_OVERFLOW_BINS ||
        tree.head.root_count > ARCPROF_MAX_ROOTS || nodes > size)
        return gmon_decoder_damaged(decoder, block, "the tree of stacks has an impossible shape",
                                    error);
    /* One full tree can make millions of frames, so a small file must not hold many trees. */
    if (decoder->has_task_tree)
        return gmon_decoder_damaged(decoder, block, "there is a second tree of stacks", error);
    decoder->has_task_tree = true;
    tree.bins = body + sizeof(struct arcprof_table_block);
    tree.roots = body + roots;
    tree.nodes = body + nodes;
    read_parts(&tree, MIN((size - nodes) / (tree.word + sizeof(struct arcprof_node_fields)),
                          ARCPROF_MAX_NODES));
    decoder->profile->run.sampling |=
        (tree.head.table_state == ARCPROF_TABLE_MISSING ? ARCPROF_RUN_TABLE_MISSING : 0) |
        (tree.head.table_state == ARCPROF_TABLE_STALE ? ARCPROF_RUN_TABLE_STALE : 0) |
        (tree.head.unbounded > 0 ? ARCPROF_RUN_UNBOUNDED : 0) |
        (tree.head.ticks > 0 ? ARCPROF_RUN_TICKS_COUNTED : 0);
    return true;
}

const struct gmon_block_type gmon_task_tree_type = {
    .type = ARCPROF_BLOCK_TASK_TREE,
    .head = &tree_head,
    .read = read_tree,
};
