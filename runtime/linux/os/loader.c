#include "runtime/linux/os/loader.h"

#include "runtime/linux/os/sandbox.h"
#include "runtime/linux/os/system.h"

#include <pthread.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

/* glibc has had _dl_find_object() since 2.35. Its result starts with these fields everywhere. */
struct found_object {
    unsigned long long flags;
    void *start, *end;
    struct link_map *map;
    unsigned long long rest[16];
};

__attribute__((weak)) int find_object(void *address,
                                      struct found_object *result) __asm__("_dl_find_object");

static struct arcprof_image executable, vdso, libc, libpthread, runtime;
static const struct r_debug *debug;
static bool is_in_other_namespace;

enum { MAX_ORIGINALS = 1024 };

static ARCPROF_LARGE uintptr_t original_biases[MAX_ORIGINALS];
static size_t original_count;

const ElfW(Phdr) * arcprof_image_header(const struct arcprof_image *image, uint32_t type)
{
    for (size_t i = 0; i < image->header_count; i++)
        if (image->headers[i].p_type == type)
            return &image->headers[i];
    return NULL;
}

const ElfW(Dyn) * arcprof_image_dynamic_entry(const struct arcprof_image *image, intptr_t tag)
{
    const ElfW(Phdr) *header = arcprof_image_header(image, PT_DYNAMIC);
    const ElfW(Dyn) *entry = header ? (const void *)(image->bias + header->p_vaddr) : NULL;
    for (; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry;
    return NULL;
}

static void find_build_id(struct arcprof_image *image, const ElfW(Phdr) * notes)
{
    size_t padding = notes->p_align == 8 ? 7 : 3;
    const unsigned char *base = (const unsigned char *)(image->bias + notes->p_vaddr);
    for (size_t offset = 0; offset + sizeof(ElfW(Nhdr)) <= notes->p_memsz;) {
        const ElfW(Nhdr) *note = (const void *)(base + offset);
        size_t body = (offset + sizeof *note + note->n_namesz + padding) & ~padding;
        if (body <= offset || body > notes->p_memsz || note->n_descsz > notes->p_memsz - body)
            return;
        if (note->n_type == NT_GNU_BUILD_ID && note->n_namesz == 4 && note->n_descsz <= UINT8_MAX) {
            image->build_id = base + body;
            image->build_id_size = note->n_descsz;
        }
        offset = (body + note->n_descsz + padding) & ~padding;
    }
}

static void describe(struct arcprof_image *image, uintptr_t bias, const ElfW(Phdr) * headers,
                     size_t count, const char *name)
{
    *image = (struct arcprof_image){UINTPTR_MAX, 0, bias, headers, count, name, NULL, 0};
    for (const ElfW(Phdr) *header = headers; header < headers + count; header++) {
        uintptr_t start = bias + header->p_vaddr, end = start + header->p_memsz;
        if (header->p_type == PT_LOAD) {
            image->start = start < image->start ? start : image->start;
            image->end = end > image->end ? end : image->end;
        } else if (header->p_type == PT_NOTE) {
            find_build_id(image, header);
        }
    }
}

static bool describe_mapped(struct arcprof_image *image, const ElfW(Ehdr) * elf, const char *name)
{
    if (elf->e_ident[EI_MAG0] != ELFMAG0 || elf->e_ident[EI_MAG1] != ELFMAG1 ||
        elf->e_phoff + elf->e_phnum * sizeof(ElfW(Phdr)) > arcprof_page_size())
        return false;
    const ElfW(Phdr) *headers = (const void *)((const char *)elf + elf->e_phoff);
    for (size_t i = 0; i < elf->e_phnum; i++) {
        if (headers[i].p_type == PT_LOAD) {
            uintptr_t bias = (uintptr_t)elf - (headers[i].p_vaddr - headers[i].p_offset);
            describe(image, bias, headers, elf->e_phnum, name);
            return true;
        }
    }
    return false;
}

/* Without _dl_find_object(), this searches the list that the loader keeps for debuggers. It assumes
 * that a library starts at its bias. */
static bool search_link_maps(uintptr_t address, struct found_object *found)
{
    struct link_map *best = NULL;
    if (!debug || debug->r_state != RT_CONSISTENT)
        return false;
    for (struct link_map *map = debug->r_map; map; map = map->l_next)
        if (map->l_addr <= address && map->l_addr > (best ? best->l_addr : 0))
            best = map;
    unsigned char resident;
    if (!best ||
        (!arcprof_is_sandboxed() && syscall(SYS_mincore, best->l_addr, 1L, &resident) != 0))
        return false;
    found->start = (void *)best->l_addr;
    found->map = best;
    return true;
}

static bool find_library(uintptr_t address, struct found_object *found)
{
    return find_object ? find_object((void *)address, found) == 0
                       : search_link_maps(address, found);
}

bool arcprof_loader_find(uintptr_t address, struct arcprof_image *image)
{
    *image = arcprof_image_holds(&vdso, address) ? vdso : executable;
    if (arcprof_image_holds(image, address))
        return true;
    struct found_object found;
    return find_library(address, &found) &&
           describe_mapped(image, found.start, found.map->l_name) &&
           arcprof_image_holds(image, address);
}

bool arcprof_loader_is_loaded(uintptr_t start)
{
    struct found_object found;
    return start == executable.start || start == vdso.start ||
           (find_library(start, &found) && start - (uintptr_t)found.start < arcprof_page_size());
}

/* Returns the module's position in the order of loading, or original_count if it came later. */
static size_t load_order(const struct arcprof_image *image)
{
    size_t i = 0;
    while (i < original_count && original_biases[i] != image->bias)
        i++;
    return i;
}

bool arcprof_loader_is_original(const struct arcprof_image *image)
{
    return load_order(image) < original_count;
}

bool arcprof_loader_came_after_libc(const struct arcprof_image *image)
{
    return load_order(image) > load_order(&libc);
}

/* The first module of the first namespace is the executable. */
static int note_original(struct dl_phdr_info *info, size_t size, void *unused)
{
    (void)size;
    (void)unused;
    if (original_count == 0)
        describe(&executable, info->dlpi_addr, info->dlpi_phdr, info->dlpi_phnum, info->dlpi_name);
    original_biases[original_count++] = info->dlpi_addr;
    return original_count == MAX_ORIGINALS;
}

/* In another namespace, dl_iterate_phdr() starts with a library, and shows no executable. */
static void find_executable_from_other_namespace(void)
{
    struct arcprof_image first = {.headers = (const void *)getauxval(AT_PHDR),
                                  .header_count = getauxval(AT_PHNUM)};
    const ElfW(Phdr) *own = arcprof_image_header(&first, PT_PHDR);
    is_in_other_namespace =
        find_object && executable.name[0] && first.headers != executable.headers && own;
    if (is_in_other_namespace)
        describe(&executable, (uintptr_t)first.headers - own->p_vaddr, first.headers,
                 first.header_count, "");
    executable.name = "";
}

static void find_debug_list(void)
{
    const ElfW(Dyn) *entry = arcprof_image_dynamic_entry(&executable, DT_DEBUG);
    debug = entry ? (const struct r_debug *)entry->d_un.d_ptr : NULL;
}

struct namespace_visit {
    const struct link_map *member;
    arcprof_image_visitor *visit;
};

/* dl_iterate_phdr() calls this for the sake of its lock, which holds every namespace still. */
static int visit_link_maps(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)info;
    (void)size;
    const struct namespace_visit *request = context;
    const struct link_map *map = request->member;
    while (map->l_prev)
        map = map->l_prev;
    struct arcprof_image image;
    for (; map; map = map->l_next)
        if (arcprof_loader_find((uintptr_t)map->l_ld, &image))
            request->visit(&image);
    return 1;
}

