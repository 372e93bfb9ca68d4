/* Cuts a range of addresses at the edges of symbols. */
#ifndef ANALYZER_RESOLVE_MODULE_PIECES_H
#define ANALYZER_RESOLVE_MODULE_PIECES_H

#include "analyzer/symbols/symbol.h"
#include "gmon/model/profile.h"

struct piece_walk {
    const struct symbol *symbols; /* ascending, and never overlapping */
    uint32_t symbol_count;
    uint32_t next;       /* no symbol before this one may end after `start` */
    uint64_t start, end; /* what is left of the range */
};

struct piece {
    uint32_t symbol; /* GMON_NONE for the bytes between two symbols */
    uint64_t start, end;
};

/* Takes the next piece, which is never empty, off the range. False when nothing is left. */
static inline bool piece_next(struct piece_walk *walk, struct piece *piece)
{
    if (walk->start >= walk->end)
        return false;
    const struct symbol *symbols = walk->symbols;
    while (walk->next < walk->symbol_count && symbols[walk->next].end <= walk->start)
        walk->next++;
    *piece = (struct piece){GMON_NONE, walk->start, walk->end};
    if (walk->next < walk->symbol_count) {
        const struct symbol *symbol = &symbols[walk->next];
        bool inside = symbol->address <= walk->start;
        piece->symbol = inside ? walk->next : GMON_NONE;
        piece->end = MIN(walk->end, inside ? symbol->end : symbol->address);
    }
    walk->start = piece->end;
    return true;
}

#endif
