#include "runtime/linux/os/loader.h"

#include "runtime/linux/os/system.h"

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

static struct arcprof_image executable, vdso, libc;
static const struct r_debug *debug;

enum { MAX_ORIGINALS = 1024 };

static uintptr_t original_biases[MAX_ORIGINALS];
static size_t original_count;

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

/* Without _dl_find_object(), the list that debuggers use serves. A library starts at its bias. */
static bool search_link_maps(uintptr_t address, struct found_object *found)
{
    struct link_map *best = NULL;
    if (!debug || debug->r_state != RT_CONSISTENT)
        return false;
    for (struct link_map *map = debug->r_map; map; map = map->l_next)
        if (map->l_addr <= address && map->l_addr > (best ? best->l_addr : 0))
            best = map;
    unsigned char resident;
    if (!best || syscall(SYS_mincore, best->l_addr, 1L, &resident) != 0)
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

bool arcprof_loader_is_original(const struct arcprof_image *image)
{
    for (size_t i = 0; i < original_count; i++)
        if (original_biases[i] == image->bias)
            return true;
    return false;
}

/* The executable comes first. */
static int note_original(struct dl_phdr_info *info, size_t size, void *unused)
{
    (void)size;
    (void)unused;
    if (original_count == 0)
        describe(&executable, info->dlpi_addr, info->dlpi_phdr, info->dlpi_phnum, "");
    original_biases[original_count++] = info->dlpi_addr;
    return original_count == MAX_ORIGINALS;
}

static void find_debug_list(void)
{
    for (size_t i = 0; i < executable.header_count; i++) {
        if (executable.headers[i].p_type != PT_DYNAMIC)
            continue;
        const ElfW(Dyn) *entry = (const void *)(executable.bias + executable.headers[i].p_vaddr);
        for (; entry->d_tag != DT_NULL; entry++)
            if (entry->d_tag == DT_DEBUG)
                debug = (const struct r_debug *)entry->d_un.d_ptr;
    }
}

void arcprof_loader_init(void)
{
    dl_iterate_phdr(note_original, NULL);
    find_debug_list();
    const ElfW(Ehdr) *elf = (const void *)getauxval(AT_SYSINFO_EHDR);
    if (elf)
        describe_mapped(&vdso, elf, ARCPROF_VDSO_NAME);
    /* No program takes this function's address, which would move it to the executable. */
    struct arcprof_image image;
    if (arcprof_loader_find((uintptr_t)getauxval, &image))
        libc = image;
}

const struct arcprof_image *arcprof_loader_executable(void)
{
    return &executable;
}

const struct arcprof_image *arcprof_loader_libc(void)
{
    return &libc;
}

bool arcprof_loader_is_static(void)
{
    return libc.start == executable.start;
}
