#include "analyzer/graph/views/balance.h"

#include "analyzer/graph/views/hot_rows.h"
#include "analyzer/graph/views/significance.h"
#include "gmon/base/compare.h"

#include <math.h>

/* How often chance alone may make a row uneven. */
#define FALSE_ALARM_RATE 0.01

#define WORKER(workers, i) (&g_array_index(workers, struct worker, i))

static uint32_t number_of(const struct graph *graph, enum grouping grouping, uint32_t thread)
{
    return 1 + (grouping == GROUP_BY_THREAD ? thread : graph->profile->threads[thread].process);
}

/* Numbers the different kinds from 0. */
static uint32_t kind_of(GHashTable *kinds, const struct gmon_thread *thread, enum grouping grouping)
{
    char *key =
        grouping == GROUP_BY_PROCESS
            ? g_strdup_printf("%u", thread->program)
            : g_strdup_printf("%u %u %d %u %" G_GUINT64_FORMAT, thread->program, thread->kind,
                              thread->is_main, thread->start_module, thread->start);
    void *kind;
    if (!g_hash_table_lookup_extended(kinds, key, NULL, &kind))
        kind = GUINT_TO_POINTER(g_hash_table_size(kinds));
    g_hash_table_insert(kinds, key, kind);
    return GPOINTER_TO_UINT(kind);
}

static int compare_numbers(const void *left, const void *right)
{
    const struct worker *a = left, *b = right;
    return COMPARE(a->number, b->number);
}

GArray *balance_workers(const struct graph *graph, enum grouping grouping)
{
    GArray *workers = g_array_new(false, false, sizeof(struct worker));
    g_autoptr(GHashTable) kinds = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree bool *is_listed = g_new0(bool, (size_t)graph->profile->thread_count + 1);
    for (uint32_t i = 0; i < graph->tables.sample_count; i++) {
        uint32_t index = graph->tables.samples[i].thread;
        if (index == GMON_NONE || is_listed[number_of(graph, grouping, index)])
            continue;
        const struct thread *thread = &graph->profile->threads[index];
        bool is_thread = grouping == GROUP_BY_THREAD;
        struct worker worker = {
            number_of(graph, grouping, index), is_thread ? thread->label : thread->process_name,
            is_thread ? thread->recorded->threads : 1, kind_of(kinds, thread->recorded, grouping)};
        is_listed[worker.number] = true;
        g_array_append_val(workers, worker);
    }
    g_array_sort(workers, compare_numbers);
    return workers;
}

static void add_times(struct balance *balance, const struct graph *graph, enum grouping grouping,
                      const uint32_t *rows)
{
    g_autofree uint32_t *place_of_row = new_indexes(graph->row_count);
    g_autofree uint32_t *worker_of = new_indexes((size_t)graph->profile->thread_count + 1);
    for (uint32_t i = 0; i < balance->row_count; i++)
        place_of_row[rows[i]] = i;
    for (guint i = 0; i < balance->workers->len; i++)
        worker_of[WORKER(balance->workers, i)->number] = i;
    for (uint32_t i = 0; i < graph->tables.sample_count; i++) {
        struct sample sample = graph_counted_sample(graph, i);
        if (sample.thread == GMON_NONE || !graph->rows[sample.function].shown)
            continue;
        uint32_t worker = worker_of[number_of(graph, grouping, sample.thread)];
        double time = sample.value / (double)MAX(WORKER(balance->workers, worker)->size, 1);
        balance->rows[balance->row_count].times[worker] += time;
        if (place_of_row[sample.function] != GMON_NONE)
            balance->rows[place_of_row[sample.function]].times[worker] += time;
    }
}

/* The square root of a count of samples has a standard error of one half, even for a small count.
 * Any of the workers could have been the busiest. */
static bool exceeds_chance(const struct graph *graph, const struct balance_row *row)
{
    double count = (double)row->compared;
    double others = (row->mean * count - row->most) / (count - 1);
    double distance = sqrt(graph_hits(graph, row->most)) - sqrt(graph_hits(graph, MAX(others, 0)));
    double score = 2 * distance / sqrt(1 + 1 / (count - 1));
    return count * chance_above(score) < FALSE_ALARM_RATE;
}

static void summarize(struct balance_row *row, const struct graph *graph, const GArray *workers)
{
    g_autofree bool *kind_ran_it = g_new0(bool, (size_t)workers->len + 1);
    for (guint i = 0; i < workers->len; i++)
        kind_ran_it[WORKER(workers, i)->kind] |= row->times[i] > 0;
    double sum = 0;
    for (guint i = 0; i < workers->len; i++) {
        const struct worker *worker = WORKER(workers, i);
        if (!kind_ran_it[worker->kind] || worker->size == 0)
            continue;
        row->least = row->compared ? MIN(row->least, row->times[i]) : row->times[i];
        row->busiest = row->times[i] > row->most ? i : row->busiest;
        row->most = MAX(row->most, row->times[i]);
        row->compared = gmon_saturating_add(row->compared, worker->size);
        sum += row->times[i] * (double)worker->size;
    }
    row->mean = row->compared ? sum / (double)row->compared : 0;
    row->is_uneven = row->compared > 1 && exceeds_chance(graph, row);
}

struct balance *balance_new(const struct graph *graph, enum grouping grouping, const uint32_t *rows,
                            uint32_t row_count)
{
    struct balance *balance = g_new(struct balance, 1);
    *balance = (struct balance){balance_workers(graph, grouping),
                                g_new0(struct balance_row, (size_t)row_count + 1), row_count};
    for (uint32_t i = 0; i <= row_count; i++)
        balance->rows[i].times = g_new0(double, (size_t)balance->workers->len + 1);
    add_times(balance, graph, grouping, rows);
    for (uint32_t i = 0; i <= row_count; i++)
        summarize(&balance->rows[i], graph, balance->workers);
    return balance;
}

void balance_free(struct balance *balance)
{
    for (uint32_t i = 0; i <= balance->row_count; i++)
        g_free(balance->rows[i].times);
    g_free(balance->rows);
    g_array_unref(balance->workers);
    g_free(balance);
}
