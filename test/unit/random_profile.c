#include "test/unit/random_profile.h"

#include "analyzer/report/dump.h"
#include "gmon/model/histogram.h"

#include <check.h>

enum { CODE_START = 0x10000, CODE_SIZE = 0x1000, LIBRARIES = 2, THREADS = 3 };

static uint32_t below(GRand *random, uint32_t limit)
{
    return (uint32_t)g_rand_int_range(random, 0, (gint32)limit);
}

static uint64_t any_address(GRand *random)
{
    return CODE_START + below(random, CODE_SIZE);
}

static uint32_t any_module(GRand *random, const struct gmon_profile *profile)
{
    uint32_t module = below(random, profile->modules->len + 1);
    return module < profile->modules->len ? module : GMON_MODULE_UNKNOWN;
}

static void add_histogram(GRand *random, struct gmon_profile *profile, uint32_t bins, uint32_t rate)
{
    struct gmon_histogram shape =
        gmon_histogram_shape(CODE_START, CODE_START + CODE_SIZE, bins, rate);
    struct gmon_histogram *histogram = gmon_histogram_append(profile, &shape);
    for (uint64_t i = below(random, 8); i < bins; i += 1 + below(random, 40))
        g_array_append_vals(histogram->bins, &(struct gmon_bin){i, 1 + below(random, 200)}, 1);
}

static void add_run(GRand *random, struct gmon_profile *profile)
{
    profile->run = (struct gmon_run){
        .lost_calls = below(random, 9),
        .stack_bytes = 4096,
        .start_ns = UINT64_C(1) << 60,
        .elapsed_ns = 123456789012,
        .watched_ns = 23456789012,
        .paused_ns = 77,
        .bin_variance = 5,
        .recorded = true,
        .drained = true,
        .events_refused = true,
    };
    profile->run.lost_samples = below(random, 9);
    g_array_set_size(profile->modules, 1 + LIBRARIES);
    for (unsigned i = 0; i <= LIBRARIES; i++)
        *GMON_MODULE(profile, i) =
            (struct gmon_module){.path = g_strdup_printf("/a b/é%u", i * i * 50),
                                 .build_id = g_strdup_printf("0123ab%02x", i)};
    for (uint32_t i = 0; i < THREADS; i++) {
        struct gmon_thread thread = {.process = i / 2,
                                     .pid = 100 + i,
                                     .tid = 200 + i,
                                     .rate = i == 2 ? 1000 : 250,
                                     .start_module = i,
                                     .start = any_address(random),
                                     .threads = 1 + i,
                                     .cpu_ns = UINT64_C(5) << 32,
                                     .samples = 77,
                                     .number = i,
                                     .rank = 2 * i,
                                     .in_step_samples = 5 + i,
                                     .busy_start_samples = 9 + i,
                                     .wait_samples = 30 + i,
                                     .sandboxed = i == 1,
                                     .is_main = i == 0,
                                     .name = "sixteen letters!"};
        g_array_append_val(profile->threads, thread);
    }
}

static void add_frames(GRand *random, struct gmon_profile *profile)
{
    for (uint32_t i = 0; i < 60; i++) {
        struct gmon_frame frame = {any_address(random), below(random, 50),
                                   any_module(random, profile), GMON_NONE, i / 20};
        if (i % 20 == 0) {
            frame.module = GMON_MODULE_MARK;
            frame.address = 1 + i / 20;
        } else if (below(random, 4) > 0) {
            frame.parent = i - 1 - below(random, i % 20);
        }
        g_array_append_val(profile->frames, frame);
    }
}

static const char *any_text(GRand *random, struct gmon_names *names, bool may_be_null)
{
    static const char *const texts[] = {"main", "", "a b/é.c", "f(\"x\")\n", "operator<", NULL};
    return gmon_names_intern(names, texts[below(random, G_N_ELEMENTS(texts) - !may_be_null)]);
}

/* The few addresses make different profiles share keys. */
static void add_name_row(GRand *random, struct gmon_profile *profile,
                         const struct gmon_name_set *set)
{
    GArray *rows = gmon_name_rows(&profile->names, set);
    g_array_set_size(rows, rows->len + 1);
    void *row = gmon_name_row(&profile->names, set, rows->len - 1);
    for (size_t i = 0; i < set->column_count; i++) {
        const struct gmon_column *column = &set->columns[i];
        if (column->kind == GMON_COLUMN_TEXT)
            GMON_TEXT_IN(row, column) = any_text(random, &profile->names, !column->is_required);
        else if (column->kind == GMON_COLUMN_ADDRESS)
            GMON_ADDRESS_IN(row, column) = CODE_START + 0x100 * below(random, 8);
        else
            GMON_NUMBER_IN(row, column) =
                below(random, column->kind == GMON_COLUMN_MODULE ? profile->modules->len : 3);
    }
}

void add_random_names(struct gmon_profile *profile, unsigned seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    for (guint i = 0; i < profile->modules->len; i++) {
        GMON_MODULE(profile, i)->names = GMON_NAMES_FUNCTIONS | GMON_NAMES_LINES;
        GMON_MODULE(profile, i)->machine = 0x102;
    }
    for (int i = 0; i < 30; i++)
        add_name_row(random, profile, &gmon_name_sets[i % GMON_NAME_SET_COUNT]);
    gmon_names_sort(&profile->names);
}

struct gmon_profile *random_profile(unsigned seed, bool plain)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    struct gmon_profile *profile = gmon_profile_new();
    profile->target = (struct gmon_target){seed & 1 ? 4 : 8, (seed & 2) != 0};
    add_histogram(random, profile, CODE_SIZE / 4, 100);
    if (!plain) {
        add_histogram(random, profile, 300, 1000);
        add_run(random, profile);
        add_frames(random, profile);
        add_random_names(profile, seed);
    }
    for (int i = 0; i < 40; i++) {
        struct gmon_arc arc = {any_address(random), any_address(random), below(random, 1000),
                               .thread = GMON_NONE};
        if (!plain) {
            arc.count <<= below(random, 25);
            arc.caller_module = any_module(random, profile);
            arc.callee_module = any_module(random, profile);
            arc.thread = below(random, THREADS + 1) - 1;
            arc.may_be_incomplete = below(random, 4) == 0;
        }
        g_array_append_val(profile->arcs, arc);
    }
    for (uint32_t i = plain ? 0 : below(random, 4); i > 0; i--)
        g_array_append_vals(profile->basic_blocks,
                            &(struct gmon_basic_block){any_address(random), UINT64_C(3) << 32}, 1);
    return profile;
}

char *profile_as_text(const struct gmon_profile *profile)
{
    g_autofree char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    report_write_dump(profile, "", out);
    fclose(out);
    return g_strdup(strchr(text, '\n') + 1);
}

GBytes *profile_as_file(const struct gmon_profile *profile, enum gmon_layout layout)
{
    char *bytes;
    size_t size;
    FILE *out = open_memstream(&bytes, &size);
    ck_assert(gmon_write(profile, (struct gmon_write_options){.layout = layout}, out, NULL));
    fclose(out);
    return g_bytes_new_take(bytes, size);
}
