#include "analyzer/base/name_pieces.h"

#include <string.h>

#define OPERATOR "operator"
#define ANONYMOUS "(anonymous namespace)"

/* Brackets that are always shown, as in Rust's "<T as Trait>", are shortened to this depth. */
enum { MOST_NESTING = 16 };

/* What stands between two "::". It has a word, then template arguments, then parameters. */
struct component {
    const char *start, *word_end, *arguments, *parameters, *end;
};

/* Components joined by "::". `previous` is the one before the last, and may be empty. */
struct path {
    const char *start;
    struct component previous, last;
};

static bool starts_with(const char *at, const char *end, const char *prefix)
{
    size_t length = strlen(prefix);
    return (size_t)(end - at) >= length && memcmp(at, prefix, length) == 0;
}

static const char *skip_prefix(const char *at, const char *end, const char *prefix)
{
    return starts_with(at, end, prefix) ? at + strlen(prefix) : at;
}

static bool is_word_character(char character)
{
    return g_ascii_isalnum(character) || !strchr(" <>()[]{},:;*&@#", character);
}

static bool opens_bracket(char character)
{
    return character == '<' || character == '(' || character == '[' || character == '{';
}

/* `at` is an opening bracket. Returns what follows its partner, or `end`. */
static const char *skip_brackets(const char *at, const char *end)
{
    static const bool is_bracket[256] = {['<'] = true, ['>'] = true, ['('] = true, [')'] = true,
                                         ['['] = true, [']'] = true, ['{'] = true, ['}'] = true};
    size_t depth = 0, parentheses = 0;
    do {
        while (at + 1 < end && !is_bracket[(unsigned char)*at])
            at++;
        /* Within parentheses, < and > may be operators. */
        if (*at == '(')
            parentheses++;
        else if (*at == ')')
            parentheses -= parentheses > 0;
        else if (parentheses == 0 && opens_bracket(*at))
            depth++;
        else if (parentheses == 0 && (*at == ']' || *at == '}' || (*at == '>' && at[-1] != '-')))
            depth--;
        at++;
    } while (at < end && depth + parentheses > 0);
    return at;
}

/* Returns the first `wanted` character that is in no brackets, or `end`. */
static const char *find_outside_brackets(const char *at, const char *end, char wanted)
{
    while (at < end && *at != wanted)
        at = opens_bracket(*at) ? skip_brackets(at, end) : at + 1;
    return at;
}

/* `at` follows the word "operator". Returns what follows its symbol or its type. */
static const char *skip_operator(const char *at, const char *end)
{
    if (starts_with(at, end, "()") || starts_with(at, end, "[]"))
        return at + 2;
    if (at < end && *at == ' ')
        return find_outside_brackets(at, end, '(');
    while (at < end && *at == '<') /* A later one starts template arguments. */
        at++;
    while (at < end && strchr("+-*/%^&|~!=>,", *at))
        at++;
    return at;
}

static const char *skip_word(const char *start, const char *end)
{
    if (start < end && (*start == '<' || *start == '{' || starts_with(start, end, ANONYMOUS)))
        return skip_brackets(start, end);
    const char *at = skip_prefix(start, end, OPERATOR);
    if (at > start && at < end && !g_ascii_isalnum(*at) && *at != '_')
        return skip_operator(at, end);
    while (at < end && is_word_character(*at))
        at++;
    return at;
}

/* Rust writes "f::<T>", but "slice::<impl T>" is a scope. C++ writes "operator< <T>". */
static const char *skip_arguments(const char *start, const char *end)
{
    const char *at = skip_prefix(start, end, start[-1] == '<' ? " " : "::");
    return starts_with(at, end, "<") && !starts_with(at, end, "<impl ") ? skip_brackets(at, end)
                                                                        : start;
}

static const char *skip_parameters(const char *at, const char *end)
{
    static const char *const qualifiers[] = {" const", " volatile", " restrict", " &", "&"};
    if (!starts_with(at, end, "("))
        return at;
    at = skip_brackets(at, end);
    for (size_t i = 0; i < G_N_ELEMENTS(qualifiers); i++)
        at = skip_prefix(at, end, qualifiers[i]);
    return at;
}

/* The component is empty if no word starts at `start`. */
static struct component scan_component(const char *start, const char *end)
{
    const char *word_end = skip_word(start, end), *arguments = word_end;
    if (word_end == start)
        return (struct component){start, start, start, start, start};
    while (starts_with(arguments, end, "[abi:"))
        arguments = skip_brackets(arguments, end);
    const char *parameters = skip_arguments(arguments, end);
    return (struct component){start, word_end, arguments, parameters,
                              skip_parameters(parameters, end)};
}

static struct path scan_path(const char *start, const char *end)
{
    struct path path = {start, {start, start, start, start, start}, scan_component(start, end)};
    while (path.last.end > start && starts_with(path.last.end, end, "::")) {
        struct component next = scan_component(path.last.end + 2, end);
        if (next.end == next.start)
            break;
        path.previous = path.last;
        path.last = next;
    }
    return path;
}

static void append(GArray *pieces, enum name_piece_kind kind, const char *start, const char *end)
{
    if (kind != NAME_TEXT || end > start)
        g_array_append_vals(pieces, &(struct name_piece){kind, start, end}, 1);
}

