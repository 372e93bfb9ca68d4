#include "analyzer/graph/figures.h"

struct graph_spot graph_spot_take_line(const struct graph *graph, struct graph_spot *rest)
{
    const struct graph_row *row = &graph->rows[rest->row];
    struct graph_spot line = *rest;
    if (row->symbol != GMON_NONE && line.end > line.address && line.end - line.address > 1) {
        struct image *image = program_image(graph->program, row->module);
        line.end = MIN(image_position_end(image, line.address), rest->end);
        line.self *= (double)(line.end - line.address) / (double)(rest->end - line.address);
    }
    rest->address = line.end;
    rest->self -= line.self;
    return line;
}
