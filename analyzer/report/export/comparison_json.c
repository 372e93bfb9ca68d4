/* With rows as arrays, the page reads fields by position (page/data.js). */
#include "analyzer/report/export/exports.h"
#include "analyzer/report/export/json.h"

#define SCHEMA_VERSION 1

static void write_side(struct json_writer *json, const char *key,
                       const struct comparison *comparison, enum side side)
{
    const struct graph *graph = comparison->graphs[side];
    json_open(json, key, '{');
    json_string(json, "program", export_program_name(graph));
    json_uint(json, "runs", comparison->run_counts[side]);
    json_decimal(json, "total", comparison->whole.self[side]);
    json_uint(json, "calls", comparison->whole.calls[side]);
    json_decimal(json, "sample_period", comparison->period[side]);
    json_bool(json, "estimated", !graph->measured);
    json_close(json, '}');
}

static const char *status_of(const struct compared_function *function)
{
    if (function->is_frame_only)
        return "frame";
    if (function->present[SIDE_OLD] && function->present[SIDE_NEW])
        return "both";
    return function->present[SIDE_OLD] ? "removed" : "added";
}

static void write_function(struct json_writer *json, const struct compared_function *function)
{
    json_open_row(json);
    json_string(json, "name", function->name);
    json_string(json, "status", status_of(function));
    json_uint(json, "old_calls", function->calls[SIDE_OLD]);
    json_uint(json, "new_calls", function->calls[SIDE_NEW]);
    json_decimal(json, "old_self", function->self[SIDE_OLD]);
    json_decimal(json, "new_self", function->self[SIDE_NEW]);
    json_decimal(json, "old_total", function->total[SIDE_OLD]);
    json_decimal(json, "new_total", function->total[SIDE_NEW]);
    if (!json->rows_as_arrays) {
        json_bool(json, "self_significant", function->self_verdict.is_significant);
        json_bool(json, "total_significant", function->total_verdict.is_significant);
    }
    json_close_function(json, function->may_be_incomplete);
}

/* For the page: a number for each function, with 1 for a significant change of its self time, and 2
 * for one of its total. */
static void write_verdicts(struct json_writer *json, const struct comparison *comparison)
{
    json_open(json, "verdicts", '[');
    for (uint32_t i = 0; i < comparison->function_count; i++)
        json_uint(json, NULL,
                  comparison->functions[i].self_verdict.is_significant +
                      2U * comparison->functions[i].total_verdict.is_significant);
    json_close(json, ']');
}

void json_write_comparison(struct json_writer *json, const struct comparison *comparison)
{
    json_string(json, "schema", "arcprof.diff");
    json_uint(json, "version", SCHEMA_VERSION);
    json_string(json, "unit", comparison->graphs[SIDE_OLD]->metric.unit);
    write_side(json, "old", comparison, SIDE_OLD);
    write_side(json, "new", comparison, SIDE_NEW);
    json_bool(json, "significant", comparison->whole.self_verdict.is_significant);
    json_open(json, "functions", '[');
    for (uint32_t i = 0; i < comparison->function_count; i++)
        write_function(json, &comparison->functions[i]);
    json_close(json, ']');
    if (json->rows_as_arrays)
        write_verdicts(json, comparison);
    json_open(json, "paths", '[');
    for (uint32_t i = 0; i < comparison->path_count; i++) {
        json_open_row(json);
        json_index(json, "parent", comparison->paths[SIDE_OLD][i].parent);
        json_uint(json, "function", comparison->paths[SIDE_OLD][i].label);
        json_decimal(json, "old_self", comparison->paths[SIDE_OLD][i].self);
        json_decimal(json, "new_self", comparison->paths[SIDE_NEW][i].self);
        json_close_row(json);
    }
    json_close(json, ']');
}

void comparison_write_json(const struct comparison *comparison, struct text_writer *out)
{
    struct json_writer json = {.out = out};
    json_open(&json, NULL, '{');
    json_write_comparison(&json, comparison);
    json_close(&json, '}');
    text_char(out, '\n');
}
