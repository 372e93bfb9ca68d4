/* Asks the dynamic loader what is at an address, without taking its locks. */
#ifndef RUNTIME_LINUX_LOADER_H
#define RUNTIME_LINUX_LOADER_H

#include <link.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ARCPROF_VDSO_NAME "[vdso]"

/* The pointers hold while the module is loaded. */
struct arcprof_image {
    uintptr_t start, end, bias;
    const ElfW(Phdr) * headers;
    size_t header_count;
    const char *name; /* as the loader has it, so perhaps relative */
    const unsigned char *build_id;
    size_t build_id_size;
};

/* The runtime's own code; see join.ld. */
extern __attribute__((visibility("hidden"))) const char arcprof_text_start[], arcprof_text_end[];

void arcprof_loader_init(void);

const struct arcprof_image *arcprof_loader_executable(void);

/* False for an address in no module. A signal handler may call it. */
bool arcprof_loader_find(uintptr_t address, struct arcprof_image *image);

/* Whether a module starts here. This reads nothing of it, so another thread may be unloading it. */
bool arcprof_loader_is_loaded(uintptr_t start);

/* Whether the module was there when the runtime started. */
bool arcprof_loader_is_original(const struct arcprof_image *image);

static inline bool arcprof_image_holds(const struct arcprof_image *image, uintptr_t address)
{
    return address - image->start < image->end - image->start;
}

/* The executable, if that is linked statically. */
const struct arcprof_image *arcprof_loader_libc(void);
bool arcprof_loader_is_static(void);

#endif
