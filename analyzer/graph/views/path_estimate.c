#include "analyzer/graph/views/path_estimate.h"

#include "analyzer/base/sort.h"

#include <stdlib.h>

#define LEAST_SHARE (1.0 / 20000)
#define MAX_DEPTH 64
/* Past this many paths, a function gets only its heaviest. */
#define PATH_BUDGET 200000
#define NOISE 1e-9

/* One path to a label, and the part of the label's time that goes that way. */
struct route {
    double share;
    uint32_t node; /* that of its caller, until extend() adds its own */
    uint32_t depth;
};

struct route_range {
    uint32_t first, count;
};

struct estimate {
    const struct graph *graph;
    GArray *nodes, *routes;
    struct route_range *routes_to; /* by label; heaviest first */
    double least;
};

/* The routes to one label while they are gathered. Until make_routes(), their shares are times. */
struct arrivals {
    uint32_t first;
    double time;
    struct route heaviest_dropped;
};

#define ROUTE(estimate, i) (&g_array_index((estimate)->routes, struct route, i))
#define NODE(estimate, i) (&g_array_index((estimate)->nodes, struct path_node, i))

/* The label that callers of `row` call: its cycle's, if it is in one. */
static uint32_t component_of(const struct graph *graph, uint32_t row)
{
    uint32_t cycle = graph->rows[row].cycle;
    return cycle == GMON_NONE ? row : graph->row_count + cycle;
}

static double arc_time(const struct graph *graph, uint32_t arc)
{
    return time_total(graph->estimate.arcs[arc]);
}

static bool carries_time(const struct graph *graph, uint32_t arc)
{
    return arc_time(graph, arc) > 0 && component_of(graph, graph->arcs[arc].caller) !=
                                           component_of(graph, graph->arcs[arc].callee);
}

static void offer(struct estimate *estimate, struct arrivals *arrivals, struct route route)
{
    arrivals->time += route.share;
    if (route.share >= estimate->least && estimate->routes->len < PATH_BUDGET)
        g_array_append_val(estimate->routes, route);
    else if (route.share > arrivals->heaviest_dropped.share)
        arrivals->heaviest_dropped = route;
}

/* Spreads `time` over the routes to `caller`. What is too light stays with the heaviest. */
static void arrive_from(struct estimate *estimate, struct arrivals *arrivals, uint32_t caller,
                        double time)
{
    struct route_range range = estimate->routes_to[caller];
    if (range.count == 0)
        return;
    struct route heaviest = *ROUTE(estimate, range.first);
    heaviest.share = time;
    for (uint32_t i = 1; i < range.count && estimate->routes->len < PATH_BUDGET - 1; i++) {
        struct route route = *ROUTE(estimate, range.first + i);
        route.share *= time;
        if (route.share < estimate->least)
            break;
        heaviest.share -= route.share;
        offer(estimate, arrivals, route);
    }
    offer(estimate, arrivals, heaviest);
}

static void arrive_by_arcs(struct estimate *estimate, struct arrivals *arrivals, uint32_t row)
{
    const struct graph *graph = estimate->graph;
    for (uint32_t i = 0; i < graph->rows[row].in_count; i++) {
        uint32_t arc = graph->arcs_in[graph->rows[row].first_in + i];
        if (carries_time(graph, arc))
            arrive_from(estimate, arrivals, graph->arcs[arc].caller, arc_time(graph, arc));
    }
}

static int heavier_first(const void *left, const void *right)
{
    const struct route *a = left, *b = right;
    return a->share != b->share ? COMPARE(b->share, a->share) : COMPARE(a->node, b->node);
}

static uint32_t add_node(struct estimate *estimate, uint32_t parent, uint32_t label, double self)
{
    struct path_node node = {parent, label, GMON_NONE, PATH_NO_ADDRESS, self};
    g_array_append_val(estimate->nodes, node);
    return estimate->nodes->len - 1;
}

static void extend(struct estimate *estimate, struct route *route, uint32_t label, double self)
{
    uint32_t parent = route->node;
    if (route->depth > MAX_DEPTH)
        parent = NODE(estimate, parent)->parent;
    else if (route->depth++ == MAX_DEPTH)
        parent = add_node(estimate, parent, path_gap_label(estimate->graph), 0);
    route->node = add_node(estimate, parent, label, self * route->share);
}

