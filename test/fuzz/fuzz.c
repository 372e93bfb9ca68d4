#include "test/fuzz/fuzz.h"

#include "analyzer/graph/build.h"
#include "analyzer/report/formats.h"
#include "gmon/model/histogram.h"

#include <sys/mman.h>
#include <unistd.h>

enum { MAX_SAMPLED_SYMBOLS = 16 };

/* Paths in an input must not lead to this machine's files. */
#define NOWHERE "/nonexistent"

const char *fuzz_file(const uint8_t *data, size_t size)
{
    static char path[32];
    static int fd = -1;
    if (fd < 0) {
        fd = memfd_create("input", 0);
        snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    }
    if (ftruncate(fd, (off_t)size) != 0 || pwrite(fd, data, size, 0) != (ssize_t)size)
        abort();
    return path;
}

struct image *fuzz_subject(const char *listing)
{
    struct image_options options = {.symbol_listing = listing, .debug_directory = NOWHERE};
    return image_open(FUZZ_SUBJECT, &options, NULL, NULL);
}

static struct gmon_profile *profile_of(const struct image *image)
{
    struct gmon_profile *profile = gmon_profile_new();
    profile->target = image->target;
    profile->run.recorded = true;
    struct gmon_histogram shape = gmon_histogram_unbounded(2, 100);
    struct gmon_histogram *histogram = gmon_histogram_append(profile, &shape);
    uint32_t count = MIN(image->symbol_count, MAX_SAMPLED_SYMBOLS);
    for (uint32_t i = 0; i < count; i++) {
        const struct symbol *symbol = &image->symbols[i];
        uint64_t middle = symbol->address + (symbol->end - symbol->address) / 2;
        g_array_append_vals(histogram->bins, &(struct gmon_bin){middle / 4, i + 1}, 1);
        struct gmon_arc arc = {middle, image->symbols[(i + 1) % count].address, 3,
                               .thread = GMON_NONE};
        g_array_append_val(profile->arcs, arc);
    }
    gmon_histogram_sort_bins(histogram);
    return profile;
}

struct graph_options fuzz_graph_options(size_t choice)
{
    return (struct graph_options){
        .resolve = {.by_line = choice % 3 == 0,
                    .static_calls = choice % 5 == 0,
                    .clones_apart = choice % 11 == 0,
                    .inlines = choice % 13 < 4},
        .selection.unused = choice % 7 == 0,
        .grouping = choice % 17 <= GROUP_BY_MODULE ? choice % 17 : GROUP_NONE,
    };
}

void fuzz_reports(struct image *image, const struct gmon_profile *profile,
                  const struct graph_options *options)
{
    static const struct image_options elsewhere = {.debug_directory = NOWHERE, .sysroot = NOWHERE};
    static FILE *out;
    if (!out)
        out = fopen("/dev/null", "w");
    struct program *program = program_new(image, profile, &elsewhere, NULL);
    struct graph *graph = graph_build(profile, program, options, NULL, NULL);
    struct report_options report = {
        .parts = REPORT_FLAT | REPORT_GRAPH | REPORT_COUNTS | REPORT_FUNCTION_ORDER,
        .brief = true,
        .width = 80,
    };
    for (const struct report_format *format = report_formats; graph && format->name; format++)
        format->write(graph, &report, out, NULL);
    if (graph)
        graph_free(graph);
    program_free(program);
}

void fuzz_image(struct image *image, const struct graph_options *options)
{
    g_autoptr(GmonProfile) profile = profile_of(image);
    fuzz_reports(image, profile, options);
}