static void append_types(GArray *pieces, const char *at, const char *end, unsigned nesting);

/* Shows the last word of the path. */
static void append_path(GArray *pieces, struct path path, unsigned nesting)
{
    struct component last = path.last;
    const char *types = skip_prefix(last.start, last.word_end, OPERATOR " ");
    if (*last.start == '<' || *last.start == '{')
        types = last.start + 1;
    if (types == last.start || nesting >= MOST_NESTING)
        types = last.word_end;
    append(pieces, NAME_SCOPES, path.start, last.start);
    append(pieces, NAME_TEXT, last.start, types);
    append_types(pieces, types, last.word_end, nesting + 1);
    append(pieces, NAME_ARGUMENTS, last.arguments, last.parameters);
    append(pieces, NAME_PARAMETERS, last.parameters, last.end);
}

/* Shows the last word of each path in the text, and all that lies between the paths. */
static void append_types(GArray *pieces, const char *at, const char *end, unsigned nesting)
{
    const char *between = at;
    while (at < end) {
        struct path path = scan_path(at, end);
        if (path.last.end == at) {
            at++;
            continue;
        }
        append(pieces, NAME_TEXT, between, at);
        append_path(pieces, path, nesting);
        between = at = path.last.end;
    }
    append(pieces, NAME_TEXT, between, end);
}

/* Finds the path that ends the name, or that only "@plt" or " [clone .cold]" follows. */
static bool find_function(const char *name, const char *end, struct path *path)
{
    for (const char *at = name; at < end;) {
        *path = scan_path(at, end);
        const char *after = path->last.end;
        if (after == at) {
            at = opens_bracket(*at) ? skip_brackets(at, end) : at + 1;
        } else if (after == end || *after == '@' || starts_with(after, end, " [clone ")) {
            bool may_have_return_type = path->last.parameters < after || path->last.start > at;
            return *path->last.start != '<' &&
                   (at == name || (at[-1] == ' ' && may_have_return_type));
        } else if (*after == ':') {
            return false;
        } else {
            at = after;
        }
    }
    return false;
}

/* A lambda is known by its own name. That of its call operator joins its hidden parameters. */
static struct path name_lambda(struct path path)
{
    if (*path.previous.start != '{' || !starts_with(path.last.start, path.last.end, OPERATOR "()"))
        return path;
    path.previous.end = path.last.end;
    path.last = path.previous;
    return path;
}

GArray *name_pieces_new(const char *name)
{
    GArray *pieces = g_array_new(false, false, sizeof(struct name_piece));
    const char *end = name + strlen(name);
    struct path path;
    if (!find_function(name, end, &path)) {
        append(pieces, NAME_TEXT, name, end);
        return pieces;
    }
    /* What precedes the path is a return type, or words such as "virtual thunk to ". */
    if (path.start - name > 4 &&
        (starts_with(path.start - 4, end, " to ") || starts_with(path.start - 5, end, " for ")))
        append(pieces, NAME_TEXT, name, path.start);
    append_path(pieces, name_lambda(path), 0);
    append(pieces, NAME_TEXT, path.last.end, end);
    return pieces;
}

/* Appends the first argument of a list, which stays hidden, and the others as one piece. */
static void append_arguments(GArray *pieces, const char *start, const char *end)
{
    const char *comma = find_outside_brackets(start, end, ',');
    append(pieces, NAME_ARGUMENT, start, comma);
    append(pieces, NAME_MORE_ARGUMENTS, comma, end);
}

static void reveal_arguments(GArray *pieces, const char *start, const char *end)
{
    const char *first = find_outside_brackets(start, end, '<') + 1;
    const char *close = MAX(first, end - 1), *last = close;
    while (last > first && last[-1] == ' ')
        last--;
    append(pieces, NAME_TEXT, start, first);
    if (last > first)
        append_arguments(pieces, first, last);
    append(pieces, NAME_TEXT, close, end);
}

void name_piece_reveal(struct name_piece piece, GArray *pieces)
{
    const char *start = piece.start, *end = piece.end;
    if (start == end) {
        g_array_append_val(pieces, piece);
    } else if (piece.kind == NAME_ARGUMENTS) {
        reveal_arguments(pieces, start, end);
    } else if (piece.kind == NAME_MORE_ARGUMENTS) {
        const char *next = skip_prefix(start + 1, end, " ");
        append(pieces, NAME_TEXT, start, next);
        append_arguments(pieces, next, end);
    } else {
        append_types(pieces, start, end, 0);
    }
}

void name_pieces_reveal(GArray *pieces, guint index)
{
    g_autoptr(GArray) parts = g_array_new(false, false, sizeof(struct name_piece));
    name_piece_reveal(g_array_index(pieces, struct name_piece, index), parts);
    g_array_remove_index(pieces, index);
    g_array_insert_vals(pieces, index, parts->data, parts->len);
}

char *name_pieces_text(const GArray *pieces)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < pieces->len; i++) {
        struct name_piece piece = g_array_index(pieces, struct name_piece, i);
        if (piece.kind == NAME_TEXT)
            g_string_append_len(text, piece.start, piece.end - piece.start);
        else
            g_string_append(text, name_piece_placeholder(piece));
    }
    return g_string_free(text, false);
}
