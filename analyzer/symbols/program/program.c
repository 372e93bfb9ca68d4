#include "analyzer/symbols/program.h"

#include "analyzer/base/base_name.h"
#include "analyzer/symbols/elf/debuginfod.h"
#include "analyzer/symbols/elf/plt.h"
#include "analyzer/symbols/fit.h"
#include "analyzer/symbols/image/image_private.h"
#include "analyzer/symbols/program/jit_map.h"
#include "analyzer/symbols/program/source_check.h"
#include "gmon/model/histogram.h"
#include "gmon/model/module_id.h"

struct module {
    struct image *image;    /* NULL if it was not found */
    struct image *stand_in; /* takes the place of a missing executable */
    const char *problem;    /* why it was not found, if that is worth a notice */
    bool looked_for;
};

struct program {
    const struct gmon_profile *profile;
    struct image_options options;
    GPtrArray *notices;
    char *folder; /* of the executable; NULL if there is none */
    uint32_t named_module;
    struct module modules[];
};

static bool has_samples_in(const struct gmon_histogram *histogram,
                           const struct address_range *range)
{
    for (guint i = 0; i < histogram->bins->len; i++) {
        uint64_t address = gmon_histogram_edge(histogram, GMON_BIN(histogram, i)->index);
        if (address >= range->start)
            return address < range->end;
    }
    return false;
}

/* Symbols for the PLT stubs shift the index numbers away from gprof's. So a plain profile gets them
 * only if it has samples in a stub. */
static bool needs_implied_symbols(const struct image *image, const struct gmon_profile *profile)
{
    if (profile->frames->len > 0)
        return true;
    g_autoptr(GArray) stubs = plt_ranges(image->internal->file);
    for (guint i = 0; i < profile->histograms->len; i++)
        for (guint n = 0; n < stubs->len; n++)
            if (has_samples_in(GMON_HISTOGRAM(profile, i),
                               &g_array_index(stubs, struct address_range, n)))
                return true;
    return false;
}

static void adopt(struct program *program, uint32_t module, struct image *image)
{
    program->modules[module] = (struct module){.image = image, .looked_for = true};
    if (needs_implied_symbols(image, program->profile))
        image_add_implied_symbols(image);
}

struct program *program_new(struct image *executable, const struct gmon_profile *profile,
                            const struct image_options *options, GPtrArray *notices)
{
    struct program *program =
        g_malloc0(sizeof *program + profile->modules->len * sizeof(struct module));
    program->profile = profile;
    program->options = *options;
    program->options.symbol_listing = NULL;
    program->notices = notices;
    program->named_module = GMON_NONE;
    if (executable) {
        uint32_t module = fit_module(executable, profile);
        program->folder = g_path_get_dirname(executable->path);
        program->named_module = module == GMON_NONE ? GMON_EXECUTABLE : module;
        adopt(program, program->named_module, executable);
    }
    return program;
}

const struct image_options *program_options(const struct program *program)
{
    return &program->options;
}

uint32_t program_named_module(const struct program *program)
{
    return program->named_module;
}

void program_free(struct program *program)
{
    if (!program)
        return;
    for (guint i = 0; i < program->profile->modules->len; i++) {
        image_close(program->modules[i].image);
        image_close(program->modules[i].stand_in);
    }
    g_free(program->folder);
    g_free(program);
}

static bool is_vdso(const char *path)
{
    return !strchr(path, '/') && (strstr(path, "vdso") || g_str_has_prefix(path, "linux-gate"));
}

static struct image_request request_for(const struct program *program, const char *path)
{
    return (struct image_request){&program->options, program->notices, base_name(path),
                                  program->profile->frames->len > 0};
}

/* Returns `image` if it is the file that the module was run from. Otherwise it closes it. */
static struct image *keep_if_same(const struct program *program, uint32_t index,
                                  struct image *image)
{
    if (image && !fit_is_module(image, program->profile, index))
        g_clear_pointer(&image, image_close);
    return image;
}

static GPtrArray *paths_to_try(const struct program *program, const struct gmon_module *module)
{
    const char *sysroot = program->options.sysroot;
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    if (sysroot)
        g_ptr_array_add(paths, g_build_filename(sysroot, module->path, NULL));
    g_ptr_array_add(paths, g_strdup(module->path));
    /* A build folder that was moved or copied keeps its libraries beside the executable. */
    if (program->folder && module->build_id)
        g_ptr_array_add(paths, g_build_filename(program->folder, base_name(module->path), NULL));
    return paths;
}

static struct image *open_file(const struct program *program, uint32_t index, const char **problem)
{
    const struct gmon_module *module = GMON_MODULE(program->profile, index);
    struct image_request request = request_for(program, module->path);
    g_autoptr(GPtrArray) paths = paths_to_try(program, module);
    *problem = "cannot be read";
    for (guint i = 0; i < paths->len; i++) {
        struct image *image = image_read(elf_file_open(paths->pdata[i], NULL), &request, NULL);
        if (image)
            *problem = "has been rebuilt since the run";
        if (keep_if_same(program, index, image))
            return image;
    }
    if (!program->options.ask_debuginfod || !module->build_id || gmon_is_code_id(module->build_id))
        return NULL;
    return image_read(debuginfod_open(DEBUGINFOD_EXECUTABLE, module->build_id, program->notices),
                      &request, NULL);
}

struct image *program_find_image(struct program *program, uint32_t index)
{
    if (index >= program->profile->modules->len)
        return NULL;
    const struct gmon_module *recorded = GMON_MODULE(program->profile, index);
    struct module *module = &program->modules[index];
    if (module->looked_for || !recorded->path)
        return module->image;
    module->looked_for = true;
    if (is_vdso(recorded->path)) {
        struct image_request request = request_for(program, recorded->path);
        module->image = keep_if_same(program, index, image_read_vdso(&request));
    } else if (jit_map_is_module(recorded)) {
        module->image = jit_map_open(recorded);
    } else {
        module->image = open_file(program, index, &module->problem);
        if (module->image && index == GMON_EXECUTABLE && program->profile->frames->len == 0)
            adopt(program, index, module->image); /* Its bins may lie in PLT stubs. */
    }
    return module->image;
}

struct image *program_image(struct program *program, uint32_t index)
{
    struct image *image = program_find_image(program, index);
    if (image || index >= program->profile->modules->len)
        return image;
    const struct gmon_module *recorded = GMON_MODULE(program->profile, index);
    struct module *module = &program->modules[index];
    if (module->problem && !(recorded->names & GMON_NAMES_FUNCTIONS))
        gmon_notice(
            program->notices,
            "%s %s, so its code is shown as unknown; --sysroot=DIR names a tree with a copy",
            recorded->path, module->problem);
    module->problem = NULL;
    if (index == GMON_EXECUTABLE && !module->stand_in)
        module->stand_in = image_stand_in(recorded->path ? recorded->path : "<unknown>");
    return module->stand_in;
}

void program_check_source(struct program *program, uint32_t index, const char *recorded_path,
                          const char *found_path, const char *text, size_t size)
{
    source_check(&(struct source_text){recorded_path, found_path, text, size},
                 program_find_image(program, index), &program->profile->run, program->notices);
}

const char *program_module_name(const struct program *program, uint32_t index)
{
    if (index >= program->profile->modules->len)
        return index == GMON_MODULE_MARK ? "<none>" : "<unknown>";
    const char *path = GMON_MODULE(program->profile, index)->path;
    const struct image *image = program->modules[index].image;
    return path ? base_name(path) : image ? base_name(image->path) : "<unknown>";
}
