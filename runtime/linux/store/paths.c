#include "runtime/linux/store/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "runtime/linux/os/message.h"
#include "runtime/linux/os/settings.h"
#include "runtime/linux/os/system.h"
#include "runtime/linux/os/text.h"

enum { MAX_ATTEMPTS = 100000 };

/* One byte more than a path may have, so that the kernel refuses one that was cut short. */
enum { PATH_ROOM = PATH_MAX + 1 };

/* The three strings follow each other, so that short ones touch only one page. */
static ARCPROF_LARGE char directory[3 * PATH_ROOM];
static char *pattern, *output;
static uint32_t rank_plus_one;
static bool is_prefix, per_process, is_unique, keeps_live_file;

static struct arcprof_text text_after(char *string)
{
    return (struct arcprof_text){.bytes = string + arcprof_length(string) + 1, PATH_ROOM};
}

static void find_rank(void)
{
    static const char names[][24] = {"PMI_RANK", "PMIX_RANK", "OMPI_COMM_WORLD_RANK",
                                     "MV2_COMM_WORLD_RANK", "SLURM_PROCID"};
    const char *value = NULL;
    for (size_t i = 0; !value && i < sizeof names / sizeof names[0]; i++)
        value = arcprof_setting(names[i]);
    rank_plus_one = value ? arcprof_parse_number(&value) + 1 : 0;
}

void arcprof_paths_init(void)
{
    if (!getcwd(directory, PATH_MAX))
        directory[0] = '\0';
    find_rank();
    arcprof_warn_init();
    const char *path = arcprof_setting("ARCPROF_OUT");
    const char *prefix = arcprof_setting("GMON_OUT_PREFIX");
    is_prefix = prefix && !path;
    struct arcprof_text text = text_after(directory);
    arcprof_text_add(&text, path ? path : prefix ? prefix : "gmon.out");
    pattern = text.bytes;
    output = text_after(pattern).bytes;
}

uint32_t arcprof_paths_rank(void)
{
    return rank_plus_one;
}

static void add_directory_of(struct arcprof_text *text, const char *path)
{
    if (path[0] == '/' || !directory[0])
        return;
    arcprof_text_add(text, directory);
    if (directory[1])
        arcprof_text_add(text, "/");
}

void arcprof_paths_add_absolute(struct arcprof_text *text, const char *path)
{
    add_directory_of(text, path);
    arcprof_text_add(text, path);
}

static bool add_field(struct arcprof_text *text, char letter, uint64_t start_ns)
{
    struct utsname system;
    switch (letter) {
    case 'p':
        per_process = true;
        arcprof_text_add_number(text, (uint64_t)getpid());
        return true;
    case 'u':
        is_unique = true;
        arcprof_text_add_number(text, start_ns);
        arcprof_text_add(text, "-");
        arcprof_text_add_number(text, (uint64_t)getpid());
        return true;
    case 'h':
        arcprof_text_add(text, uname(&system) == 0 ? system.nodename : "");
        return true;
    case 'r':
        arcprof_text_add_number(text, rank_plus_one ? rank_plus_one - 1 : 0);
        return true;
    case 'l':
        keeps_live_file = true;
        return true;
    case '%':
        arcprof_text_add(text, "%");
        return true;
    default:
        return false;
    }
}

void arcprof_paths_choose_output(uint64_t start_ns)
{
    struct arcprof_text text = text_after(pattern);
    add_directory_of(&text, pattern);
    for (const char *next = pattern; *next; next++) {
        if (!is_prefix && *next == '%' && add_field(&text, next[1], start_ns))
            next++;
        else
            arcprof_text_add_bytes(&text, next, 1);
    }
    if (is_prefix) {
        arcprof_text_add(&text, ".");
        add_field(&text, 'p', start_ns);
    }
}

bool arcprof_paths_per_process(void)
{
    return per_process;
}

bool arcprof_paths_is_unique(void)
{
    return is_unique;
}

bool arcprof_paths_keeps_live_file(void)
{
    return keeps_live_file;
}

const char *arcprof_paths_output(void)
{
    return output;
}

bool arcprof_path_is_special(const char *path)
{
    struct stat status;
    if (fstatat(AT_FDCWD, path, &status, AT_SYMLINK_NOFOLLOW) != 0 || S_ISREG(status.st_mode))
        return false;
    /* A link is followed to a device, or from /dev/stdout and its like. Others are replaced, since
     * anybody may have left one in a shared directory. */
    if (!S_ISLNK(status.st_mode) || !strncmp(path, "/dev/std", 8) || !strncmp(path, "/dev/fd/", 8))
        return true;
    return fstatat(AT_FDCWD, path, &status, 0) == 0 && S_ISCHR(status.st_mode);
}

bool arcprof_path_claim(struct arcprof_text *name, uint64_t pid, const char *suffix,
                        arcprof_path_claimer *claim, void *context)
{
    size_t stem = name->length;
    for (unsigned attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
        name->length = stem;
        arcprof_text_add(name, ".");
        arcprof_text_add_number(name, pid);
        if (attempt > 0) {
            arcprof_text_add(name, ".");
            arcprof_text_add_number(name, attempt);
        }
        arcprof_text_add(name, suffix);
        errno = ENAMETOOLONG;
        if (!name->overflowed && claim(name->bytes, context))
            return true;
        if (errno != EEXIST)
            break;
    }
    return false;
}

struct creation {
    mode_t mode;
    int fd;
};

static bool create(const char *path, void *context)
{
    struct creation *creation = context;
    creation->fd = arcprof_open(path, O_RDWR | O_CREAT | O_EXCL, creation->mode);
    return creation->fd >= 0;
}

int arcprof_path_create(struct arcprof_text *name, const char *suffix, mode_t mode)
{
    struct creation creation = {mode, -1};
    arcprof_path_claim(name, (uint64_t)getpid(), suffix, create, &creation);
    return creation.fd;
}

int arcprof_path_create_in_memory(struct arcprof_text *name, const char *suffix)
{
    arcprof_text_add(name, "/dev/shm/arcprof");
    return arcprof_path_create(name, suffix, 0600);
}
