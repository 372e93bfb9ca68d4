/* Graphviz: the functions with the most time, and few enough arcs to follow by eye. The
 * colour of a box is its total time, and the size of its text is its self time. */
#include "analyzer/base/sort.h"
#include "analyzer/report/encoding/escape.h"
#include "analyzer/report/export/exports.h"
#include "analyzer/report/export/short_name.h"

#include <math.h>

#define MIN_NODES 24 /* however light, so that a small program is drawn whole */
#define NODES_BY_SELF 16
#define MAX_NODES 48
#define MAX_EDGES 72 /* more than the nodes, each of which keeps one caller */
#define LEAST_NODE_SHARE 0.005
#define LEAST_EDGE_SHARE 0.002
#define NAME_COLUMNS 40
#define NAME_LINES 3

struct edge {
    uint32_t caller, callee;
    const struct arc *arc; /* NULL if it stands for a chain of calls that is not drawn */
    double weight;
};

struct drawing {
    struct text_writer *out;
    const struct graph *graph;
    uint32_t nodes[MAX_NODES], node_count, exported_count;
    bool *drawn; /* by row */
    GArray *edges;
    double whole; /* of the weights */
};

static double fraction(double part, double whole)
{
    return whole > 0 ? CLAMP(part / whole, 0, 1) : 0;
}

/* Without samples, calls are all there is to go by. */
static double row_weight(const struct graph *graph, uint32_t index)
{
    const struct graph_row *row = &graph->rows[index];
    return graph->graph_total > 0 ? graph_row_total(row) : (double)graph_row_all_calls(row);
}

/* An arc within a cycle has no time, so it is ranked by its part of the callee's calls. */
static double arc_weight(const struct graph *graph, const struct arc *arc)
{
    if (graph_arc_total(graph, arc) > 0)
        return graph_arc_total(graph, arc);
    if (graph->measured && graph->graph_total > 0)
        return 0;
    return row_weight(graph, arc->callee) *
           fraction((double)arc->count, (double)graph_row_all_calls(&graph->rows[arc->callee]));
}

static double self_weight(const struct graph *graph, uint32_t index)
{
    return graph->graph_total > 0 ? graph->rows[index].graph_self : row_weight(graph, index);
}

/* Adds the heaviest rows not yet drawn, up to `most` nodes in all. Past `fewest`, none is light. */
static void add_nodes(struct drawing *drawing, double (*weight)(const struct graph *, uint32_t),
                      uint32_t fewest, uint32_t most)
{
    const struct graph *graph = drawing->graph;
    uint32_t *nodes = drawing->nodes, first = drawing->node_count, count = first;
    for (uint32_t row = 0; row < graph->row_count; row++) {
        if (drawing->drawn[row] || !graph_row_is_exported(graph, row))
            continue;
        uint32_t slot = count;
        for (; slot > first && weight(graph, nodes[slot - 1]) < weight(graph, row); slot--)
            if (slot < most)
                nodes[slot] = nodes[slot - 1];
        if (slot < most)
            nodes[slot] = row;
        count = MIN(count + 1, most);
    }
    while (count > fewest && weight(graph, nodes[count - 1]) < drawing->whole * LEAST_NODE_SHARE)
        count--;
    for (uint32_t i = first; i < count; i++)
        drawing->drawn[nodes[i]] = true;
    drawing->node_count = count;
}

static void choose_nodes(struct drawing *drawing)
{
    for (uint32_t row = 0; row < drawing->graph->row_count; row++) {
        if (graph_row_is_exported(drawing->graph, row)) {
            drawing->exported_count++;
            drawing->whole += self_weight(drawing->graph, row);
        }
    }
    /* By total time alone, a long chain of wrappers would crowd out the work at its end. */
    add_nodes(drawing, self_weight, 0, NODES_BY_SELF);
    add_nodes(drawing, row_weight, MIN_NODES, MAX_NODES);
}

/* The heaviest arc into `callee` from a row that is not in `seen`. NULL if there is none. */
static const struct arc *heaviest_arc_into(const struct graph *graph, uint32_t callee,
                                           GHashTable *seen)
{
    const struct graph_row *row = &graph->rows[callee];
    const struct arc *heaviest = NULL;
    for (uint32_t i = 0; i < row->in_count; i++) {
        const struct arc *arc = &graph->arcs[graph->arcs_in[row->first_in + i]];
        if ((!heaviest || arc_weight(graph, arc) > arc_weight(graph, heaviest)) &&
            !g_hash_table_contains(seen, GUINT_TO_POINTER(arc->caller)))
            heaviest = arc;
    }
    return heaviest;
}

