/* The images behind the modules of a profile. */
#ifndef ANALYZER_SYMBOLS_PROGRAM_H
#define ANALYZER_SYMBOLS_PROGRAM_H

#include "analyzer/symbols/image.h"

struct program;

/* Takes over `executable`, which may be any module of the profile, or NULL; borrows the rest. */
struct program *program_new(struct image *executable, const struct gmon_profile *profile,
                            const struct image_options *options, GPtrArray *notices);
void program_free(struct program *program);

/* Opens a module's image on first use. NULL, with a notice, if the file is gone or was rebuilt;
 * NULL too for GMON_MODULE_UNKNOWN and GMON_MODULE_MARK. Never NULL for GMON_EXECUTABLE, which then
 * gets an image without code or symbols. */
struct image *program_image(struct program *program, uint32_t index);

/* A short name, such as "libc.so.6", for any value of a module field. */
const char *program_module_name(const struct program *program, uint32_t index);

#endif
