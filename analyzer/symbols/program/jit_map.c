/* A map lies in a folder that every user can write, and its name recurs with the pid. So it is used
 * only if its owner and its time fit the run. The module's id is the length and the checksum of the
 * text, which keeps the maps of different runs apart in a sum. */
#include "analyzer/symbols/program/jit_map.h"

#include "analyzer/symbols/image/image_private.h"
#include "analyzer/symbols/jit.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#define MAP_PREFIX "/tmp/perf-"
#define MAP_SUFFIX ".map"

#define MAX_MAP_MIB 256

enum {
    LENGTH_DIGITS = 8,
    /* File times are coarse, and a map may be written just after the profile. */
    SLACK_SECONDS = 2,
};

struct map_text {
    char *text;
    size_t size;
    int64_t written_at; /* in seconds since 1970 */
};

static const char *find_problem(const struct stat *status)
{
    if (!S_ISREG(status->st_mode))
        return "it is not a regular file";
    if (status->st_uid != geteuid() && status->st_uid != 0)
        return "it belongs to another user; if you trust it, make it yours with chown";
    if (status->st_size > (off_t)MAX_MAP_MIB << 20)
        return "it is over the limit of " G_STRINGIFY(MAX_MAP_MIB) " MiB";
    return NULL;
}

/* The text is copied and not mapped, because its writer may truncate the file at any time. */
static bool read_text(int descriptor, const struct stat *status, struct map_text *map)
{
    size_t size = (size_t)status->st_size;
    *map = (struct map_text){g_malloc(size + 1), 0, status->st_mtime};
    for (ssize_t count = 1; count > 0 && map->size < size; map->size += (size_t)MAX(count, 0))
        count = read(descriptor, map->text + map->size, size - map->size);
    return map->size > 0;
}

/* The caller frees the text, even after a failure. A missing or empty file gets no notice. */
static bool load(const char *path, struct map_text *map, GPtrArray *notices)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
    if (descriptor < 0 && errno == ENOENT)
        return false;
    struct stat status = {0};
    const char *problem = NULL;
    if (descriptor < 0 || fstat(descriptor, &status) != 0)
        problem = errno == ELOOP ? "it is a symbolic link" : g_strerror(errno);
    else
        problem = find_problem(&status);
    if (problem)
        gmon_notice(notices, "%s was not used to name JIT code: %s", path, problem);
    bool loaded = !problem && read_text(descriptor, &status, map);
    if (descriptor >= 0)
        close(descriptor);
    return loaded;
}

static char *id_of(const char *text, size_t size)
{
    return g_strdup_printf("%0*zx%08lx", LENGTH_DIGITS, size,
                           crc32_z(0, (const unsigned char *)text, size));
}

static bool was_written_during(const struct map_text *map, const struct gmon_run *run)
{
    const uint64_t ns_per_second = 1000000000;
    int64_t start = (int64_t)(run->start_ns / ns_per_second);
    int64_t end = (int64_t)(gmon_saturating_add(run->start_ns, run->elapsed_ns) / ns_per_second);
    return map->written_at >= start - SLACK_SECONDS &&
           (run->unfinished || map->written_at <= end + SLACK_SECONDS);
}

/* Returns the new module, or GMON_MODULE_UNKNOWN if the process has no usable map. */
static uint32_t add_module(struct gmon_profile *profile, uint32_t pid, GPtrArray *notices)
{
    g_autofree char *path = g_strdup_printf(MAP_PREFIX "%" PRIu32 MAP_SUFFIX, pid);
    struct map_text map = {0};
    bool loaded = load(path, &map, notices);
    g_autofree char *text = map.text;
    if (!loaded)
        return GMON_MODULE_UNKNOWN;
    if (!was_written_during(&map, &profile->run)) {
        gmon_notice(notices,
                    "%s was not used to name JIT code: it was last written before or after the "
                    "run, so it may be that of another process with the same pid",
                    path);
        return GMON_MODULE_UNKNOWN;
    }
    struct gmon_module module = {.path = g_steal_pointer(&path), .build_id = id_of(text, map.size)};
    g_array_append_val(profile->modules, module);
    return profile->modules->len - 1;
}

struct mover {
    struct gmon_profile *profile;
    GHashTable *module_of_pid;
    GPtrArray *notices;
};

static void move_to_map(const struct mover *mover, uint32_t *module, uint32_t thread)
{
    uint32_t pid = thread == GMON_NONE ? 0 : GMON_THREAD(mover->profile, thread)->pid;
    if (pid == 0)
        return;
    void *known;
    if (!g_hash_table_lookup_extended(mover->module_of_pid, GUINT_TO_POINTER(pid), NULL, &known)) {
        known = GUINT_TO_POINTER(add_module(mover->profile, pid, mover->notices));
        g_hash_table_insert(mover->module_of_pid, GUINT_TO_POINTER(pid), known);
    }
    *module = GPOINTER_TO_UINT(known);
}

void jit_add_modules(struct gmon_profile *profile, GPtrArray *notices)
{
    if (profile->threads->len == 0)
        return;
    g_autoptr(GHashTable) module_of_pid = g_hash_table_new(NULL, NULL);
    struct mover mover = {profile, module_of_pid, notices};
    for (guint i = 0; i < profile->frames->len; i++) {
        struct gmon_frame *frame = GMON_FRAME(profile, i);
        if (frame->module == GMON_MODULE_UNKNOWN)
            move_to_map(&mover, &frame->module, frame->thread);
    }
    for (guint i = 0; i < profile->arcs->len; i++) {
        struct gmon_arc *arc = GMON_ARC(profile, i);
        if (arc->caller_module == GMON_MODULE_UNKNOWN)
            move_to_map(&mover, &arc->caller_module, arc->thread);
    }
}

bool jit_map_is_module(const struct gmon_module *module)
{
    return module->path && g_str_has_prefix(module->path, MAP_PREFIX) &&
           g_str_has_suffix(module->path, MAP_SUFFIX) && module->build_id &&
           strlen(module->build_id) == (size_t)2 * LENGTH_DIGITS;
}

struct image *jit_map_open(const struct gmon_module *module)
{
    struct map_text map = {0};
    bool loaded = load(module->path, &map, NULL);
    g_autofree char *text = map.text;
    /* A process that still runs may have added lines since. */
    uint64_t size = g_ascii_strtoull(module->build_id, NULL, 16) >> 4 * LENGTH_DIGITS;
    g_autofree char *id = loaded && size <= map.size ? id_of(text, size) : NULL;
    return g_strcmp0(id, module->build_id) == 0 ? image_read_perf_map(module->path, text, size)
                                                : NULL;
}
