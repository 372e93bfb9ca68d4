#include "analyzer/base/misspelling.h"

#include <glib.h>
#include <stdbool.h>

enum { LONGEST_COMPARED = 64 };

/* The insertions, deletions, replacements and swaps of neighbours that turn `a` into `b`. Letter
 * case is ignored. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    uint8_t rows[3][LONGEST_COMPARED + 1] = {0};
    for (size_t j = 0; j <= b_length; j++)
        rows[0][j] = (uint8_t)j;
    for (size_t i = 1; i <= a_length; i++) {
        uint8_t *row = rows[i % 3], *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        row[0] = (uint8_t)i;
        for (size_t j = 1; j <= b_length; j++) {
            bool differ = g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1]);
            int edits = MIN(MIN(above[j], row[j - 1]) + 1, above[j - 1] + differ);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                edits = MIN(edits, two_above[j - 2] + 1);
            row[j] = (uint8_t)edits;
        }
    }
    return rows[a_length % 3][b_length];
}

size_t misspelling_distance(const char *typed, size_t typed_length, const char *name,
                            size_t name_length)
{
    size_t allowed = (typed_length + 1) / 3, longer = MAX(name_length, typed_length);
    if (longer > LONGEST_COMPARED || longer - MIN(name_length, typed_length) > allowed)
        return UNLIKE;
    size_t distance = edit_distance(typed, typed_length, name, name_length);
    return distance <= allowed ? distance : UNLIKE;
}
