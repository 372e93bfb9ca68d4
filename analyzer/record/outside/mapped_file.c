#include "analyzer/record/outside/mapped_file.h"

#include "analyzer/record/native.h"
#include "analyzer/record/procfs.h"
#include "analyzer/symbols/elf/code_id.h"

#include <fcntl.h>
#include <sys/auxv.h>
#include <unistd.h>

enum { PIECE_SIZE = 16 << 10 };

static void free_file(void *element)
{
    struct mapped_file *file = element;
    if (!file)
        return;
    procfs_close(&file->descriptor);
    g_array_unref(file->segments);
    g_free((void *)file->go.bytes);
    g_free(file->bytes);
    g_free(file->has_piece);
    g_free(file->own_index);
    g_free(file);
}

void mapped_files_init(struct mapped_files *files, struct gmon_catalog *catalog)
{
    *files = (struct mapped_files){
        catalog, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_file),
        g_ptr_array_new()};
}

void mapped_files_clear(struct mapped_files *files)
{
    g_hash_table_unref(files->all);
    g_ptr_array_unref(files->opened);
}

void mapped_files_rest(struct mapped_files *files)
{
    for (guint i = 0; i < files->opened->len; i++)
        procfs_close(&((struct mapped_file *)files->opened->pdata[i])->descriptor);
    g_ptr_array_set_size(files->opened, 0);
}

static bool lies_within(uint64_t offset, uint64_t size, uint64_t limit)
{
    return offset <= limit && size <= limit - offset;
}

static void read_segments(struct mapped_file *file, const struct elf_file *elf)
{
    GElf_Phdr header;
    for (int i = 0; gelf_getphdr(elf->elf, i, &header); i++) {
        struct file_range range = {header.p_vaddr, header.p_offset, header.p_filesz,
                                   header.p_flags & PF_X};
        if (!lies_within(range.offset, range.size, elf->bytes.size))
            continue;
        if (header.p_type == PT_GNU_EH_FRAME)
            file->eh_frame_header = range;
        else if (header.p_type == PT_LOAD && (range.is_code || !(header.p_flags & PF_W)) &&
                 (range.address - range.offset) % sizeof(uint64_t) == 0)
            g_array_append_val(file->segments, range);
    }
}

static struct file_range find_section(const struct elf_file *elf, const char *name)
{
    GElf_Shdr header;
    if (!elf_file_section(elf, name, &header) ||
        !lies_within(header.sh_offset, header.sh_size, elf->bytes.size))
        return (struct file_range){0};
    return (struct file_range){header.sh_addr, header.sh_offset, header.sh_size, false};
}

static void read_go_table(struct mapped_file *file, const struct elf_file *elf)
{
    struct file_range section = find_section(elf, ".gopclntab");
    if (section.size == 0)
        section = find_section(elf, ".data.rel.ro.gopclntab");
    struct go_table table;
    if (go_table_init(&table, elf->bytes.data + section.offset, section.size,
                      find_section(elf, ".text").address)) {
        file->go = table;
        file->go.bytes = g_memdup2(table.bytes, table.size);
    }
}

/* Closes `elf`, which may be NULL. Returns NULL if it is no ELF file. */
static struct mapped_file *describe(struct mapped_files *files, struct elf_file *elf,
                                    const char *path)
{
    GElf_Ehdr header;
    if (!elf || !gelf_getehdr(elf->elf, &header)) {
        elf_file_close(elf);
        return NULL;
    }
    g_autofree char *id = elf->build_id ? g_strdup(elf->build_id) : elf_file_code_id(elf);
    struct mapped_file *file = g_new(struct mapped_file, 1);
    *file = (struct mapped_file){
        .path = g_intern_string(path),
        .module = gmon_catalog_module(files->catalog,
                                      &(struct gmon_module){.path = (char *)path, .build_id = id}),
        .entry = header.e_entry,
        .word_size = header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4,
        .is_native = is_native_elf(&header),
        .descriptor = -1,
        .status.st_size = (off_t)elf->bytes.size,
        .segments = g_array_new(false, false, sizeof(struct file_range)),
        .eh_frame = find_section(elf, ".eh_frame"),
    };
    read_segments(file, elf);
    read_go_table(file, elf);
    elf_file_close(elf);
    return file;
}

