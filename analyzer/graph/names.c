/* What rows, threads and processes are called. */
#include "analyzer/graph/builder.h"

#include <inttypes.h>

const char *keep_string(const struct graph *graph, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_string_chunk_insert(graph->private->strings, text);
}

static const char *readable_name(const struct graph *graph, uint32_t module, const char *raw_name,
                                 uint64_t address)
{
    if (graph->options->raw_names)
        return raw_name;
    return image_demangle(program_image(graph->program, module), raw_name, address,
                          graph->options->demangle_style);
}

const char *graph_row_name(const struct graph *graph, uint32_t row)
{
    struct row_details *details = DETAILS(graph, row);
    if (!details->name) {
        const struct graph_row *named = &graph->rows[row];
        details->name = named->symbol == GMON_NONE
                            ? named->raw_name
                            : readable_name(graph, named->module, named->raw_name, named->address);
    }
    return details->name;
}

struct source_position graph_row_position(const struct graph *graph, uint32_t row)
{
    struct row_details *details = DETAILS(graph, row);
    const struct graph_row *located = &graph->rows[row];
    if (!details->located && located->symbol != GMON_NONE)
        details->position =
            image_position(program_image(graph->program, located->module), located->address);
    details->located = true;
    return details->position;
}

const char *graph_thread_name(const struct graph *graph, uint32_t thread)
{
    return thread == GMON_NONE ? "<unrecorded>" : graph->private->threads[thread].name;
}

const char *process_name(const struct graph *graph, uint32_t thread)
{
    const struct gmon_thread *member = GMON_THREAD(graph->profile, thread);
    const char *program = program_module_name(graph->program, member->program);
    if (member->pid == 0)
        return keep_string(graph, "%s (several pids)", program);
    return keep_string(graph, "%s (pid %" PRIu32 ")", program, member->pid);
}

static const char *start_function(const struct graph *graph, const struct gmon_thread *thread)
{
    if (thread->is_main)
        return "main";
    struct image *image =
        thread->start ? program_image(graph->program, thread->start_module) : NULL;
    uint32_t symbol = image ? image_symbol_at(image, thread->start) : GMON_NONE;
    if (symbol == GMON_NONE)
        return NULL;
    return readable_name(graph, thread->start_module, image->symbols[symbol].name, thread->start);
}

/* A thread that nobody named has its program's name, cut short, which says nothing new. */
static bool was_named(const struct graph *graph, const struct gmon_thread *thread)
{
    return !g_str_has_prefix(program_module_name(graph->program, thread->program), thread->name);
}

static const char *describe_thread(const struct graph *graph, uint32_t index)
{
    const struct gmon_thread *thread = GMON_THREAD(graph->profile, index);
    const struct thread_label *label = &graph->private->threads[index];
    g_autoptr(GString) text = g_string_new(label->function ? label->function : "thread");
    if (was_named(graph, thread))
        g_string_append_printf(text, " \"%s\"", thread->name);
    if (thread->threads > 1)
        g_string_append_printf(text, " (%" PRIu64 " threads)", thread->threads);
    if (graph->process_count > 1)
        g_string_append_printf(text, " in process %" PRIu32, label->process + 1);
    return keep_string(graph, "%s", text->str);
}

/* Finds the first thread of the same process, which may be this one. */
static uint32_t first_of_process(const struct graph *graph, struct row_index *firsts,
                                 uint32_t index)
{
    const struct gmon_thread *thread = GMON_THREAD(graph->profile, index);
    struct row_probe probe =
        row_index_probe(firsts, row_hash(row_hash(thread->program, thread->process), thread->pid));
    while (row_index_next(firsts, &probe)) {
        const struct gmon_thread *first = GMON_THREAD(graph->profile, probe.row);
        if (first->program == thread->program && first->process == thread->process &&
            first->pid == thread->pid)
            return probe.row;
    }
    row_index_insert(firsts, &probe, index);
    return index;
}

void label_threads(struct graph *graph)
{
    uint32_t count = graph->profile->threads->len;
    struct thread_label *labels = graph->private->threads = g_new0(struct thread_label, count);
    struct row_index firsts = {0};
    for (uint32_t i = 0; i < count; i++) {
        uint32_t first = first_of_process(graph, &firsts, i);
        labels[i].process = first == i ? graph->process_count++ : labels[first].process;
        labels[i].function = start_function(graph, GMON_THREAD(graph->profile, i));
    }
    row_index_clear(&firsts);
    for (uint32_t i = 0; i < count; i++)
        labels[i].name = describe_thread(graph, i);
}
