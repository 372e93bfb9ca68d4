#include "gmon/gcda/tree.h"

#include "gmon/gcda/reader.h"
#include "gmon/gcda/summary.h"
#include "gmon/gcda/walk.h"
#include "gmon/write/output.h"

#include <fcntl.h>
#include <inttypes.h>

static void clear_sum(void *sum)
{
    gcda_sum_clear(sum);
}

struct gcda_tree *gcda_tree_new(GPtrArray *notices)
{
    struct gcda_tree *tree = g_new0(struct gcda_tree, 1);
    tree->sums = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, clear_sum);
    tree->notices = notices;
    return tree;
}

void gcda_tree_free(struct gcda_tree *tree)
{
    g_hash_table_unref(tree->sums);
    gcda_pool_clear(&tree->pool);
    g_free(tree);
}

static struct gcda_sum *sum_at(struct gcda_tree *tree, const char *relative_path)
{
    struct gcda_sum *sum = g_hash_table_lookup(tree->sums, relative_path);
    if (!sum) {
        sum = gcda_sum_new(&tree->pool);
        g_hash_table_insert(tree->sums, g_strdup(relative_path), sum);
    }
    return sum;
}

struct input {
    struct gcda_tree *tree;
    uint64_t weight;
    size_t files;
};

static bool add_found(const struct gcda_found *file, void *context, GError **error)
{
    struct input *input = context;
    struct gcda_tree *tree = input->tree;
    if (tree->announce)
        tree->announce(file->path);
    g_auto(GmonFile) bytes = {0};
    if (!gmon_file_load_at(&bytes, file->folder, file->name, file->path, error))
        return false;
    struct gmon_cursor cursor = {.path = file->path, .data = bytes.data, .size = bytes.size};
    if (cursor.size > GCDA_MAX_FILE_SIZE)
        return gmon_fail(error, GMON_ERROR_INPUT, "%s: is larger than the limit of %zu MiB",
                         file->path, GCDA_MAX_FILE_SIZE >> 20);
    input->files++;
    return gcda_sum_add(sum_at(tree, file->relative_path), &cursor, input->weight, tree->notices,
                        error);
}

bool gcda_tree_add_folder(struct gcda_tree *tree, const char *path, uint64_t weight, GError **error)
{
    struct input input = {.tree = tree, .weight = weight};
    if (!gcda_walk(path, add_found, &input, error))
        return false;
    if (input.files == 0)
        gmon_notice(tree->notices, "%s: holds no " GCDA_SUFFIX " files", path);
    return true;
}

static bool add_file_as(struct gcda_tree *tree, const char *path, const char *relative_path,
                        uint64_t weight, GError **error)
{
    struct gcda_found file = {AT_FDCWD, path, path, relative_path};
    return add_found(&file, &(struct input){.tree = tree, .weight = weight}, error);
}

bool gcda_tree_add_file(struct gcda_tree *tree, const char *path, uint64_t weight, GError **error)
{
    return add_file_as(tree, path, "", weight, error);
}

static bool skip_streamed_file(struct gcda_tree *tree, struct gmon_cursor *stream, GError **error)
{
    struct gcda_sum *left_out = gcda_sum_new(&tree->pool);
    bool read = gcda_sum_add(left_out, stream, 0, NULL, error);
    gcda_sum_clear(left_out);
    return read;
}

static bool add_streamed_file(struct gcda_tree *tree, struct gmon_cursor *stream, const char *path,
                              uint64_t existing_weight, uint64_t weight, GError **error)
{
    if (existing_weight && !g_hash_table_contains(tree->sums, path) &&
        g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
        !add_file_as(tree, path, path, existing_weight, error))
        return false;
    if (weight == 0)
        return skip_streamed_file(tree, stream, error);
    struct gcda_sum *sum = sum_at(tree, path);
    if (!gcda_sum_add(sum, stream, weight, tree->notices, error))
        return false;
    gcda_summaries_require(&sum->summaries, &tree->pool);
    return true;
}

