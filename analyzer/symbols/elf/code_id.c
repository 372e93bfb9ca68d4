#include "analyzer/symbols/elf/code_id.h"

#include "gmon/format/code_id_format.h"

static bool has_text_relocations(const struct elf_file *file, const GElf_Phdr *dynamic)
{
    Elf_Data *entries =
        elf_getdata_rawchunk(file->elf, (int64_t)dynamic->p_offset, dynamic->p_filesz, ELF_T_DYN);
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(entries, i, &entry) && entry.d_tag != DT_NULL; i++)
        if (arcprof_code_id_marks_text_relocations((uint64_t)entry.d_tag, entry.d_un.d_val))
            return true;
    return false;
}

char *elf_file_code_id(const struct elf_file *file)
{
    GElf_Ehdr header;
    if (!gelf_getehdr(file->elf, &header))
        return NULL;
    struct arcprof_code_hash hash = {.headers_size = header.e_ehsize +
                                                     (size_t)header.e_phnum * header.e_phentsize};
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
        if (gmon_saturating_add(segment.p_offset, segment.p_filesz) > file->bytes.size)
            return NULL;
        if (segment.p_type == PT_DYNAMIC)
            hash.has_text_relocations |= has_text_relocations(file, &segment);
        struct arcprof_code_segment contents = {
            .type = segment.p_type,
            .flags = segment.p_flags,
            .address = segment.p_vaddr,
            .size = segment.p_filesz,
            .starts_file = segment.p_offset == 0,
            .bytes = file->bytes.data + segment.p_offset,
        };
        arcprof_code_hash_add(&hash, &contents);
    }
    uint8_t id[ARCPROF_CODE_ID_SIZE];
    arcprof_code_hash_finish(&hash, id);
    return hash.has_code ? gmon_build_id_text(id, sizeof id) : NULL;
}
