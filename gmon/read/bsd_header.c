#include "gmon/read/bsd_header.h"

const struct gmon_target bsd_targets[] = {{8, false}, {4, false}, {8, true}, {4, true}};

bool bsd_header_load(const struct gmon_cursor *file, struct gmon_target target, bool marked,
                     struct bsd_header *header)
{
    size_t word = target.word_size;
    *header = (struct bsd_header){target, marked, .size = gmon_bsd_header_size(target, marked)};
    if (file->size < (marked ? 2 * word + 8 : header->size))
        return false;
    const uint8_t *fields = file->data + 2 * word;
    header->low = gmon_load_uint(file->data, word, target.big_endian);
    header->high = gmon_load_uint(file->data + word, word, target.big_endian);
    header->bins_end = gmon_load_uint(fields, 4, target.big_endian);
    if (!marked)
        return true;
    if (file->size >= header->size)
        header->rate = (uint32_t)gmon_load_uint(fields + 8, 4, target.big_endian);
    return gmon_load_uint(fields + 4, 4, target.big_endian) == GMON_BSD_VERSION;
}

bool bsd_header_find_marked(const struct gmon_cursor *file, struct bsd_header *header)
{
    for (size_t i = 0; i < G_N_ELEMENTS(bsd_targets); i++)
        if (bsd_header_load(file, bsd_targets[i], true, header))
            return true;
    return false;
}
