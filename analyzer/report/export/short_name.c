#include "analyzer/report/export/short_name.h"

#include "analyzer/base/name_pieces.h"

#include <string.h>

enum {
    LONG_NAME = 40,
    MOST_CLOSURES = 4,
    MOST_ROUNDS = 100, /* Names that still look alike after so many are shown whole. */
};

#define PIECE(pieces, i) g_array_index(pieces, struct name_piece, i)

/* One of the different names. */
struct entry {
    const char *name;
    GArray *pieces; /* NULL once the name is shown whole */
    char *text;
    struct entry *next_alike; /* the next with the same text */
};

/* Reveals the innermost scope. A closure says little, so the scope around one is revealed too. */
static GArray *first_pieces(const char *name)
{
    GArray *pieces = name_pieces_new(name);
    guint at = pieces->len > 1 && PIECE(pieces, 0).kind == NAME_TEXT;
    for (int i = 0; i < MOST_CLOSURES && pieces->len > 1; i++) {
        struct name_piece scopes = PIECE(pieces, at);
        const char *anonymous = "namespace)::";
        size_t length = (size_t)(scopes.end - scopes.start), tail = strlen(anonymous);
        if (length == 0 || (length >= tail && memcmp(scopes.end - tail, anonymous, tail) == 0))
            break;
        name_pieces_reveal(pieces, at);
        if (*PIECE(pieces, at + 1).start != '{')
            break;
    }
    return pieces;
}

/* Returns the index of the first hidden piece from `index` on, or the number of pieces. */
static guint next_hidden(const GArray *pieces, guint index)
{
    while (index < pieces->len && PIECE(pieces, index).kind == NAME_TEXT)
        index++;
    return index;
}

static bool have_same_text(struct name_piece a, struct name_piece b)
{
    return a.end - a.start == b.end - b.start &&
           memcmp(a.start, b.start, (size_t)(a.end - a.start)) == 0;
}

/* Returns how many hidden pieces come before the first in which the two differ. */
static guint count_equal_hidden(const GArray *a, const GArray *b)
{
    guint count = 0;
    for (guint i = next_hidden(a, 0), j = next_hidden(b, 0);
         i < a->len && j < b->len && have_same_text(PIECE(a, i), PIECE(b, j));
         i = next_hidden(a, i + 1), j = next_hidden(b, j + 1))
        count++;
    return count;
}

/* Reveals the hidden piece that follows `skipped` others. Returns false if it is missing or empty.
 */
static bool reveal_after(GArray *pieces, guint skipped)
{
    guint index = next_hidden(pieces, 0);
    for (; skipped > 0 && index < pieces->len; skipped--)
        index = next_hidden(pieces, index + 1);
    if (index == pieces->len || PIECE(pieces, index).start == PIECE(pieces, index).end)
        return false;
    name_pieces_reveal(pieces, index);
    return true;
}

/* Reveals, in each of a list of entries that look alike, the first piece in which any differ.
 * Returns false if there is none. */
static bool reveal_difference(struct entry *alike)
{
    guint equal = G_MAXUINT;
    for (struct entry *entry = alike; entry; entry = entry->next_alike) {
        if (!entry->pieces)
            return false;
        equal = MIN(equal, count_equal_hidden(alike->pieces, entry->pieces));
    }
    bool revealed = false;
    for (struct entry *entry = alike; entry; entry = entry->next_alike)
        revealed |= reveal_after(entry->pieces, equal);
    return revealed;
}

/* Enters the entries under their texts. Returns a new array of the lists that now hold several. */
static GPtrArray *enter(GHashTable *by_text, const GPtrArray *entries)
{
    GPtrArray *crowded = g_ptr_array_new();
    for (guint i = 0; i < entries->len; i++) {
        struct entry *entry = entries->pdata[i];
        g_free(entry->text);
        entry->text = entry->pieces ? name_pieces_text(entry->pieces) : g_strdup(entry->name);
        struct entry *first = g_hash_table_lookup(by_text, entry->text);
        entry->next_alike = first ? first->next_alike : NULL;
        if (!first) {
            g_hash_table_insert(by_text, entry->text, entry);
            continue;
        }
        if (!first->next_alike)
            g_ptr_array_add(crowded, first);
        first->next_alike = entry;
    }
    return crowded;
}

/* Gives each entry a text of its own, and empties the array. The loop ends because whole names
 * differ, and each late round makes another name whole. */
static void tell_apart(GPtrArray *entries)
{
    g_autoptr(GHashTable) by_text = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned round = 0; entries->len > 0; round++) {
        g_autoptr(GPtrArray) crowded = enter(by_text, entries);
        g_ptr_array_set_size(entries, 0);
        for (guint i = 0; i < crowded->len; i++) {
            struct entry *alike = crowded->pdata[i];
            g_hash_table_remove(by_text, alike->text);
            bool revealed = round < MOST_ROUNDS && reveal_difference(alike);
            for (struct entry *entry = alike; entry; entry = entry->next_alike) {
                if (!revealed)
                    g_clear_pointer(&entry->pieces, g_array_unref);
                g_ptr_array_add(entries, entry);
            }
        }
    }
}

static void entry_free(void *pointer)
{
    struct entry *entry = pointer;
    g_clear_pointer(&entry->pieces, g_array_unref);
    g_free(entry->text);
    g_free(entry);
}

char **short_names_new(const char *const *names, size_t count)
{
    g_autoptr(GHashTable) by_name =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, entry_free);
    g_autoptr(GPtrArray) entries = g_ptr_array_new();
    g_autofree struct entry **entry_of = g_new(struct entry *, count + 1);
    for (size_t i = 0; i < count; i++) {
        entry_of[i] = g_hash_table_lookup(by_name, names[i]);
        if (entry_of[i])
            continue;
        entry_of[i] = g_new(struct entry, 1);
        *entry_of[i] = (struct entry){.name = names[i], .pieces = first_pieces(names[i])};
        g_hash_table_insert(by_name, (char *)names[i], entry_of[i]);
        g_ptr_array_add(entries, entry_of[i]);
    }
    tell_apart(entries);
    char **texts = g_new0(char *, count + 1);
    for (size_t i = 0; i < count; i++)
        texts[i] = g_strdup(entry_of[i]->text);
    return texts;
}

char *short_name_new(const char *name)
{
    if (strlen(name) <= LONG_NAME)
        return NULL;
    g_autoptr(GArray) pieces = first_pieces(name);
    g_autofree char *text = name_pieces_text(pieces);
    return strcmp(text, name) != 0 ? g_steal_pointer(&text) : NULL;
}
