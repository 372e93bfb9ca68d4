/* The names that `arcprof pack` stores in a profile, so that it can be reported with no binary.
 *
 * They are five sets of rows. Each set is sorted by its key and has one row for a key. Reading,
 * merging and sorting a profile keep it so; whoever appends rows calls gmon_names_sort()
 * afterwards. Addresses are link-time addresses in `module`, which is an index of the profile's
 * modules. Every string comes from gmon_names_intern(), so equal strings are equal pointers. */
#ifndef GMON_NAMES_H
#define GMON_NAMES_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* What is stored for a module. */
enum gmon_names_flag {
    GMON_NAMES_FUNCTIONS = 1,      /* the functions that hold the profile's addresses */
    GMON_NAMES_LINES = 2,          /* their lines, inlined calls and tail calls */
    GMON_NAMES_EVERY_FUNCTION = 4, /* also the functions that were never sampled or called */
    GMON_NAMES_STRIPPED = 8,       /* the module had no symbol table */
    /* A merge added a profile that has addresses in the module, and lacked its functions or lines
     * though another profile had them. */
    GMON_NAMES_INCOMPLETE = 16,
    GMON_NAMES_COHERENT = 32, /* the module was an l.out or COFF file, as Coherent has them */
};

/* The key is the module and the address. */
struct gmon_function {
    uint64_t address, end;
    uint64_t parent;  /* the address of the function that it is a clone of, or its own */
    const char *name; /* as in the symbol table; never NULL */
    const char *readable, *folded; /* the demangled name, and the functions that share its code */
    uint32_t module;
    uint32_t base_length; /* of `name` without a clone's suffix */
    uint32_t flags;       /* analyzer/resolve/ defines these */
};

/* The key is the module, the address and whether `function` is NULL. */
struct gmon_line {
    uint64_t address, end;
    const char *function, *file;
    uint32_t module, line;
};

/* One call of the inline chain at an address. The key is the module, the address and the depth. */
struct gmon_inlined_call {
    uint64_t address;
    const char *name, *readable, *declared_file, *call_file;
    uint32_t module, depth, declared_line, call_line;
};

/* One function on the path of tail calls from the call that returns to `address` to `callee`. The
 * key is all but `jumper`. */
struct gmon_tail_call {
    uint64_t address, callee, jumper;
    uint32_t module, step;
};

/* A section of code. The key is the module and the address. */
struct gmon_code_range {
    uint64_t address, end;
    uint32_t module;
};

struct gmon_names {
    GArray *functions;     /* struct gmon_function */
    GArray *lines;         /* struct gmon_line */
    GArray *inlined_calls; /* struct gmon_inlined_call */
    GArray *tail_calls;    /* struct gmon_tail_call */
    GArray *code_ranges;   /* struct gmon_code_range */
    GStringChunk *strings;
};

void gmon_names_init(struct gmon_names *names);
void gmon_names_clear(struct gmon_names *names);
/* Removes all rows and strings. */
void gmon_names_reset(struct gmon_names *names);

/* The one copy of `text` that `names` owns, or NULL for NULL. */
const char *gmon_names_intern(struct gmon_names *names, const char *text);

/* Sorts each set. Of the rows with one key, it keeps the first by gmon_name_rows_compare(). */
void gmon_names_sort(struct gmon_names *names);

void gmon_names_remove_module(struct gmon_names *names, uint32_t module);

/* Gives each row of module i the module `new_indexes[i]`, and sorts again. */
void gmon_names_renumber_modules(struct gmon_names *names, const uint32_t *new_indexes);

/* What follows describes the sets, for code that treats all of them alike. */

enum gmon_column_kind {
    GMON_COLUMN_MODULE,  /* uint32_t */
    GMON_COLUMN_NUMBER,  /* uint32_t */
    GMON_COLUMN_ADDRESS, /* uint64_t */
    GMON_COLUMN_TEXT,    /* const char * */
};

struct gmon_column {
    const char *name;
    size_t offset;
    enum gmon_column_kind kind;
    bool is_key;      /* of a text, only whether it is NULL belongs to the key */
    bool is_required; /* a text that is never NULL */
};

struct gmon_name_set {
    const char *name;    /* of one row, as `arcprof dump` prints it */
    uint16_t block_type; /* enum arcprof_block_type */
    size_t rows_offset;  /* of its array in struct gmon_names */
    size_t row_size;
    /* In the order of a file's entries. The module comes first, and the address second. */
    const struct gmon_column *columns;
    size_t column_count;
};

enum { GMON_NAME_SET_COUNT = 5 };
extern const struct gmon_name_set gmon_name_sets[GMON_NAME_SET_COUNT];

static inline GArray *gmon_name_rows(const struct gmon_names *names,
                                     const struct gmon_name_set *set)
{
    return G_STRUCT_MEMBER(GArray *, names, set->rows_offset);
}

static inline void *gmon_name_row(const struct gmon_names *names, const struct gmon_name_set *set,
                                  size_t index)
{
    return gmon_name_rows(names, set)->data + index * set->row_size;
}

/* The value of a column in a row. Each can be assigned to. */
#define GMON_NUMBER_IN(row, column) G_STRUCT_MEMBER(uint32_t, row, (column)->offset)
#define GMON_ADDRESS_IN(row, column) G_STRUCT_MEMBER(uint64_t, row, (column)->offset)
#define GMON_TEXT_IN(row, column) G_STRUCT_MEMBER(const char *, row, (column)->offset)
#define GMON_MODULE_IN(row, set) GMON_NUMBER_IN(row, &(set)->columns[0])

uint64_t gmon_name_key_hash(const struct gmon_name_set *set, const void *row);
int gmon_name_keys_compare(const struct gmon_name_set *set, const void *a, const void *b);
/* Orders by the key and then by the other columns. A NULL text comes after every other. */
int gmon_name_rows_compare(const struct gmon_name_set *set, const void *a, const void *b);

#endif
