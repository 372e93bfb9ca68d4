/* The rows of --inlines. With stacks an inlined function has one row for its whole module. Without
 * them it has one for each function that holds a copy, since only that tells whose time it is. */
#include "analyzer/graph/rows.h"

struct inlined {
    uint32_t host; /* GMON_NONE with stacks */
    uint32_t row;
};

static bool is_same_function(const struct builder *builder, uint32_t row, uint32_t module,
                             const struct inline_frame *frame)
{
    struct source_position declared = DETAILS(builder->graph, row)->position;
    return ROW(builder, row)->module == module && declared.file == frame->declared.file &&
           declared.line == frame->declared.line &&
           strcmp(ROW(builder, row)->raw_name, frame->name) == 0;
}

static uint32_t row_of_frame(struct builder *builder, const struct place *place, uint32_t host,
                             const struct inline_frame *frame)
{
    struct inlined key = {.host = builder->graph->measured ? GMON_NONE : host};
    uint64_t hash = row_hash(row_hash(g_str_hash(frame->name), key.host),
                             row_hash((uintptr_t)frame->declared.file, frame->declared.line));
    struct row_probe probe = row_index_probe(&builder->inlined_index, hash);
    while (row_index_next(&builder->inlined_index, &probe)) {
        struct inlined known = g_array_index(builder->inlined, struct inlined, probe.row);
        if (known.host == key.host && is_same_function(builder, known.row, place->module, frame))
            return known.row;
    }
    key.row = add_row(builder, ROW_INLINED, frame->name, place);
    set_row_position(builder, key.row, frame->declared);
    row_index_insert(&builder->inlined_index, &probe, builder->inlined->len);
    g_array_append_val(builder->inlined, key);
    if (key.host != GMON_NONE)
        arc_between(builder, host, key.row);
    return key.row;
}

uint32_t inlined_row(struct builder *builder, const struct place *place, uint32_t host,
                     GArray *rows)
{
    if (!builder->inlined) {
        builder->inlined = g_array_new(false, false, sizeof(struct inlined));
        builder->inline_chain = g_array_new(false, false, sizeof(struct inline_frame));
    }
    GArray *chain = g_array_set_size(builder->inline_chain, 0);
    image_inline_chain(place->image, place->address, chain);
    for (guint i = 0; i < chain->len; i++) {
        const struct inline_frame *frame = &g_array_index(chain, struct inline_frame, i);
        /* The part that a compiler splits off a function may be inlined back into it. */
        if (strcmp(frame->name, ROW(builder, host)->raw_name) == 0)
            continue;
        host = row_of_frame(builder, place, host, frame);
        if (rows)
            g_array_append_val(rows, host);
    }
    return host;
}