/* Ties a node to the nearest drawn function up its heaviest chain of callers, so that none floats
 * free. Returns the arc, if that is a direct one. */
static const struct arc *add_main_edge(struct drawing *drawing, uint32_t callee)
{
    enum { LONGEST_CHAIN = 256 };
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (uint32_t at = callee; g_hash_table_size(seen) < LONGEST_CHAIN;) {
        g_hash_table_add(seen, GUINT_TO_POINTER(at));
        const struct arc *arc = heaviest_arc_into(drawing->graph, at, seen);
        if (!arc)
            break;
        if (drawing->drawn[arc->caller]) {
            struct edge edge = {arc->caller, callee, at == callee ? arc : NULL, HUGE_VAL};
            g_array_append_val(drawing->edges, edge);
            return edge.arc;
        }
        at = arc->caller;
    }
    return NULL;
}

static int heavier_first(const void *left, const void *right)
{
    const struct edge *a = left, *b = right;
    return COMPARE(b->weight, a->weight);
}

static void choose_edges(struct drawing *drawing)
{
    const struct graph *graph = drawing->graph;
    double least =
        drawing->node_count < drawing->exported_count ? drawing->whole * LEAST_EDGE_SHARE : 0;
    for (uint32_t n = 0; n < drawing->node_count; n++) {
        const struct graph_row *row = &graph->rows[drawing->nodes[n]];
        const struct arc *main_arc = add_main_edge(drawing, drawing->nodes[n]);
        for (uint32_t i = 0; i < row->in_count; i++) {
            const struct arc *arc = &graph->arcs[graph->arcs_in[row->first_in + i]];
            struct edge edge = {arc->caller, arc->callee, arc, arc_weight(graph, arc)};
            if (arc != main_arc && drawing->drawn[arc->caller] && edge.weight >= least)
                g_array_append_val(drawing->edges, edge);
        }
    }
    g_array_sort(drawing->edges, heavier_first);
    g_array_set_size(drawing->edges, MIN(drawing->edges->len, MAX_EDGES));
}

/* Inside a quoted string, in at most `max_lines` lines of `columns` characters. */
static void write_text(struct text_writer *out, const char *text, unsigned columns,
                       unsigned max_lines)
{
    g_autoptr(GString) line = g_string_new(NULL);
    escape_line(line, text, "");
    unsigned count = 0;
    for (const char *at = line->str; *at; at = g_utf8_next_char(at), count++) {
        if (count == columns * max_lines) {
            text_string(out, "...");
            break;
        }
        if (count > 0 && count % columns == 0)
            text_string(out, "\\n");
        if (*at == '"' || *at == '\\')
            text_char(out, '\\');
        text_bytes(out, at, (size_t)(g_utf8_next_char(at) - at));
        if (*at == '&') /* Graphviz reads entities */
            text_string(out, "amp;");
    }
}

static void write_whole_text(struct text_writer *out, const char *text)
{
    enum { LONGEST_STRING = 2000 }; /* characters: Graphviz refuses a string over 16 KiB */
    write_text(out, text, LONGEST_STRING, 1);
}

/* From a cool grey through amber to red. `lightness` is 1 for a fill and less for a line. */
static void write_colour(struct text_writer *out, const char *key, double share, double lightness)
{
    static const double stops[3][3] = {{236, 240, 245}, {255, 221, 140}, {247, 129, 102}};
    double along = sqrt(share) * 2;
    int stop = along >= 1;
    text_printf(out, " %s=\"#", key);
    for (int i = 0; i < 3; i++) {
        double level = stops[stop][i] + (stops[stop + 1][i] - stops[stop][i]) * (along - stop);
        text_printf(out, "%02x", (unsigned)(level * lightness));
    }
    text_char(out, '"');
}

static void write_time(const struct drawing *drawing, const char *before, double time)
{
    const struct graph *graph = drawing->graph;
    text_printf(drawing->out, "%s%.2f (%.1f%%)", before, time / graph->metric.rate,
                100 * fraction(time, graph->graph_total));
}

