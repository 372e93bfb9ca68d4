/* A demangled C++ or Rust name as a row of pieces, most of which start out hidden.
 *
 * At first only the function's own word shows. Revealing a hidden piece replaces it with smaller
 * pieces, some of them hidden in turn. So "size" can grow to "vector::size", "vector<int>::size"
 * and "std::vector<int>::size() const". The return type and ABI tags are in no piece. */
#ifndef ANALYZER_BASE_NAME_PIECES_H
#define ANALYZER_BASE_NAME_PIECES_H

#include <glib.h>
#include <stdbool.h>

enum name_piece_kind {
    NAME_TEXT,           /* the only kind that is shown */
    NAME_SCOPES,         /* "a::b::" */
    NAME_ARGUMENTS,      /* "<a, b, c>" */
    NAME_ARGUMENT,       /* "a" */
    NAME_MORE_ARGUMENTS, /* ", b, c" */
    NAME_PARAMETERS,     /* "(a, b) const" */
};

/* It points into the name. A hidden piece may be empty, so that similar names have their pieces in
 * the same places. */
struct name_piece {
    enum name_piece_kind kind;
    const char *start, *end;
};

/* Returns a new array of struct name_piece. Text that is no C++ or Rust function's name, such as
 * "<unknown>" or "thread 1: main", gives one piece that is shown. */
GArray *name_pieces_new(const char *name);

/* Appends to `pieces` those that replace the hidden `piece`. */
void name_piece_reveal(struct name_piece piece, GArray *pieces);

/* Replaces the hidden piece at `index` with those. */
void name_pieces_reveal(GArray *pieces, guint index);

/* What stands for a hidden piece: "_" for one template argument, and otherwise nothing. */
static inline const char *name_piece_placeholder(struct name_piece piece)
{
    return piece.kind == NAME_ARGUMENT && piece.end > piece.start ? "_" : "";
}

/* Returns a new string of what the pieces show. */
char *name_pieces_text(const GArray *pieces);

#endif