bool gcda_tree_add_stream(struct gcda_tree *tree, struct gmon_cursor *stream,
                          uint64_t existing_weight, uint64_t stream_weight, GError **error)
{
    while (gmon_cursor_left(stream)) {
        const char *path = gcda_read_stream_path(stream, error);
        if (!path)
            return false;
        g_autofree char *name = g_strdup_printf("%s (%s)", stream->path, path);
        if (tree->announce)
            tree->announce(name);
        struct gmon_cursor file = *stream;
        file.path = name;
        if (!add_streamed_file(tree, &file, path, existing_weight, stream_weight, error))
            return false;
        stream->pos = file.pos;
    }
    return true;
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

GPtrArray *gcda_tree_paths(const struct gcda_tree *tree)
{
    GPtrArray *paths = g_ptr_array_sized_new(g_hash_table_size(tree->sums));
    GHashTableIter sums;
    g_hash_table_iter_init(&sums, tree->sums);
    for (void *path; g_hash_table_iter_next(&sums, &path, NULL);)
        g_ptr_array_add(paths, path);
    g_ptr_array_sort(paths, compare_paths);
    return paths;
}

static void add_arcs(struct gcda_arc_totals *totals, const struct gcda_group *arcs)
{
    for (uint32_t i = 0; arcs && i < arcs->count; i++) {
        gmon_wide counter = arcs->counters[i];
        if (gmon_wide_is_negative(counter))
            continue;
        totals->sum = gmon_wide_add(totals->sum, counter);
        if (gmon_wide_is_less(totals->largest, counter))
            totals->largest = counter;
    }
}

struct gcda_arc_totals gcda_tree_arc_totals(const struct gcda_tree *tree)
{
    struct gcda_arc_totals totals = {0};
    GHashTableIter sums;
    g_hash_table_iter_init(&sums, tree->sums);
    for (void *sum; g_hash_table_iter_next(&sums, NULL, &sum);)
        for (const struct gcda_function *function = ((struct gcda_sum *)sum)->functions; function;
             function = function->next)
            add_arcs(&totals, gcda_function_arcs(function));
    return totals;
}

struct output {
    const struct gcda_sum *sum;
    struct gmon_scaler scaler;
};

static bool write_output(FILE *out, void *context, GError **error)
{
    (void)error;
    struct output *output = context;
    size_t size;
    g_autofree uint8_t *bytes = gcda_sum_write(output->sum, &output->scaler, &size);
    setvbuf(out, NULL, _IONBF, 0);
    fwrite(bytes, 1, size, out);
    return true;
}

static void notice_inexact_counts(const struct output *outputs, size_t count, GPtrArray *notices)
{
    uint64_t rounded = 0, vanished = 0;
    const char *other_stamp = NULL;
    for (size_t i = 0; i < count; i++) {
        rounded += outputs[i].scaler.rounded;
        vanished += outputs[i].scaler.vanished;
        if (outputs[i].sum->stamps_differ && !other_stamp)
            other_stamp = outputs[i].sum->first_path;
    }
    if (rounded)
        gmon_notice(notices,
                    "%" PRIu64 " counters were rounded (%" PRIu64 " of them to 0), so they may no "
                    "longer agree with each other; use -fprofile-correction with -fprofile-use, "
                    "or use whole factors",
                    rounded, vanished);
    if (other_stamp)
        gmon_notice(notices,
                    "the inputs are from separate compilations of the same code; gcov needs the "
                    ".gcno files of the first, such as that of %s",
                    other_stamp);
    for (size_t i = 0; i < count; i++)
        if (outputs[i].scaler.saturated)
            gmon_notice(notices,
                        "%s: %" PRIu64 " of its sums saturated: counters stop at 2^63 - 1, and a "
                        "summary's runs and sum_max at 2^32 - 1",
                        outputs[i].sum->first_path, outputs[i].scaler.saturated);
}

/* The files of a tree are all named .gcda, so only a link can lead to a file of another kind. */
static bool check_link(const char *path, GError **error)
{
    g_autofree char *target = realpath(path, NULL);
    bool replaceable = gmon_output_check(target ? target : path, GMON_OUTPUT_PROFILE, error);
    if (!replaceable)
        g_prefix_error(error, "%s is a link to ", path);
    return replaceable;
}

bool gcda_tree_save(const struct gcda_tree *tree, const char *destination,
                    struct gmon_fraction factor, GError **error)
{
    g_autoptr(GPtrArray) paths = gcda_tree_paths(tree);
    g_autofree struct output *outputs = g_new(struct output, paths->len);
    g_autofree struct gmon_file_job *jobs = g_new(struct gmon_file_job, paths->len);
    for (guint i = 0; i < paths->len; i++) {
        outputs[i] = (struct output){.sum = g_hash_table_lookup(tree->sums, paths->pdata[i]),
                                     .scaler.factor = factor};
        jobs[i] = (struct gmon_file_job){paths->pdata[i], &outputs[i]};
    }
    bool saved =
        g_hash_table_contains(tree->sums, "")
            ? gmon_output_save(destination, GMON_OUTPUT_PROFILE, write_output, outputs, error)
            : gmon_file_save_all(destination, jobs, paths->len, write_output, check_link, error);
    if (saved)
        notice_inexact_counts(outputs, paths->len, tree->notices);
    return saved;
}
