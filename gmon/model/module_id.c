#include "gmon/model/module_id.h"

#include "gmon/format/code_id_format.h"

#include <glib.h>
#include <string.h>

enum { MAX_BREAKPOINTS = 16 };

static unsigned byte_at(const char *id, size_t index)
{
    return (unsigned)(g_ascii_xdigit_value(id[2 * index]) * 16 +
                      g_ascii_xdigit_value(id[2 * index + 1]));
}

bool gmon_is_code_id(const char *id)
{
    if (!id || strlen(id) != (size_t)2 * ARCPROF_CODE_ID_SIZE)
        return false;
    for (size_t i = 0; i < ARCPROF_CODE_ID_LAYOUT_AT; i++)
        if (byte_at(id, i) != (unsigned)ARCPROF_CODE_ID_TAG[i])
            return false;
    return true;
}

static bool share_bytes(const char *first, const char *second, size_t count)
{
    return strncmp(first, second, 2 * count) == 0;
}

/* Each lane is one hex digit. */
static unsigned count_changed_lanes(const char *first, const char *second)
{
    unsigned count = 0;
    for (size_t i = 0; i < ARCPROF_CODE_ID_LANES; i++) {
        size_t digit = (size_t)2 * ARCPROF_CODE_ID_LANES_AT + i;
        count += first[digit] != second[digit];
    }
    return count;
}

bool gmon_id_matches_file(const char *recorded, const char *of_file)
{
    if (!gmon_is_code_id(recorded) || !gmon_is_code_id(of_file))
        return strcmp(recorded, of_file) == 0;
    if (share_bytes(recorded, of_file, ARCPROF_CODE_ID_TRAPS_AT))
        return true;
    uint8_t breakpoints = (uint8_t)(byte_at(recorded, ARCPROF_CODE_ID_TRAPS_AT) -
                                    byte_at(of_file, ARCPROF_CODE_ID_TRAPS_AT));
    return share_bytes(recorded, of_file, ARCPROF_CODE_ID_CODE_AT) && breakpoints > 0 &&
           breakpoints <= MAX_BREAKPOINTS && count_changed_lanes(recorded, of_file) <= breakpoints;
}

bool gmon_ids_match(const char *first, const char *second)
{
    return gmon_id_matches_file(first, second) || gmon_id_matches_file(second, first);
}
