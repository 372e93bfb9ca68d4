/* The executables and libraries that watched processes have mapped, and their code and unwind data.
 *
 * A file is read in pieces when they are first needed. It is not mapped, since it may be cut short,
 * and it is not kept open, since the program may want to unmount it. The exception is a file that
 * its path does not lead to, because it has been deleted or is in a container. */
#ifndef ANALYZER_RECORD_OUTSIDE_MAPPED_FILE_H
#define ANALYZER_RECORD_OUTSIDE_MAPPED_FILE_H

#include "analyzer/record/outside/go_table.h"
#include "gmon/model/catalog.h"
#include "runtime/linux/unwind/eh_frame.h"

#include <sys/stat.h>

#define VDSO_PATH "[vdso]"

struct file_range {
    uint64_t address, offset, size; /* the address is a link-time one */
    bool is_code;
};

struct mapped_file {
    const char *path; /* as the process knows it; interned */
    uint32_t module;  /* in the catalog's profile */
    uint64_t entry;   /* a link-time address */
    uint8_t word_size;
    bool is_native; /* it is for the recorder's own machine, so its stacks can be walked */
    bool is_held;   /* `descriptor` stays open, and is the only way to the file */
    int descriptor;
    struct stat status;
    GArray *segments; /* struct file_range: those that are loaded and cannot be written */
    struct file_range eh_frame, eh_frame_header; /* of size 0 if there is none */
    struct go_table go;                          /* its bytes are owned; NULL if there is none */
    uint8_t *bytes;                              /* room for the whole file, or NULL */
    bool *has_piece;

    /* The unwinder fills these in on first use. The table has link-time addresses. */
    bool has_table;
    struct arcprof_unwind_table table;
    struct arcprof_index_entry *own_index; /* NULL if the table uses the linker's */
};

struct mapped_files {
    struct gmon_catalog *catalog; /* borrowed; each file gets a module in its profile */
    GHashTable *all;              /* struct mapped_file, by device, inode and time */
    GPtrArray *opened;            /* borrows those that are open but not held */
};

void mapped_files_init(struct mapped_files *files, struct gmon_catalog *catalog);
void mapped_files_clear(struct mapped_files *files);

/* Closes the files that mapped_file_bytes() has opened. */
void mapped_files_rest(struct mapped_files *files);

/* The file that `way` leads to, which a process knows as `path`. Returns NULL if it is no ELF file
 * that can be read, or if `inode` is not 0 and the file has another. */
struct mapped_file *mapped_files_find(struct mapped_files *files, const char *way, const char *path,
                                      uint64_t inode);

/* The recorder's own vDSO, which is also that of every native process. `size` is its mapping's. */
struct mapped_file *mapped_files_vdso(struct mapped_files *files, size_t size);

/* The bytes at a link-time address, which live as long as the file, or NULL. */
const uint8_t *mapped_file_bytes(struct mapped_files *files, struct mapped_file *file,
                                 uint64_t address, size_t size);

#endif
