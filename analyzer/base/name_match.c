#include "analyzer/base/name_match.h"

#include "analyzer/base/name_pieces.h"

/* These bound the time, and the depth of recursion, for any name. */
enum { MOST_CHOICES = 4096, MOST_SCOPES = 32 };

/* The pieces that are still to be matched: those from `next` to `end`, and then those of `outer`.
 */
struct remainder {
    const struct name_piece *next, *end;
    const struct remainder *outer;
};

static struct remainder remainder_of(const GArray *pieces, const struct remainder *outer)
{
    const struct name_piece *first = (const void *)pieces->data;
    return (struct remainder){first, pieces->len ? first + pieces->len : first, outer};
}

static bool can_spell(struct remainder rest, const char *text, int *choices_left);

/* Tries the hidden `piece` both as it is and revealed. */
static bool can_spell_from(struct name_piece piece, struct remainder rest, const char *text,
                           int *choices_left)
{
    const char *placeholder = name_piece_placeholder(piece);
    if (--*choices_left < 0)
        return false;
    if (g_str_has_prefix(text, placeholder) &&
        can_spell(rest, text + strlen(placeholder), choices_left))
        return true;
    g_autoptr(GArray) parts = g_array_new(false, false, sizeof(struct name_piece));
    name_piece_reveal(piece, parts);
    return can_spell(remainder_of(parts, &rest), text, choices_left);
}

static bool can_spell(struct remainder rest, const char *text, int *choices_left)
{
    for (;;) {
        while (rest.next == rest.end && rest.outer)
            rest = *rest.outer;
        if (rest.next == rest.end)
            return *text == '\0';
        struct name_piece piece = *rest.next++;
        size_t length = (size_t)(piece.end - piece.start);
        if (piece.kind != NAME_TEXT && length > 0)
            return can_spell_from(piece, rest, text, choices_left);
        if (strncmp(text, piece.start, length) != 0)
            return false;
        text += length;
    }
}

bool name_is_short_for(const char *text, const char *name)
{
    g_autoptr(GArray) pieces = name_pieces_new(name);
    int choices_left = MOST_CHOICES;
    return can_spell(remainder_of(pieces, NULL), text, &choices_left);
}

size_t name_length_before_parameters(const char *name)
{
    const char *close = strrchr(name, ')');
    size_t depth = 0;
    for (size_t i = close ? (size_t)(close - name) + 1 : 0; i-- > 1;) {
        depth += name[i] == ')';
        if (name[i] == '(' && --depth == 0)
            return i;
    }
    return strlen(name);
}

/* GLib aborts on bytes that are not UTF-8, as in a Latin-1 path or a thread's name that the kernel
 * has cut in the middle of a character. */
bool text_matches_wildcard(const char *pattern, const char *text)
{
    g_autofree char *valid_pattern = g_utf8_make_valid(pattern, -1);
    g_autofree char *valid_text = g_utf8_make_valid(text, -1);
    return g_pattern_match_simple(valid_pattern, valid_text);
}

bool name_matches_wildcard(const char *pattern, const char *name)
{
    g_autoptr(GArray) pieces = name_pieces_new(name);
    for (int scopes = 0; scopes < MOST_SCOPES && pieces->len > 0; scopes++) {
        g_autofree char *text = name_pieces_text(pieces);
        if (text_matches_wildcard(pattern, text))
            return true;
        struct name_piece first = g_array_index(pieces, struct name_piece, 0);
        if (first.kind != NAME_SCOPES || first.start == first.end)
            break;
        name_pieces_reveal(pieces, 0);
    }
    return false;
}
