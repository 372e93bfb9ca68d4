/* Which object file defines each function, from the text of `nm -A`. */
#ifndef ANALYZER_REPORT_GPROF_OBJECT_MAP_H
#define ANALYZER_REPORT_GPROF_OBJECT_MAP_H

#include "gmon/base/error.h"

struct object_map {
    GPtrArray *files;         /* char *: the file of each line, so with repeats */
    GHashTable *file_of_name; /* a global definition wins over the others */
    GStringChunk *strings;
};

/* Clear the map after a failure too. */
bool object_map_read(struct object_map *map, const char *path, GError **error);
void object_map_clear(struct object_map *map);
typedef struct object_map ObjectMap; /* for g_auto */
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ObjectMap, object_map_clear)

#endif
