/* The weighted sum of folders of .gcda files, which are paired by their paths within the folder.
 * Memory follows the size of one folder, not the number of them. */
#ifndef GMON_GCDA_TREE_H
#define GMON_GCDA_TREE_H

#include "gmon/gcda/sum.h"

struct gcda_tree {
    struct gcda_pool pool;
    GHashTable *sums; /* relative path -> struct gcda_sum; the path of a lone file is "" */
    GPtrArray *notices;
    void (*announce)(const char *path); /* if set, told of each file before it is read */
};

/* Borrows `notices`. After a failure of any function below, a tree is only fit to be freed. */
struct gcda_tree *gcda_tree_new(GPtrArray *notices);
void gcda_tree_free(struct gcda_tree *tree);
typedef struct gcda_tree GcdaTree; /* for g_autoptr */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GcdaTree, gcda_tree_free)

/* A tree takes folders or lone files, not both. */
bool gcda_tree_add_folder(struct gcda_tree *tree, const char *path, uint64_t weight,
                          GError **error);
bool gcda_tree_add_file(struct gcda_tree *tree, const char *path, uint64_t weight, GError **error);

/* Adds each file of a stream to the file of that path, if there is one. A weight of 0 leaves that
 * side out. Save the tree with no destination. */
bool gcda_tree_add_stream(struct gcda_tree *tree, struct gmon_cursor *stream,
                          uint64_t existing_weight, uint64_t stream_weight, GError **error);

/* Returns a new array of the relative paths, sorted. The tree owns the strings. */
GPtrArray *gcda_tree_paths(const struct gcda_tree *tree);

struct gcda_arc_totals {
    gmon_wide sum, largest;
};

/* Returns the sum and the largest of the arc counters, ignoring negative ones. */
struct gcda_arc_totals gcda_tree_arc_totals(const struct gcda_tree *tree);

/* Writes every sum times `factor`, or nothing. Notices tell what rounding and saturation did. */
bool gcda_tree_save(const struct gcda_tree *tree, const char *destination,
                    struct gmon_fraction factor, GError **error);

#endif
