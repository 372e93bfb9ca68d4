#include "analyzer/symbols/elf/elf_file.h"

#include "analyzer/base/address_order.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static char *read_build_id(Elf *elf)
{
    const void *bytes;
    ssize_t size = elf_kind(elf) == ELF_K_ELF ? dwelf_elf_gnu_build_id(elf, &bytes) : 0;
    return size > 0 ? gmon_build_id_text(bytes, (size_t)size) : NULL;
}

static struct elf_file *wrap(const char *path, Elf *elf, int descriptor, void *memory)
{
    struct elf_file *file = g_new0(struct elf_file, 1);
    file->elf = elf;
    file->descriptor = descriptor;
    file->memory = memory;
    file->path = g_strdup(path);
    file->bytes.path = file->path;
    file->bytes.data = (const uint8_t *)elf_rawfile(elf, &file->bytes.size);
    file->build_id = read_build_id(elf);
    return file;
}

struct elf_file *elf_file_open(const char *path, GError **error)
{
    /* Without O_NONBLOCK, a FIFO would block here. */
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) {
        gmon_fail_errno(error, path, "cannot open");
        return NULL;
    }
    struct stat status;
    bool regular = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
    elf_version(EV_CURRENT);
    Elf *elf = regular ? elf_begin(descriptor, ELF_C_READ_MMAP, NULL) : NULL;
    if (elf)
        return wrap(path, elf, descriptor, NULL);
    gmon_fail(error, GMON_ERROR_INPUT, "%s: cannot be read as an executable: %s", path,
              regular ? elf_errmsg(-1) : "not a regular file");
    close(descriptor);
    return NULL;
}

struct elf_file *elf_file_adopt(const char *name, void *memory, size_t size)
{
    elf_version(EV_CURRENT);
    struct elf_file *file = wrap(name, elf_memory(memory, size), -1, memory);
    if (elf_kind(file->elf) != ELF_K_ELF)
        g_clear_pointer(&file, elf_file_close);
    return file;
}

struct elf_file *elf_file_stand_in(const char *path)
{
    return wrap(path, NULL, -1, NULL);
}

struct elf_file *elf_file_mini_debug_info(const struct elf_file *file)
{
    GElf_Shdr header;
    Elf_Data *packed = elf_rawdata(elf_file_section(file, ".gnu_debugdata", &header), NULL);
    int descriptor = packed ? memfd_create("debugdata", MFD_CLOEXEC) : -1;
    if (descriptor < 0)
        return NULL;
    /* libdw unpacks xz, but only from a descriptor. */
    bool written = write(descriptor, packed->d_buf, packed->d_size) == (ssize_t)packed->d_size;
    return wrap(file->path, written ? dwelf_elf_begin(descriptor) : NULL, descriptor, NULL);
}

void elf_file_close(struct elf_file *file)
{
    if (!file)
        return;
    elf_end(file->elf);
    if (file->descriptor >= 0)
        close(file->descriptor);
    g_free(file->memory);
    g_free(file->path);
    g_free(file->build_id);
    g_free(file);
}

Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header)
{
    size_t names;
    if (elf_getshdrstrndx(file->elf, &names) != 0)
        return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
        if (gelf_getshdr(section, header) && header->sh_type != SHT_NOBITS &&
            g_strcmp0(elf_strptr(file->elf, names, header->sh_name), name) == 0)
            return section;
    return NULL;
}

Elf_Scn *elf_file_section_of_type(const struct elf_file *file, uint32_t type, GElf_Shdr *header)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
        if (gelf_getshdr(section, header) && header->sh_type == type)
            return section;
    return NULL;
}

bool elf_file_is_go(const struct elf_file *file)
{
    GElf_Shdr header;
    return elf_file_section(file, ".go.buildinfo", &header) ||
           elf_file_section(file, ".gopclntab", &header);
}

bool elf_file_base(const struct elf_file *file, uint64_t *base)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
        if (segment.p_type == PT_LOAD && segment.p_offset == 0) {
            *base = segment.p_vaddr;
            return true;
        }
    }
    return false;
}

static void add_code(const struct elf_file *file, struct object *object, uint64_t address,
                     uint64_t size, uint64_t offset, bool stored)
{
    struct code_range range = {address, gmon_saturating_add(address, size), NULL};
    if (stored && offset <= file->bytes.size && size <= file->bytes.size - offset)
        range.bytes = file->bytes.data + offset;
    if (size)
        g_array_append_val(object->code, range);
}

static void read_code(const struct elf_file *file, struct object *object)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_flags & SHF_EXECINSTR)
            add_code(file, object, header.sh_addr, header.sh_size, header.sh_offset,
                     header.sh_type != SHT_NOBITS);
    if (object->code->len)
        return;
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && segment.p_flags & PF_X)
            add_code(file, object, segment.p_vaddr, segment.p_filesz, segment.p_offset, true);
}

bool elf_file_read_layout(const struct elf_file *file, struct object *object, GError **error)
{
    GElf_Ehdr header;
    if (!gelf_getehdr(file->elf, &header))
        return gmon_fail(error, GMON_ERROR_INPUT, "%s: damaged ELF header: %s", file->path,
                         elf_errmsg(-1));
    uint64_t end =
        gmon_saturating_add(header.e_shoff, (uint64_t)header.e_shnum * header.e_shentsize);
    if (end > file->bytes.size)
        return gmon_cursor_fail(&file->bytes, file->bytes.size, GMON_ERROR_INPUT, error,
                                "the executable is cut short; its sections end at byte %" PRIu64,
                                end);
    object->kind = GMON_EXECUTABLE_ELF;
    object->target.word_size = header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
    object->target.big_endian = header.e_ident[EI_DATA] == ELFDATA2MSB;
    object->machine = header.e_machine;
    /* Of the machines whose code is decoded, only ARM before version 6 stores it big-endian. */
    object->big_endian_code =
        header.e_machine == EM_ARM && object->target.big_endian && !(header.e_flags & EF_ARM_BE8);
    read_code(file, object);
    address_sort(object->code);
    return true;
}
