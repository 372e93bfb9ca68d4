#include "gmon/model/catalog.h"

#include "gmon/model/histogram.h"

void gmon_catalog_clear(struct gmon_catalog *catalog)
{
    row_index_clear(&catalog->modules);
    row_index_clear(&catalog->threads);
    row_index_clear(&catalog->histograms);
}

static const char *identity(const struct gmon_module *module)
{
    return module->build_id ? module->build_id : module->path ? module->path : "";
}

static uint32_t find_or_place_module(struct gmon_catalog *catalog, const struct gmon_module *module,
                                     uint32_t place)
{
    struct gmon_profile *profile = catalog->profile;
    const char *key = identity(module);
    struct row_probe probe = row_index_probe(&catalog->modules, row_hash(g_str_hash(key), 0));
    while (row_index_next(&catalog->modules, &probe))
        if (strcmp(identity(GMON_MODULE(profile, probe.row)), key) == 0)
            return probe.row;
    row_index_insert(&catalog->modules, &probe, place);
    g_array_set_size(profile->modules, MAX(profile->modules->len, place + 1));
    *GMON_MODULE(profile, place) =
        (struct gmon_module){g_strdup(module->path), g_strdup(module->build_id)};
    return place;
}

void gmon_catalog_name_executable(struct gmon_catalog *catalog, const struct gmon_module *module)
{
    if (module->path || module->build_id)
        find_or_place_module(catalog, module, GMON_EXECUTABLE);
}

uint32_t gmon_catalog_module(struct gmon_catalog *catalog, const struct gmon_module *module)
{
    return find_or_place_module(catalog, module, catalog->profile->modules->len);
}

static bool same_kind(const struct gmon_thread *a, const struct gmon_thread *b)
{
    return a->program == b->program && a->process == b->process && a->rate == b->rate &&
           a->start_module == b->start_module && a->start == b->start && a->is_main == b->is_main &&
           strcmp(a->name, b->name) == 0;
}

uint32_t gmon_catalog_thread(struct gmon_catalog *catalog, const struct gmon_thread *thread)
{
    struct gmon_profile *profile = catalog->profile;
    uint32_t pid = catalog->processes_apart ? thread->pid : 0;
    uint64_t hash = row_hash(row_hash(thread->start, g_str_hash(thread->name)),
                             row_hash((uint64_t)thread->process << 32 | pid,
                                      (uint64_t)thread->program << 32 | thread->rate));
    struct row_probe probe = row_index_probe(&catalog->threads, hash);
    while (row_index_next(&catalog->threads, &probe)) {
        struct gmon_thread *group = GMON_THREAD(profile, probe.row);
        if (!same_kind(group, thread) || (catalog->processes_apart && group->pid != pid))
            continue;
        group->pid = group->pid == thread->pid ? group->pid : 0;
        group->threads = gmon_saturating_add(group->threads, thread->threads);
        group->cpu_ns = gmon_saturating_add(group->cpu_ns, thread->cpu_ns);
        group->samples = gmon_saturating_add(group->samples, thread->samples);
        return probe.row;
    }
    row_index_insert(&catalog->threads, &probe, profile->threads->len);
    g_array_append_val(profile->threads, *thread);
    return profile->threads->len - 1;
}

struct gmon_histogram *gmon_catalog_histogram(struct gmon_catalog *catalog,
                                              const struct gmon_histogram *shape)
{
    struct gmon_profile *profile = catalog->profile;
    uint64_t hash =
        row_hash(row_hash(shape->low, shape->high), row_hash(shape->bin_count, shape->rate));
    struct row_probe probe = row_index_probe(&catalog->histograms, hash);
    while (row_index_next(&catalog->histograms, &probe))
        if (gmon_histogram_same_shape(GMON_HISTOGRAM(profile, probe.row), shape))
            return GMON_HISTOGRAM(profile, probe.row);
    row_index_insert(&catalog->histograms, &probe, profile->histograms->len);
    return gmon_histogram_append(profile, shape);
}