void arcprof_loader_visit_namespace(uintptr_t address, arcprof_image_visitor *visit)
{
    struct found_object found = {0};
    if (arcprof_image_holds(&executable, address))
        found.map = debug ? debug->r_map : NULL;
    else if (!find_library(address, &found))
        return;
    if (found.map)
        dl_iterate_phdr(visit_link_maps, &(struct namespace_visit){found.map, visit});
}

void arcprof_loader_init(void)
{
    dl_iterate_phdr(note_original, NULL);
    find_executable_from_other_namespace();
    find_debug_list();
    const ElfW(Ehdr) *elf = (const void *)getauxval(AT_SYSINFO_EHDR);
    if (elf)
        describe_mapped(&vdso, elf, ARCPROF_VDSO_NAME);
    /* No program takes the address of these functions, which would move them to the executable. */
    struct arcprof_image image;
    if (arcprof_loader_find((uintptr_t)getauxval, &image))
        libc = image;
    if (arcprof_loader_find((uintptr_t)pthread_getconcurrency, &image))
        libpthread = image;
    if (arcprof_loader_find((uintptr_t)arcprof_loader_init, &image))
        runtime = image;
}

const struct arcprof_image *arcprof_loader_executable(void)
{
    return &executable;
}

const struct arcprof_image *arcprof_loader_libc(void)
{
    return &libc;
}

bool arcprof_loader_is_libc_code(uintptr_t address)
{
    return arcprof_image_holds(&libc, address) || arcprof_image_holds(&libpthread, address);
}

bool arcprof_loader_is_static(void)
{
    return libc.start == executable.start;
}

bool arcprof_loader_is_in_other_namespace(void)
{
    return is_in_other_namespace;
}

const struct arcprof_image *arcprof_loader_runtime(void)
{
    return &runtime;
}

const struct r_debug *arcprof_loader_debug(void)
{
    return debug;
}

static int visit_mapped(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    struct arcprof_image image;
    describe(&image, info->dlpi_addr, info->dlpi_phdr, info->dlpi_phnum, info->dlpi_name);
    (*(arcprof_image_visitor **)context)(arcprof_image_holds(&vdso, image.start) ? &vdso : &image);
    return 0;
}

void arcprof_loader_visit_all(arcprof_image_visitor *visit)
{
    dl_iterate_phdr(visit_mapped, &visit);
}
