#include "gmon/model/catalog.h"

#include "gmon/model/histogram.h"

void gmon_catalog_clear(struct gmon_catalog *catalog)
{
    row_index_clear(&catalog->modules);
    row_index_clear(&catalog->threads);
    row_index_clear(&catalog->histograms);
}

static bool is_same_module(const void *profile, uint32_t row, const void *key)
{
    return strcmp(gmon_module_identity(GMON_MODULE((const struct gmon_profile *)profile, row)),
                  key) == 0;
}

/* A module that the catalog does not know yet is copied to index `new_index`. */
static uint32_t find_or_add_module(struct gmon_catalog *catalog, const struct gmon_module *module,
                                   uint32_t new_index)
{
    struct gmon_profile *profile = catalog->profile;
    const char *key = gmon_module_identity(module);
    uint32_t index = row_index_find_or_add(&catalog->modules, row_hash(g_str_hash(key), 0),
                                           is_same_module, profile, key, new_index);
    if (index == new_index) {
        g_array_set_size(profile->modules, MAX(profile->modules->len, index + 1));
        GMON_MODULE(profile, index)->path = g_strdup(module->path);
        GMON_MODULE(profile, index)->build_id = g_strdup(module->build_id);
    }
    return index;
}

void gmon_catalog_name_executable(struct gmon_catalog *catalog, const struct gmon_module *module)
{
    if (module->path || module->build_id)
        find_or_add_module(catalog, module, GMON_EXECUTABLE);
}

uint32_t gmon_catalog_module(struct gmon_catalog *catalog, const struct gmon_module *module)
{
    return find_or_add_module(catalog, module, catalog->profile->modules->len);
}

/* The fields that keep threads apart only on request. A field that the catalog ignores is 0. */
struct thread_key {
    uint32_t pid, rank, number;
};

static struct thread_key thread_key(const struct gmon_catalog *catalog,
                                    const struct gmon_thread *thread)
{
    if (catalog->processes_apart)
        return (struct thread_key){thread->pid, thread->rank, thread->number};
    return (struct thread_key){.number = catalog->threads_apart ? thread->number : 0};
}

static bool is_same_thread(const void *table, uint32_t row, const void *key)
{
    const struct gmon_catalog *catalog = table;
    const struct gmon_thread *a = GMON_THREAD(catalog->profile, row), *b = key;
    struct thread_key x = thread_key(catalog, a), y = thread_key(catalog, b);
    return x.pid == y.pid && x.rank == y.rank && x.number == y.number && a->program == b->program &&
           a->process == b->process && a->rate == b->rate && a->start_module == b->start_module &&
           a->start == b->start && a->is_main == b->is_main && a->kind == b->kind &&
           strcmp(a->name, b->name) == 0;
}

static void pool_thread(struct gmon_thread *pool, const struct gmon_thread *thread)
{
    pool->pid = pool->pid == thread->pid ? pool->pid : 0;
    pool->tid = pool->tid == thread->tid ? pool->tid : 0;
    pool->rank = pool->rank == thread->rank ? pool->rank : 0;
    pool->number = pool->number == thread->number ? pool->number : 0;
    pool->threads = gmon_saturating_add(pool->threads, thread->threads);
    pool->cpu_ns = gmon_saturating_add(pool->cpu_ns, thread->cpu_ns);
    pool->samples = gmon_saturating_add(pool->samples, thread->samples);
    pool->in_step_samples = gmon_saturating_add(pool->in_step_samples, thread->in_step_samples);
    pool->busy_start_samples =
        gmon_saturating_add(pool->busy_start_samples, thread->busy_start_samples);
    pool->wait_samples = gmon_saturating_add(pool->wait_samples, thread->wait_samples);
    gmon_keep_deeper(&pool->deepest, thread->deepest);
    pool->sandboxed |= thread->sandboxed;
}

uint32_t gmon_catalog_thread(struct gmon_catalog *catalog, const struct gmon_thread *thread)
{
    struct gmon_profile *profile = catalog->profile;
    struct thread_key key = thread_key(catalog, thread);
    uint64_t hash = row_hash(row_hash(thread->start, g_str_hash(thread->name)),
                             row_hash((uint64_t)thread->process << 32 | key.pid,
                                      (uint64_t)thread->program << 32 | thread->rate));
    hash = row_hash(hash, (uint64_t)key.rank << 32 | key.number);
    uint32_t row = row_index_find_or_add(&catalog->threads, hash, is_same_thread, catalog, thread,
                                         profile->threads->len);
    if (row == profile->threads->len)
        g_array_append_vals(profile->threads, thread, 1);
    else
        pool_thread(GMON_THREAD(profile, row), thread);
    return row;
}

static bool has_shape(const void *profile, uint32_t row, const void *shape)
{
    return gmon_histogram_same_shape(GMON_HISTOGRAM((const struct gmon_profile *)profile, row),
                                     shape);
}

struct gmon_histogram *gmon_catalog_histogram(struct gmon_catalog *catalog,
                                              const struct gmon_histogram *shape)
{
    struct gmon_profile *profile = catalog->profile;
    uint64_t hash =
        row_hash(row_hash(shape->low, shape->high), row_hash(shape->bin_count, shape->rate));
    uint32_t count = profile->histograms->len;
    uint32_t row =
        row_index_find_or_add(&catalog->histograms, hash, has_shape, profile, shape, count);
    return row == count ? gmon_histogram_append(profile, shape) : GMON_HISTOGRAM(profile, row);
}