static bool is_same_version(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino && a->st_size == b->st_size &&
           a->st_mtim.tv_sec == b->st_mtim.tv_sec && a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

/* Returns -1 unless `path` leads to the version of the file that `wanted` describes. */
static int open_version(const char *path, const struct stat *wanted)
{
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    struct stat status;
    if (descriptor >= 0 && (fstat(descriptor, &status) != 0 || !is_same_version(&status, wanted)))
        procfs_close(&descriptor);
    return descriptor;
}

static struct mapped_file *load(struct mapped_files *files, int descriptor, const char *path,
                                const struct stat *status)
{
    g_autofree char *way = g_strdup_printf("/proc/self/fd/%d", descriptor);
    struct mapped_file *file = describe(files, elf_file_open(way, NULL), path);
    struct stat at_path;
    if (file && file->status.st_size == status->st_size) {
        file->status = *status;
        file->is_held = stat(path, &at_path) != 0 || !is_same_version(&at_path, status);
    }
    if (file && file->is_held)
        file->descriptor = descriptor;
    else
        close(descriptor);
    return file;
}

struct mapped_file *mapped_files_find(struct mapped_files *files, const char *way, const char *path,
                                      uint64_t inode)
{
    struct stat status;
    if (stat(way, &status) != 0 || !S_ISREG(status.st_mode) || (inode && status.st_ino != inode))
        return NULL;
    g_autofree char *key =
        g_strdup_printf("%ju %ju %jd %ld", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino,
                        (intmax_t)status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
    void *file;
    if (g_hash_table_lookup_extended(files->all, key, NULL, &file))
        return file;
    int descriptor = open_version(way, &status);
    if (descriptor < 0)
        return NULL; /* The process may just have ended, so this is not stored. */
    file = load(files, descriptor, path, &status);
    g_hash_table_insert(files->all, g_steal_pointer(&key), file);
    return file;
}

static size_t piece_count(const struct mapped_file *file)
{
    return (size_t)file->status.st_size / PIECE_SIZE + 1;
}

struct mapped_file *mapped_files_vdso(struct mapped_files *files, size_t size)
{
    void *known;
    if (g_hash_table_lookup_extended(files->all, VDSO_PATH, NULL, &known))
        return known;
    /* The size is another process's, so the copy is made by a read that fails cleanly. */
    g_autofree uint8_t *bytes = g_malloc0(size);
    int memory = open("/proc/self/mem", O_RDONLY | O_CLOEXEC);
    ssize_t count = pread(memory, bytes, size, (off_t)getauxval(AT_SYSINFO_EHDR));
    procfs_close(&memory);
    struct mapped_file *file =
        count > 0
            ? describe(files, elf_file_adopt(VDSO_PATH, g_memdup2(bytes, size), size), VDSO_PATH)
            : NULL;
    if (file) {
        file->bytes = g_steal_pointer(&bytes);
        file->has_piece = memset(g_new(bool, piece_count(file)), true, piece_count(file));
    }
    g_hash_table_insert(files->all, g_strdup(VDSO_PATH), file);
    return file;
}

static bool read_piece(struct mapped_files *files, struct mapped_file *file, uint64_t piece)
{
    if (file->descriptor < 0 && (file->descriptor = open_version(file->path, &file->status)) >= 0)
        g_ptr_array_add(files->opened, file);
    uint64_t offset = piece * PIECE_SIZE;
    size_t size = MIN(PIECE_SIZE, (uint64_t)file->status.st_size - offset);
    return file->has_piece[piece] =
               pread(file->descriptor, file->bytes + offset, size, (off_t)offset) == (ssize_t)size;
}

static const uint8_t *bytes_at(struct mapped_files *files, struct mapped_file *file,
                               uint64_t offset, size_t size)
{
    if (!file->bytes) { /* Pages that are never touched take no memory. */
        if (!(file->bytes = g_try_malloc((size_t)file->status.st_size)))
            return NULL;
        file->has_piece = g_new0(bool, piece_count(file));
    }
    for (uint64_t piece = offset / PIECE_SIZE; piece * PIECE_SIZE < offset + size; piece++)
        if (!file->has_piece[piece] && !read_piece(files, file, piece))
            return NULL;
    return file->bytes + offset;
}

const uint8_t *mapped_file_bytes(struct mapped_files *files, struct mapped_file *file,
                                 uint64_t address, size_t size)
{
    for (guint i = 0; i < file->segments->len; i++) {
        const struct file_range *segment = &g_array_index(file->segments, struct file_range, i);
        if (lies_within(address - segment->address, size, segment->size))
            return bytes_at(files, file, segment->offset + (address - segment->address), size);
    }
    return NULL;
}