/* Turns the arrivals into the routes to `label`. Time that no caller explains starts a path. */
static void make_routes(struct estimate *estimate, struct arrivals *arrivals, uint32_t label,
                        double self, double total)
{
    if (!(total > 0))
        return;
    if (total - arrivals->time > total * NOISE)
        offer(estimate, arrivals, (struct route){total - arrivals->time, GMON_NONE, 0});
    if (estimate->routes->len == arrivals->first)
        g_array_append_val(estimate->routes, arrivals->heaviest_dropped);

    uint32_t count = estimate->routes->len - arrivals->first;
    struct route *routes = ROUTE(estimate, arrivals->first);
    qsort(routes, count, sizeof *routes, heavier_first);
    double kept = 0;
    for (uint32_t i = 0; i < count; i++)
        kept += routes[i].share;
    routes[0].share += arrivals->time - kept;
    for (uint32_t i = 0; i < count; i++) {
        routes[i].share /= arrivals->time;
        extend(estimate, &routes[i], label, self);
    }
    estimate->routes_to[label] = (struct route_range){arrivals->first, count};
}

static void route_row(struct estimate *estimate, uint32_t label)
{
    struct time_split time = estimate->graph->estimate.rows[label];
    struct arrivals arrivals = {.first = estimate->routes->len};
    if (estimate->graph->rows[label].cycle == GMON_NONE)
        arrive_by_arcs(estimate, &arrivals, label);
    else
        arrive_from(estimate, &arrivals, component_of(estimate->graph, label), time_total(time));
    make_routes(estimate, &arrivals, label, time.self, time_total(time));
}

static void route_cycle(struct estimate *estimate, uint32_t label)
{
    const struct graph *graph = estimate->graph;
    const struct graph_cycle *cycle = &graph->cycles[label - graph->row_count];
    struct arrivals arrivals = {.first = estimate->routes->len};
    for (uint32_t i = 0; i < cycle->member_count; i++)
        arrive_by_arcs(estimate, &arrivals, graph->members[cycle->first_member + i]);
    make_routes(estimate, &arrivals, label, 0,
                time_total(graph->estimate.cycles[label - graph->row_count]));
}

/* Visits each label once all its callers have their routes. */
static void route_all(struct estimate *estimate)
{
    const struct graph *graph = estimate->graph;
    uint32_t labels = path_gap_label(graph), ready_count = 0;
    g_autofree uint32_t *waits_for = g_new0(uint32_t, labels), *ready = g_new(uint32_t, labels);
    for (uint32_t i = 0; i < graph->arc_count; i++)
        waits_for[component_of(graph, graph->arcs[i].callee)] += carries_time(graph, i);
    for (uint32_t label = 0; label < labels; label++)
        if (!waits_for[label] && (label >= graph->row_count || component_of(graph, label) == label))
            ready[ready_count++] = label;

    for (uint32_t next = 0; next < ready_count; next++) {
        uint32_t label = ready[next];
        if (label >= graph->row_count) {
            const struct graph_cycle *cycle = &graph->cycles[label - graph->row_count];
            route_cycle(estimate, label);
            for (uint32_t i = 0; i < cycle->member_count; i++)
                ready[ready_count++] = graph->members[cycle->first_member + i];
            continue;
        }
        const struct graph_row *row = &graph->rows[label];
        route_row(estimate, label);
        for (uint32_t i = 0; i < row->out_count; i++) {
            uint32_t arc = graph->arcs_out[row->first_out + i];
            uint32_t callee = component_of(graph, graph->arcs[arc].callee);
            if (carries_time(graph, arc) && --waits_for[callee] == 0)
                ready[ready_count++] = callee;
        }
    }
}

/* Moves self time to siblings that have an address. Nothing says which path ran which address, so
 * the samples of a row fill its paths in turn: that keeps both sums, in the fewest nodes. */
static void locate_sample(struct estimate *estimate, struct sample sample)
{
    struct route_range *unfilled = &estimate->routes_to[sample.function];
    double noise = estimate->graph->estimate.rows[sample.function].self * NOISE;
    double left = sample.value;
    while (left > noise && unfilled->count > 0) {
        struct path_node *from = NODE(estimate, ROUTE(estimate, unfilled->first)->node);
        struct path_node located = *from;
        located.address = sample.address;
        if (from->self > left + noise)
            located.self = left;
        else
            *unfilled = (struct route_range){unfilled->first + 1, unfilled->count - 1};
        from->self -= located.self;
        left -= located.self;
        g_array_append_val(estimate->nodes, located);
    }
}

void append_estimated_paths(const struct graph *graph, bool with_addresses, GArray *nodes)
{
    struct estimate estimate = {
        .graph = graph,
        .nodes = nodes,
        .routes = g_array_new(false, false, sizeof(struct route)),
        .routes_to = g_new0(struct route_range, path_gap_label(graph)),
        .least = graph->estimate.total * LEAST_SHARE,
    };
    route_all(&estimate);
    for (uint32_t i = 0; with_addresses && i < graph->tables.sample_count; i++) {
        struct sample rest = graph_counted_sample(graph, i);
        while (rest.frame == GMON_NONE && rest.value > 0 && rest.address < rest.end)
            locate_sample(&estimate, graph_sample_take_line(graph, &rest));
    }
    g_array_unref(estimate.routes);
    g_free(estimate.routes_to);
}
