/* The plain types that describe code. They say nothing of any file format, so the layers that never
 * open a binary may use them too. */
#ifndef ANALYZER_SYMBOLS_SYMBOL_H
#define ANALYZER_SYMBOLS_SYMBOL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The bytes of code that each bin of glibc's histogram covers. */
enum { GLIBC_BIN_BYTES = 4 };

/* From `start` up to, but not including, `end`. */
struct address_range {
    uint64_t start, end;
};

/* A section or segment of code. */
struct code_range {
    uint64_t start, end;
    const uint8_t *bytes; /* NULL if the file does not hold them */
};

struct direct_call {
    uint64_t site, target;
};

/* Where a symbol's name comes from. */
enum symbol_kind {
    SYMBOL_NAMED,    /* a symbol table, a listing or a JIT compiler's map */
    SYMBOL_PLT_STUB, /* made up for a stub that calls another module: "strlen@plt" or "<plt>" */
    SYMBOL_UNNAMED,  /* made up for a function that only the unwind table shows: "gzip+0x4a10" */
};

/* What a function has to do with profiling. A function may have several roles; most have none. */
enum symbol_role {
    SYMBOL_ROLE_HOOK = 1,            /* -pg makes every function call it */
    SYMBOL_ROLE_RUNTIME = 2,         /* arcprof's runtime defines it */
    SYMBOL_ROLE_HIDDEN_BY_GPROF = 4, /* it is the C library's profiling code, which gprof hides */
};

/* An image has at most one symbol for an address, and its symbols never overlap. Code between two
 * symbols belongs to neither. A few symbols are empty, such as `etext` and `data_start`; they are
 * kept because gprof gives them index numbers. */
struct symbol {
    uint64_t address, end; /* they come first, as address_find_range() requires */
    const char *name;      /* as in the file: mangled, and with any clone suffix */
    /* For a compiler's clone, the index of the symbol that stands for its family: the original if
     * it exists, else the first clone. For any other symbol, its own index. */
    uint32_t parent;
    uint32_t base_length; /* the length of the name without clone suffixes */
    uint8_t kind;         /* enum symbol_kind */
    /* Bits of enum symbol_role. A PLT stub has SYMBOL_ROLE_RUNTIME if its target does. */
    uint8_t roles;
    bool is_static, is_function;
    bool is_fragment; /* a piece such as f.cold, which only its own function jumps to */
    bool is_part;     /* a piece such as f.part.0, which callers may also call directly */
    bool is_thumb;
    bool may_be_folded; /* false if image_folded_names() is sure to find none */
};

static inline bool symbol_is_bare_label(const struct symbol *symbol)
{
    return !symbol->is_function && symbol->address == symbol->end;
}

/* The bits of enum symbol_role that a function of this name has. */
unsigned symbol_roles_of(const char *name);
/* The name of each function with SYMBOL_ROLE_HOOK in turn, and then NULL. */
const char *symbol_hook_name(size_t index);

struct source_position {
    /* The full path, or NULL if it is unknown. Within an image, equal paths are equal pointers. */
    const char *file;
    uint32_t line;
};

/* A stretch of code with one function, file and line, as `-l` lists them. */
struct line_entry {
    uint64_t address, end;
    const char *function; /* mangled; for inlined code, the name of the inlined function */
    struct source_position position;
};

struct inline_frame {
    const char *name;                /* mangled */
    struct source_position declared; /* tells apart inlined functions of the same name */
    struct source_position called_at;
};

#endif
