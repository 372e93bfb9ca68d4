#include "analyzer/record/calls/counters.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum { WORDS_AT_ONCE = 1 << 13 };

struct run_counters *run_counters_new(int descriptor)
{
    struct run_counters *run = g_new0(struct run_counters, 1);
    run->descriptor = descriptor;
    run->modules = g_array_new(false, false, sizeof(struct arcprof_counted_module));
    run->counters = g_array_new(false, false, sizeof(struct counter));
    return run;
}

void run_counters_free(void *run)
{
    struct run_counters *counters = run;
    if (counters->descriptor >= 0)
        close(counters->descriptor);
    g_array_unref(counters->modules);
    g_array_unref(counters->counters);
    g_free(counters);
}

static void read_extent(struct run_counters *run, uint64_t area_words, off_t start, off_t end)
{
    g_autofree uint64_t *words = g_new(uint64_t, WORDS_AT_ONCE);
    for (ssize_t size; start < end; start += size) {
        size = pread(run->descriptor, words,
                     MIN(WORDS_AT_ONCE * sizeof *words, (size_t)(end - start)), start);
        if (size <= 0)
            return;
        for (size_t i = 0; i < (size_t)size / sizeof *words; i++) {
            uint64_t place = (uint64_t)start / sizeof *words + i;
            if (words[i] != 0)
                g_array_append_val(run->counters,
                                   ((struct counter){(uint32_t)(place / area_words),
                                                     (uint32_t)(place % area_words), words[i]}));
        }
    }
}

static int compare_modules(const void *left, const void *right)
{
    uint32_t a = ((const struct arcprof_counted_module *)left)->first_counter;
    uint32_t b = ((const struct arcprof_counted_module *)right)->first_counter;
    return (a > b) - (a < b);
}

/* The file is read and not mapped, since a process could cut it short. */
void run_counters_read(struct run_counters *run)
{
    if (run->descriptor < 0)
        return;
    g_autofree struct arcprof_counters_header *header = g_new0(struct arcprof_counters_header, 1);
    if (pread(run->descriptor, header, sizeof *header, 0) == sizeof *header &&
        header->area_size >= sizeof *header) {
        run->obstacles = header->obstacles;
        g_array_append_vals(run->modules, header->modules,
                            MIN(header->module_count, ARCPROF_MOST_MODULES));
        g_array_sort(run->modules, compare_modules);
        for (off_t end = sizeof *header + -sizeof *header % sizeof(uint64_t), start;
             (start = lseek(run->descriptor, end, SEEK_DATA)) >= 0 &&
             (end = lseek(run->descriptor, start, SEEK_HOLE)) > start;)
            read_extent(run, header->area_size / sizeof(uint64_t), start, end);
    }
    close(run->descriptor);
    run->descriptor = -1;
}

struct run_counters *run_counters_copy(const struct run_counters *run)
{
    struct run_counters *copy = run_counters_new(fcntl(run->descriptor, F_DUPFD_CLOEXEC, 0));
    copy->obstacles = run->obstacles;
    g_array_append_vals(copy->modules, run->modules->data, run->modules->len);
    g_array_append_vals(copy->counters, run->counters->data, run->counters->len);
    run_counters_read(copy);
    return copy;
}

/* The kernel refuses this seal while any process could write through a mapping. */
bool run_counters_read_if_final(struct run_counters *run)
{
    if (run->descriptor >= 0 && fcntl(run->descriptor, F_ADD_SEALS, F_SEAL_WRITE) == 0)
        run_counters_read(run);
    return run->descriptor < 0;
}

enum arcprof_obstacle run_counters_obstacle(const struct run_counters *run)
{
    enum arcprof_obstacle obstacle = ARCPROF_NO_OBSTACLE;
    while (run->obstacles && obstacle < ARCPROF_OBSTACLE_LIMIT - 1 &&
           !(run->obstacles >> obstacle & 1))
        obstacle++;
    return obstacle;
}

static int compare_counters(const void *left, const void *right)
{
    const struct counter *a = left, *b = right;
    return a->area != b->area ? (a->area > b->area) - (a->area < b->area)
                              : (a->index > b->index) - (a->index < b->index);
}

uint64_t run_counters_value(const struct run_counters *run, uint32_t area, uint32_t index)
{
    const struct counter *found =
        run->counters->len == 0 ? NULL
                                : bsearch(&(struct counter){area, index, 0}, run->counters->data,
                                          run->counters->len, sizeof *found, compare_counters);
    return found ? found->value : 0;
}
