#include "analyzer/record/outside/address_space.h"

#include "analyzer/record/procfs.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#define DELETED_MARK " (deleted)"
#define MAPPING(mappings, i) (&g_array_index(mappings, struct mapping, i))

enum { LARGEST_VDSO = 1 << 20 };

void address_space_init(struct address_space *space, struct mapped_files *files, pid_t pid)
{
    *space = (struct address_space){.files = files,
                                    .pid = pid,
                                    .mappings = g_array_new(false, false, sizeof(struct mapping)),
                                    .memory = -1};
}

void address_space_clear(struct address_space *space)
{
    g_array_unref(space->mappings);
    procfs_close(&space->memory);
}

void address_space_empty(struct address_space *space)
{
    g_array_set_size(space->mappings, 0);
    procfs_close(&space->memory);
    space->hash = 0;
    space->read_at_us = 0;
}

void address_space_copy(struct address_space *space, const struct address_space *parent)
{
    address_space_empty(space);
    g_array_append_vals(space->mappings, parent->mappings->data, parent->mappings->len);
    space->hash = parent->hash;
}

/* The number of mappings that end at or before `address`. */
static guint rank_of(const GArray *mappings, uint64_t address)
{
    guint low = 0;
    for (guint high = mappings->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (MAPPING(mappings, middle)->end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* No rule is cached for generated code, so it adds nothing. Nor does the extent of a mapping, which
 * changes when a part of it is given other permissions. */
static uint64_t hash_of(const struct mapping *mapping)
{
    return mapping->path ? row_hash(row_hash(mapping->start - mapping->offset, mapping->inode),
                                    (uintptr_t)mapping->path)
                         : 0;
}

static void insert(struct address_space *space, guint index, struct mapping mapping)
{
    g_array_insert_val(space->mappings, index, mapping);
    space->hash += hash_of(&mapping);
}

void address_space_add(struct address_space *space, struct mapping mapping, const char *name)
{
    if (mapping.start >= mapping.end)
        return;
    bool is_file = (name[0] == '/' && mapping.inode != 0) || strcmp(name, VDSO_PATH) == 0;
    mapping.path = is_file ? g_intern_string(name) : NULL;
    guint index = rank_of(space->mappings, mapping.start);
    while (index < space->mappings->len && MAPPING(space->mappings, index)->start < mapping.end) {
        struct mapping old = *MAPPING(space->mappings, index), above = old;
        g_array_remove_index(space->mappings, index);
        space->hash -= hash_of(&old);
        above.start = mapping.end;
        above.offset += mapping.end - old.start;
        if (old.end > mapping.end)
            insert(space, index, above);
        old.end = mapping.start;
        if (old.start < mapping.start)
            insert(space, index++, old);
    }
    insert(space, index, mapping);
}

/* A line is "START-END rwxp OFFSET DEVICE INODE PATH". */
static void add_line(struct address_space *space, char *line)
{
    const char *permissions = strchr(line, ' ');
    if (!permissions || strlen(permissions) < strlen(" rwxp ") || permissions[3] != 'x')
        return;
    struct mapping mapping = {.start = strtoull(line, &line, 16)};
    mapping.end = strtoull(line + 1, NULL, 16);
    mapping.offset = strtoull(permissions + strlen(" rwxp "), &line, 16);
    if (*line == '\0' || !(line = strchr(line + 1, ' ')))
        return;
    mapping.inode = strtoull(line, &line, 10);
    address_space_add(space, mapping, line + strspn(line, " "));
}

/* Keeps the files that have been found for mappings that are still there. */
static void keep_files(GArray *mappings, const GArray *earlier)
{
    for (guint i = 0; i < mappings->len; i++) {
        struct mapping *mapping = MAPPING(mappings, i);
        guint rank = rank_of(earlier, mapping->start);
        const struct mapping *old = rank < earlier->len ? MAPPING(earlier, rank) : NULL;
        if (old && old->file && old->start == mapping->start && old->end == mapping->end &&
            old->inode == mapping->inode && old->offset == mapping->offset)
            *mapping = *old;
    }
}

bool address_space_refresh(struct address_space *space, gint64 cost_ratio)
{
    gint64 now = g_get_monotonic_time();
    if (space->read_at_us && now - space->read_at_us < space->read_cost_us * cost_ratio)
        return false;
    uint64_t earlier_hash = space->hash;
    guint earlier_count = space->mappings->len;
    g_autofree char *text = procfs_read(space->pid, "maps", NULL);
    if (text && *text) { /* A process that has ended has none, and its samples may still come. */
        g_autoptr(GArray) earlier = g_array_copy(space->mappings);
        g_array_set_size(space->mappings, 0);
        space->hash = 0;
        for (char *rest = text; rest;)
            add_line(space, strsep(&rest, "\n"));
        keep_files(space->mappings, earlier);
    }
    /* The recorder may have lost its CPU meanwhile, so the cost is bounded by the text's length. */
    enum { LEAST_BYTES_PER_US = 10 };
    space->read_at_us = g_get_monotonic_time();
    space->read_cost_us =
        MIN(space->read_at_us - now, (gint64)(text ? strlen(text) : 0) / LEAST_BYTES_PER_US) + 1;
    return space->hash != earlier_hash || space->mappings->len != earlier_count;
}

char *path_without_deleted_mark(const char *name)
{
    bool has_mark = g_str_has_suffix(name, DELETED_MARK);
    return g_strndup(name, strlen(name) - (has_mark ? strlen(DELETED_MARK) : 0));
}

/* The path may be one in a container, or the file may have been deleted, as by an upgrade. The last
 * way needs privileges. An overlay may list another inode than the file's own. */
static struct mapped_file *find_file(struct address_space *space, const struct mapping *mapping)
{
    if (strcmp(mapping->path, VDSO_PATH) == 0)
        return mapped_files_vdso(space->files, MIN(mapping->end - mapping->start, LARGEST_VDSO));
    g_autofree char *path = path_without_deleted_mark(mapping->path);
    g_autofree char *inside = g_strdup_printf("/proc/%d/root%s", space->pid, path);
    g_autofree char *program = procfs_path(space->pid, "exe");
    g_autofree char *mapped = g_strdup_printf("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, space->pid,
                                              mapping->start, mapping->end);
    const char *ways[] = {inside, path, program, mapped};
    struct mapped_file *file = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(ways) && !file; i++)
        file = mapped_files_find(space->files, ways[i], path, mapping->inode);
    if (!file && strcmp(path, mapping->path) == 0)
        file = mapped_files_find(space->files, inside, path, 0);
    return file;
}

static void resolve(struct address_space *space, struct mapping *mapping)
{
    mapping->was_looked_for = true;
    struct mapped_file *file = mapping->path ? find_file(space, mapping) : NULL;
    for (guint i = 0; file && i < file->segments->len; i++) {
        const struct file_range *segment = &g_array_index(file->segments, struct file_range, i);
        if (segment->is_code && mapping->offset < segment->offset + segment->size &&
            segment->offset < mapping->offset + (mapping->end - mapping->start)) {
            mapping->file = file;
            mapping->bias = mapping->start - mapping->offset + segment->offset - segment->address;
            return;
        }
    }
}

const struct mapping *address_space_find(struct address_space *space, uint64_t address)
{
    guint rank = rank_of(space->mappings, address);
    struct mapping *mapping = rank < space->mappings->len ? MAPPING(space->mappings, rank) : NULL;
    if (!mapping || address < mapping->start)
        return NULL;
    if (!mapping->was_looked_for)
        resolve(space, mapping);
    return mapping;
}

/* A descriptor stays with the memory that the process had when it was opened. Reading gives 0 bytes
 * once exec has replaced that. */
size_t address_space_read(struct address_space *space, uint64_t address, void *bytes, size_t size)
{
    ssize_t count = space->memory < 0 ? 0 : pread(space->memory, bytes, size, (off_t)address);
    if (count == 0) {
        procfs_close(&space->memory);
        g_autofree char *path = procfs_path(space->pid, "mem");
        space->memory = open(path, O_RDONLY | O_CLOEXEC);
        count = pread(space->memory, bytes, size, (off_t)address);
    }
    return (size_t)MAX(count, 0);
}
