/* A program finds and opens the image behind each module of a profile. */
#ifndef ANALYZER_SYMBOLS_PROGRAM_H
#define ANALYZER_SYMBOLS_PROGRAM_H

#include "analyzer/symbols/image.h"

struct program;

/* Takes over `executable`, which may be any module of the profile, or NULL. Borrows the rest. The
 * profile must not gain modules afterwards. */
struct program *program_new(struct image *executable, const struct gmon_profile *profile,
                            const struct image_options *options, GPtrArray *notices);
void program_free(struct program *program);

/* The options that the program's images are opened with. */
const struct image_options *program_options(const struct program *program);

/* The module of the executable that program_new() was given, or GMON_NONE if there was none. */
uint32_t program_named_module(const struct program *program);

/* Opens a module's image on first use. Returns NULL if the file is gone or was rebuilt, and for
 * GMON_MODULE_UNKNOWN and GMON_MODULE_MARK. It gives no notice of that. */
struct image *program_find_image(struct program *program, uint32_t index);

/* The same, but a file that is missing gets a notice unless the profile stores its names. It never
 * returns NULL for GMON_EXECUTABLE, which gets an image without code or symbols instead. */
struct image *program_image(struct program *program, uint32_t index);

/* A short name, such as "libc.so.6", for any value of a module field. */
const char *program_module_name(const struct program *program, uint32_t index);

/* Gives a notice if a source file of the module was edited after the build. `recorded_path` is its
 * path in the debug information, and `text` was read from `found_path`. It goes by the checksum
 * that DWARF 5 may have, or else by the time of the module's file, or else by that of the run. */
void program_check_source(struct program *program, uint32_t index, const char *recorded_path,
                          const char *found_path, const char *text, size_t size);

#endif