static void write_calls(struct text_writer *out, const char *before, uint64_t calls)
{
    if (calls)
        text_printf(out, "%s%" G_GUINT64_FORMAT " call%s", before, calls, calls == 1 ? "" : "s");
}

static void write_node(const struct drawing *drawing, uint32_t index)
{
    const struct graph *graph = drawing->graph;
    const struct graph_row *row = &graph->rows[index];
    struct text_writer *out = drawing->out;
    text_printf(out, "  n%u [label=\"", index);
    g_autofree char *short_name = short_name_new(graph_row_name(graph, index));
    write_text(out, short_name ? short_name : graph_row_name(graph, index), NAME_COLUMNS,
               NAME_LINES);
    if (graph->graph_total > 0) {
        write_time(drawing, "\\ntotal ", graph_row_total(row));
        write_time(drawing, "\\nself ", row->graph_self);
    }
    write_calls(out, "\\n", graph_row_all_calls(row));
    if (graph_function(graph, index)->may_be_incomplete)
        text_string(out, INCOMPLETE_MARK);
    text_string(out, "\" tooltip=\"");
    write_whole_text(out, graph_row_name(graph, index));
    text_printf(out, "\" fontsize=%.0f",
                11 + 14 * sqrt(fraction(row->graph_self, graph->graph_total)));
    double share = fraction(row_weight(graph, index), drawing->whole);
    write_colour(out, "fillcolor", share, 1);
    write_colour(out, "color", share, 0.7);
    text_string(out, "];\n");
}

static void write_edge(const struct drawing *drawing, const struct edge *edge)
{
    const struct graph *graph = drawing->graph;
    struct text_writer *out = drawing->out;
    double weight = edge->arc ? arc_weight(graph, edge->arc) : row_weight(graph, edge->callee);
    double share = fraction(weight, drawing->whole);
    text_printf(out, "  n%u -> n%u [penwidth=%.1f", edge->caller, edge->callee, 1 + 4 * share);
    write_colour(out, "color", share, 0.7);
    if (!edge->arc) {
        text_string(out, " style=dashed];\n");
        return;
    }
    double time = graph_arc_total(graph, edge->arc);
    text_string(out, " label=\"");
    if (time > 0)
        text_printf(out, " %.1f%%", 100 * fraction(time, graph->graph_total));
    write_calls(out, time > 0 ? "\\n " : " ", edge->arc->count);
    text_string(out, "\"];\n");
}

static void write_heading(const struct drawing *drawing)
{
    const struct graph *graph = drawing->graph;
    struct text_writer *out = drawing->out;
    text_string(out, "digraph profile {\n  graph [fontname=Helvetica labelloc=t nodesep=0.2 "
                     "ranksep=0.3 label=\"");
    write_whole_text(out, export_program_name(graph));
    text_printf(out, ": %.2f ", graph->graph_total / graph->metric.rate);
    write_whole_text(out, graph->metric.unit);
    text_printf(out, "\\n%u of %u functions; totals %s\"];\n", drawing->node_count,
                drawing->exported_count,
                graph->measured ? "measured from stacks" : ESTIMATED_LABEL);
    text_string(out, "  node [fontname=Helvetica shape=box style=\"filled,rounded\"];\n"
                     "  edge [fontname=Helvetica fontsize=10 arrowsize=0.7];\n");
}

bool report_write_dot(const struct graph *graph, const struct report_options *options, FILE *stream,
                      GError **error)
{
    (void)options, (void)error;
    g_autoptr(TextWriter) out = text_writer_new(stream);
    g_autoptr(GArray) edges = g_array_new(false, false, sizeof(struct edge));
    g_autofree bool *drawn = g_new0(bool, graph->row_count);
    struct drawing drawing = {.out = out, .graph = graph, .drawn = drawn, .edges = edges};
    choose_nodes(&drawing);
    choose_edges(&drawing);
    write_heading(&drawing);
    for (uint32_t i = 0; i < drawing.node_count; i++)
        write_node(&drawing, drawing.nodes[i]);
    for (guint i = 0; i < edges->len; i++)
        write_edge(&drawing, &g_array_index(edges, struct edge, i));
    text_string(out, "}\n");
    return true;
}
