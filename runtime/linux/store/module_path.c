#include "runtime/linux/store/module_path.h"

#include "runtime/linux/os/sandbox.h"
#include "runtime/linux/os/system.h"
#include "runtime/linux/os/text.h"
#include "runtime/linux/store/paths.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* No function of the C library may fill these; see arcprof_copy(). */
static ARCPROF_LARGE char named[PATH_MAX], mapped[PATH_MAX];

static bool read_link(const char *link)
{
    long length = syscall(SYS_readlinkat, (long)AT_FDCWD, link, mapped, sizeof mapped - 1);
    mapped[length > 0 ? length : 0] = '\0';
    return length > 0;
}

/* The kernel has a link for each mapping. It may have joined or split a segment's, so this tries
 * them all. */
static bool find_mapped_file(const struct arcprof_image *image)
{
    uintptr_t page_mask = arcprof_page_size() - 1;
    for (size_t i = 0; i < image->header_count; i++) {
        const ElfW(Phdr) *header = &image->headers[i];
        uintptr_t start = image->bias + header->p_vaddr;
        char link[64];
        struct arcprof_text text = ARCPROF_TEXT(link);
        arcprof_text_add(&text, "/proc/self/map_files/");
        arcprof_text_add_hex(&text, start & ~page_mask);
        arcprof_text_add(&text, "-");
        arcprof_text_add_hex(&text, (start + header->p_filesz + page_mask) & ~page_mask);
        if (header->p_type == PT_LOAD && read_link(link))
            return true;
    }
    return false;
}

/* A relative name was relative to the directory of that moment: most likely this or the first. */
static const char *make_absolute(const char *name)
{
    struct arcprof_text text = ARCPROF_TEXT(named);
    if (strncmp(name, "./", 2) == 0)
        name += 2;
    if (name[0] != '/' && !arcprof_is_sandboxed() && arcprof_exists(name) &&
        syscall(SYS_getcwd, named, sizeof named) > 0) {
        text.length = arcprof_length(named);
        arcprof_text_add(&text, "/");
        arcprof_text_add(&text, name);
    } else {
        arcprof_paths_add_absolute(&text, name);
    }
    return named;
}

static bool are_one_file(const char *left, const char *right)
{
    struct stat a, b;
    return fstatat(AT_FDCWD, left, &a, 0) == 0 && fstatat(AT_FDCWD, right, &b, 0) == 0 &&
           a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

/* A name in /proc or /dev/fd, as of a file in memory, means nothing to another process. */
static const char *path_of_library(const struct arcprof_image *image)
{
    const char *name = image->name, *path = make_absolute(name);
    bool is_private = strncmp(name, "/proc/", 6) == 0 || strncmp(name, "/dev/fd/", 8) == 0;
    if ((name[0] == '/' && !is_private) || arcprof_is_sandboxed() || !find_mapped_file(image))
        return path;
    /* The name is better known than a link's target, or than the kernel's "(deleted)". */
    bool name_will_do = !is_private && (are_one_file(path, mapped) || !arcprof_exists(mapped));
    return name_will_do ? path : mapped;
}

static const char *path_of_executable(void)
{
    /* The link leads to the loader if that was run by name, with the program as its argument. */
    bool run_by_loader = getauxval(AT_BASE) == 0 && !arcprof_loader_is_static();
    if (!run_by_loader && !arcprof_is_sandboxed() && read_link("/proc/self/exe"))
        return mapped;
    return make_absolute((const char *)getauxval(AT_EXECFN));
}

const char *arcprof_module_path(const struct arcprof_image *image)
{
    if (image->start == arcprof_loader_executable()->start)
        return path_of_executable();
    return strcmp(image->name, ARCPROF_VDSO_NAME) == 0 ? ARCPROF_VDSO_NAME : path_of_library(image);
}
