/* A comparison as a table: one line for the whole run, and one for each function that changed. */
#include "analyzer/report/encoding/escape.h"
#include "analyzer/report/export/exports.h"

#include <math.h>

#define DECIMALS 3
#define LEAST_SHOWN 0.0005 /* what rounds to the last decimal */
#define TIME_WIDTH 9
#define CALLS_WIDTH 12

/* Old, new, the change, and the mark of one that is not significant. */
static void write_times(struct text_writer *out, const double time[SIDES], struct verdict verdict)
{
    for (enum side side = 0; side < SIDES; side++) {
        text_char(out, ' ');
        text_fixed(out, time[side], TIME_WIDTH - 1, DECIMALS);
    }
    double change = time_change(time), size = fabs(change);
    if (size < LEAST_SHOWN) {
        text_spaces(out, TIME_WIDTH - 1);
        text_string(out, "0 ");
        return;
    }
    int width = digit_count((uint64_t)MIN(size + LEAST_SHOWN, 1e18)) + 1 + DECIMALS;
    text_spaces(out, MAX(TIME_WIDTH - 1 - width, 1));
    text_char(out, change > 0 ? '+' : '-');
    text_fixed(out, size, 0, DECIMALS);
    text_char(out, verdict.is_significant ? ' ' : '~');
}

static void write_calls(struct text_writer *out, const uint64_t calls[SIDES])
{
    for (enum side side = 0; side < SIDES; side++) {
        text_char(out, ' ');
        text_uint(out, calls[side], CALLS_WIDTH - 1);
    }
    uint64_t distance = calls_distance(calls);
    text_spaces(out, MAX(CALLS_WIDTH - 1 - digit_count(distance), 1));
    text_string(out, distance == 0 ? " " : calls[SIDE_NEW] > calls[SIDE_OLD] ? "+" : "-");
    text_uint(out, distance, 0);
}

static void write_function(struct text_writer *out, const struct compared_function *function,
                           bool has_calls)
{
    write_times(out, function->self, function->self_verdict);
    write_times(out, function->total, function->total_verdict);
    if (has_calls)
        write_calls(out, function->calls);
    text_string(out, "  ");
    text_escaped(out, function->name);
    if (function->may_be_incomplete)
        text_string(out, INCOMPLETE_MARK);
    if (function->present[SIDE_OLD] != function->present[SIDE_NEW])
        text_string(out, function->present[SIDE_NEW] ? " (added)" : " (removed)");
    text_char(out, '\n');
}

static void write_side(struct text_writer *out, const struct comparison *comparison, enum side side)
{
    const struct graph *graph = comparison->graphs[side];
    text_string(out, side == SIDE_OLD ? "Old: " : "New: ");
    text_escaped(out, export_program_name(graph));
    if (comparison->run_counts[side] > 1)
        text_printf(out, ", the mean of %u runs", comparison->run_counts[side]);
    text_string(out, graph->measured ? "\n" : " (totals " ESTIMATED_LABEL ")\n");
}

/* The total of start-up code only repeats that of the whole. */
static bool is_listed(const struct compared_function *function)
{
    return calls_distance(function->calls) || fabs(time_change(function->self)) >= LEAST_SHOWN ||
           (fabs(time_change(function->total)) >= LEAST_SHOWN && !function->is_start_up);
}

static void write_headings(struct text_writer *out, bool has_calls)
{
    text_string(out, " ---------- self ----------  ---------- total ---------");
    text_string(out, has_calls ? "  -------------- calls --------------\n" : "\n");
    text_string(out, "      old      new   change       old      new   change ");
    text_string(out, has_calls ? "         old         new      change  name\n" : "  name\n");
}

void comparison_write_text(const struct comparison *comparison, struct text_writer *out)
{
    write_side(out, comparison, SIDE_OLD);
    write_side(out, comparison, SIDE_NEW);
    text_string(out, "Times are in ");
    text_escaped(out, comparison->graphs[SIDE_OLD]->metric.unit);
    text_string(out,
                ". ~ marks a change that chance, or the speed of the machine, may explain.\n\n");
    bool has_calls = comparison->whole.calls[SIDE_OLD] || comparison->whole.calls[SIDE_NEW];
    write_headings(out, has_calls);
    write_function(out, &comparison->whole, has_calls);
    for (uint32_t i = 0; i < comparison->function_count; i++)
        if (is_listed(&comparison->functions[i]))
            write_function(out, &comparison->functions[i], has_calls);
}
