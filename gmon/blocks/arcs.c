/* ARCS blocks: how often each call site called each function. */
#include "gmon/blocks/block_types.h"
#include "gmon/blocks/decoder.h"
#include "gmon/blocks/encoder.h"
#include "gmon/blocks/merger.h"

enum { MODULE_FIELDS_SIZE = 8, RESOLVED_ENTRY_SIZE = 32 };

static size_t least_entry_size(const struct gmon_table *table)
{
    return table->head.address_size + gmon_table_pair_size(table) +
           (table->resolved ? MODULE_FIELDS_SIZE : 0);
}

static void read_entries(struct gmon_decoder *decoder, const struct gmon_table *table)
{
    const struct gmon_thread_id *owner =
        gmon_profile_thread_id(decoder->profile, table->head.owner);
    uint32_t space = owner ? owner->space : 0;
    size_t word = table->head.address_size, modules = 2 * word + table->head.count_size;
    for (size_t i = 0; i < table->count; i++) {
        struct gmon_arc arc = {.callee = gmon_table_field(table, i, word, word)};
        if (arc.callee == 0 && !table->resolved)
            continue;
        arc.caller = gmon_table_field(table, i, 0, word);
        arc.count = gmon_table_field(table, i, 2 * word, table->head.count_size);
        arc.may_be_incomplete = table->head.block.flags & ARCPROF_ARCS_INCOMPLETE;
        arc.thread = owner ? owner->thread : GMON_NONE;
        if (table->resolved) {
            arc.caller_module =
                gmon_decoder_module(decoder, gmon_table_field(table, i, modules, 4));
            arc.callee_module =
                gmon_decoder_module(decoder, gmon_table_field(table, i, modules + 4, 4));
        } else {
            arc.caller_module = gmon_decoder_resolve(decoder, space, &arc.caller);
            arc.callee_module = gmon_decoder_resolve(decoder, space, &arc.callee);
        }
        /* A runtime's slot keeps its addresses after a reset or a drain, so a count of 0 is no
         * arc. */
        if (arc.count != 0 || table->resolved)
            g_array_append_val(decoder->profile->arcs, arc);
    }
}

static bool read_arcs(struct gmon_decoder *decoder, const struct gmon_block *block, GError **error)
{
    struct gmon_table table;
    if (!gmon_table_open(&table, decoder, block, least_entry_size, error))
        return false;
    read_entries(decoder, &table);
    decoder->arc_slots = table.count;
    return true;
}

/* Writes a table for each stretch of arcs of one thread and kind, so that the arcs keep their
 * order. */
static void write_arcs(const struct gmon_encoder *encoder, const struct gmon_profile *profile)
{
    for (guint i = 0, end = 0; i < profile->arcs->len;) {
        uint32_t thread = GMON_ARC(profile, i)->thread;
        bool may_be_incomplete = GMON_ARC(profile, i)->may_be_incomplete;
        while (end < profile->arcs->len && end - i < GMON_MAX_ENTRIES &&
               GMON_ARC(profile, end)->thread == thread &&
               GMON_ARC(profile, end)->may_be_incomplete == may_be_incomplete)
            end++;
        gmon_encode_flagged_table_head(
            encoder,
            (struct arcprof_table_block){.block.flags =
                                             may_be_incomplete ? ARCPROF_ARCS_INCOMPLETE : 0,
                                         .entry_size = RESOLVED_ENTRY_SIZE,
                                         .owner = gmon_encode_thread_id(thread)},
            end - i);
        for (; i < end; i++) {
            const struct gmon_arc *arc = GMON_ARC(profile, i);
            arcprof_stream_uint(encoder->writer, arc->caller, 8);
            gmon_encode_pair(encoder, arc->callee, arc->count);
            arcprof_stream_uint(encoder->writer, arc->caller_module, 4);
            arcprof_stream_uint(encoder->writer, arc->callee_module, 4);
        }
    }
}

static inline bool is_same_arc(const void *sum, uint32_t row, const void *key)
{
    const struct gmon_arc *a = GMON_ARC((const struct gmon_profile *)sum, row), *b = key;
    return a->caller == b->caller && a->callee == b->callee && a->thread == b->thread &&
           a->caller_module == b->caller_module && a->callee_module == b->callee_module;
}

static uint32_t find_or_add_arc(struct gmon_merger *merger, const struct gmon_arc *arc)
{
    GArray *arcs = merger->sum->arcs;
    uint64_t hash = row_hash(arc->caller ^ (uint64_t)arc->thread << 32,
                             arc->callee ^ (uint64_t)arc->callee_module << 32);
    uint32_t row =
        row_index_find_or_add(&merger->arcs.index, hash, is_same_arc, merger->sum, arc, arcs->len);
    if (row == arcs->len)
        g_array_append_vals(arcs, arc, 1);
    return row;
}

static void merge_arcs(struct gmon_merger *merger, struct gmon_addend *addend)
{
    const struct gmon_profile *profile = addend->profile, *sum = merger->sum;
    row_index_reserve(&merger->arcs.index, profile->arcs->len);
    uint32_t row = 0;
    for (guint i = 0; i < profile->arcs->len; i++, row++) {
        struct gmon_arc arc = *GMON_ARC(profile, i);
        arc.caller_module = gmon_addend_module(addend, arc.caller_module);
        arc.callee_module = gmon_addend_module(addend, arc.callee_module);
        arc.thread = arc.thread == GMON_NONE ? GMON_NONE : addend->threads[arc.thread];
        /* Runs of one program tend to list their arcs in one order, so try the next row first. */
        if (row >= sum->arcs->len || !is_same_arc(sum, row, &arc))
            row = find_or_add_arc(merger, &arc);
        GMON_ARC(sum, row)->may_be_incomplete |= arc.may_be_incomplete;
        gmon_totals_add(&merger->arcs, row, addend, arc.count);
    }
}

static void round_arcs(struct gmon_merger *merger)
{
    for (guint i = 0; i < merger->sum->arcs->len; i++)
        GMON_ARC(merger->sum, i)->count = gmon_round_total(&merger->calls, merger->arcs.values[i]);
}

const struct gmon_block_type gmon_arcs_type = {
    .type = ARCPROF_BLOCK_ARCS,
    .head = &gmon_table_head,
    .read = read_arcs,
    .write = write_arcs,
    .merge = merge_arcs,
    .finish_merging = round_arcs,
};
