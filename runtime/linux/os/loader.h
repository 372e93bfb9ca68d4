/* Asks the dynamic loader what is at an address, without taking its locks. */
#ifndef RUNTIME_LINUX_LOADER_H
#define RUNTIME_LINUX_LOADER_H

#include <link.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ARCPROF_VDSO_NAME "[vdso]"

/* A loaded module: the executable or a library. The pointers are valid while it stays loaded. */
struct arcprof_image {
    uintptr_t start, end; /* run-time addresses */
    uintptr_t bias;       /* run-time address minus link-time address */
    const ElfW(Phdr) * headers;
    size_t header_count;
    const char *name; /* as the loader has it, so perhaps relative */
    const unsigned char *build_id;
    size_t build_id_size;
};

static inline bool arcprof_image_holds(const struct arcprof_image *image, uintptr_t address)
{
    return address - image->start < image->end - image->start;
}

/* Returns the module's first program header of a type, or NULL. */
const ElfW(Phdr) * arcprof_image_header(const struct arcprof_image *image, uint32_t type);

/* Returns the first entry with `tag` in the module's dynamic section, or NULL. */
const ElfW(Dyn) * arcprof_image_dynamic_entry(const struct arcprof_image *image, intptr_t tag);

/* The bounds of the runtime's own code; see join.ld. */
extern __attribute__((visibility("hidden"))) const char arcprof_text_start[], arcprof_text_end[];

static inline bool arcprof_is_runtime_code(uintptr_t address)
{
    return address >= (uintptr_t)arcprof_text_start && address < (uintptr_t)arcprof_text_end;
}

/* Call this once, before the functions below. */
void arcprof_loader_init(void);

const struct arcprof_image *arcprof_loader_executable(void);

/* The module that holds this copy of the runtime. */
const struct arcprof_image *arcprof_loader_runtime(void);

/* The list of modules that the loader keeps for debuggers, or NULL. */
const struct r_debug *arcprof_loader_debug(void);

/* The C library that the runtime calls. In a static program that is the executable. */
const struct arcprof_image *arcprof_loader_libc(void);
bool arcprof_loader_is_static(void);

/* True in the C library, and in libpthread, which was a library of its own before glibc 2.34. */
bool arcprof_loader_is_libc_code(uintptr_t address);

/* True if the runtime was loaded by dlmopen(), apart from the executable and its C library. */
bool arcprof_loader_is_in_other_namespace(void);

/* Describes the module that holds `address`, or returns false. A signal handler may call it. */
bool arcprof_loader_find(uintptr_t address, struct arcprof_image *image);

/* True if a module starts at `start`. This reads nothing of the module, so another thread may be
 * unloading it. */
bool arcprof_loader_is_loaded(uintptr_t start);

/* True if the module was already loaded when the runtime started. */
bool arcprof_loader_is_original(const struct arcprof_image *image);

/* True if the module was loaded after the C library, whose names the loader therefore prefers. */
bool arcprof_loader_came_after_libc(const struct arcprof_image *image);

typedef void arcprof_image_visitor(const struct arcprof_image *image);

/* Visits the modules of the link-map namespace that holds `address`. Unlike the rest, this takes
 * the loader's lock, so a signal handler must not call it. */
void arcprof_loader_visit_namespace(uintptr_t address, arcprof_image_visitor *visit);

/* Does the same for the runtime's own namespace, with modules that are mapped but not yet ready. */
void arcprof_loader_visit_all(arcprof_image_visitor *visit);

#endif
