/* Where another process has its code, from /proc/PID/maps and from the records of perf events. */
#ifndef ANALYZER_RECORD_OUTSIDE_ADDRESS_SPACE_H
#define ANALYZER_RECORD_OUTSIDE_ADDRESS_SPACE_H

#include "analyzer/record/outside/mapped_file.h"

/* An executable mapping. */
struct mapping {
    uint64_t start, end, offset, inode;
    const char *path; /* as the kernel gives it, and interned; NULL for generated code */
    /* address_space_find() fills these in. */
    bool was_looked_for;
    struct mapped_file *file; /* NULL if it cannot be read */
    uint64_t bias;            /* run-time address minus link-time address */
};

struct address_space {
    struct mapped_files *files; /* borrowed */
    pid_t pid;
    GArray *mappings; /* struct mapping: ascending and disjoint */
    uint64_t hash;    /* of the mappings */
    int memory;       /* a descriptor of /proc/PID/mem, or -1 */
    /* When /proc/PID/maps was last read, or 0, and how long that took. */
    gint64 read_at_us, read_cost_us;
};

void address_space_init(struct address_space *space, struct mapped_files *files, pid_t pid);
void address_space_clear(struct address_space *space);

/* For a process that has called exec. */
void address_space_empty(struct address_space *space);
/* For a child of fork. */
void address_space_copy(struct address_space *space, const struct address_space *parent);

/* Adds a mapping in place of any that it overlaps. `name` is the path that the kernel gives. */
void address_space_add(struct address_space *space, struct mapping mapping, const char *name);

/* Reads the process's mappings, unless that would take over 1/`cost_ratio` of the time since it was
 * last done. Returns whether they have changed. */
bool address_space_refresh(struct address_space *space, gint64 cost_ratio);

/* The mapping that holds `address`, or NULL. It is valid until the space is changed. */
const struct mapping *address_space_find(struct address_space *space, uint64_t address);

/* Reads the process's memory as it is now. Returns the number of bytes that could be read. */
size_t address_space_read(struct address_space *space, uint64_t address, void *bytes, size_t size);

/* The kernel's name for a file without its mark for one that was deleted. The caller frees it. */
char *path_without_deleted_mark(const char *name);

#endif
