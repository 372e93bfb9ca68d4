#include "runtime/linux/os/code_id.h"

static bool has_text_relocations(const ElfW(Dyn) * entry)
{
    for (; entry->d_tag != DT_NULL; entry++)
        if (arcprof_code_id_marks_text_relocations((uint64_t)entry->d_tag, entry->d_un.d_val))
            return true;
    return false;
}

void arcprof_code_id_of(const struct arcprof_image *image, uint8_t id[ARCPROF_CODE_ID_SIZE])
{
    struct arcprof_code_hash hash = {.headers_size = sizeof(ElfW(Ehdr)) +
                                                     image->header_count * sizeof(ElfW(Phdr))};
    for (size_t i = 0; i < image->header_count; i++) {
        const ElfW(Phdr) *header = &image->headers[i];
        const void *bytes = (const void *)(image->bias + header->p_vaddr);
        if (header->p_type == PT_DYNAMIC && header->p_filesz > 0)
            hash.has_text_relocations |= has_text_relocations(bytes);
        struct arcprof_code_segment segment = {
            .type = header->p_type,
            .flags = header->p_flags,
            .address = header->p_vaddr,
            .size = header->p_filesz,
            .starts_file = header->p_offset == 0,
            .bytes = bytes,
        };
        arcprof_code_hash_add(&hash, &segment);
    }
    arcprof_code_hash_finish(&hash, id);
}
