/* A live file, or a debugger's dump of memory with an arena somewhere in it. */
#include "gmon/base/file.h"
#include "gmon/read/blocks.h"
#include "gmon/read/formats.h"

enum { MAGIC_SIZE = sizeof((struct arcprof_arena_header *)NULL)->magic };

/* A dump may also hold the magic number as a constant in the program's code. The fields after it
 * tell a real header from that. */
static bool is_header(const struct arcprof_arena_header *header)
{
    return header->version != 0 && (header->word_size == 4 || header->word_size == 8) &&
           header->big_endian <= 1 && header->reserved == 0;
}

static const uint8_t *find_arena(const struct gmon_cursor *cursor, size_t from,
                                 struct arcprof_arena_header *header)
{
    const uint8_t *end = cursor->data + MIN(cursor->size, GMON_MAX_STREAM_SIZE);
    for (const uint8_t *at = cursor->data + from; end - at >= (ptrdiff_t)sizeof *header; at++) {
        at = memmem(at, (size_t)(end - at), ARCPROF_ARENA_MAGIC, MAGIC_SIZE);
        if (!at || end - at < (ptrdiff_t)sizeof *header)
            break;
        memcpy(header, at, sizeof *header);
        if (is_header(header))
            return at;
    }
    return NULL;
}

bool gmon_is_arena(const struct gmon_input *input)
{
    struct arcprof_arena_header header;
    return find_arena(&input->cursor, 0, &header) != NULL;
}

bool gmon_arena_find_block(const struct gmon_input *input, enum arcprof_block_type type,
                           struct gmon_cursor *block)
{
    struct arcprof_arena_header header;
    const uint8_t *arena = find_arena(&input->cursor, 0, &header);
    if (!arena)
        return false;
    bool big_endian = header.big_endian;
    size_t end = MIN(gmon_load_uint((const uint8_t *)&header.size, 4, big_endian),
                     input->cursor.size - (size_t)(arena - input->cursor.data));
    for (size_t at = sizeof header, size; at + sizeof(struct arcprof_block) <= end; at += size) {
        size = gmon_load_uint(arena + at, 4, big_endian);
        if (size < sizeof(struct arcprof_block) || size > end - at)
            break;
        *block = (struct gmon_cursor){input->cursor.path, arena + at, size, 0, big_endian};
        if (gmon_load_uint(arena + at + offsetof(struct arcprof_block, type), 2, big_endian) ==
            type)
            return true;
    }
    return false;
}

static bool read_blocks(struct gmon_profile *profile, struct gmon_cursor *cursor,
                        const struct gmon_file *file, GError **error)
{
    struct gmon_catalog catalog = {.profile = profile, .processes_apart = true};
    bool read = gmon_read_blocks(&catalog, cursor, profile->source.version, file, error);
    gmon_catalog_clear(&catalog);
    return read;
}

bool gmon_read_arena(struct gmon_profile *profile, struct gmon_input *input, GError **error)
{
    struct gmon_cursor cursor = input->cursor;
    struct arcprof_arena_header header = {0};
    size_t start = (size_t)(find_arena(&cursor, 0, &header) - cursor.data);
    if (!gmon_check_format_version(&cursor, start + MAGIC_SIZE, header.version, error))
        return false;
    cursor.big_endian = header.big_endian;
    cursor.pos = start + sizeof header;
    size_t size = gmon_load_uint((const uint8_t *)&header.size, 4, header.big_endian);
    if (size > 0 && size < sizeof header)
        return gmon_cursor_fail(&cursor, start, GMON_ERROR_INPUT, error,
                                "the arena has an impossible size; the profile is damaged");
    profile->target = (struct gmon_target){header.word_size, header.big_endian};
    profile->source.format = size == 0 ? "live file" : "memory dump";
    profile->source.version = header.version;
    profile->run.recorded = true;

    size_t present = cursor.size - start;
    if (size > 0 && size <= present) {
        cursor.size = start + size;
        if (find_arena(&input->cursor, cursor.size, &header))
            gmon_notice(input->notices, "%s holds several arenas; reading the one at byte %zu",
                        cursor.path, start);
    }
    return read_blocks(profile, &cursor, input->file, error) &&
           (size <= present ||
            gmon_cursor_fail(
                &cursor, cursor.size, GMON_ERROR_CUT, error,
                "the arena needs %zu bytes, and the dump has %zu of them; dump all of it", size,
                present));
}
