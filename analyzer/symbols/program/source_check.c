/* Notices source files that were edited after the build, whose lines no longer fit the profile. */
#include "analyzer/symbols/program/source_check.h"

#include "analyzer/symbols/image/image_private.h"
#include "analyzer/symbols/program/file_time.h"

/* With a `line_end`, the sum is that of the text with those bytes at the end of each line. */
static bool has_md5(const char *text, size_t size, const char *line_end, const uint8_t *md5)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
    const char *end = text + size;
    for (const char *newline; line_end && (newline = memchr(text, '\n', (size_t)(end - text)));) {
        g_checksum_update(checksum, (const guchar *)text,
                          newline - text - (newline > text && newline[-1] == '\r'));
        g_checksum_update(checksum, (const guchar *)line_end, -1);
        text = newline + 1;
    }
    g_checksum_update(checksum, (const guchar *)text, end - text);
    uint8_t sum[MD5_SIZE];
    gsize sum_size = sizeof sum;
    g_checksum_get_digest(checksum, sum, &sum_size);
    return memcmp(sum, md5, sizeof sum) == 0;
}

void source_check(const struct source_text *source, struct image *image, const struct gmon_run *run,
                  GPtrArray *notices)
{
    const char *text = source->size ? source->text : "";
    const uint8_t *md5 =
        image ? debug_info_source_md5(image_debug_info(image), source->recorded_path) : NULL;
    if (md5) {
        /* A checkout with other line endings still has the same lines. */
        if (!has_md5(text, source->size, NULL, md5) && !has_md5(text, source->size, "\n", md5) &&
            !has_md5(text, source->size, "\r\n", md5))
            gmon_notice(notices,
                        "%s has been edited since %s was built, so its lines may not fit the "
                        "figures; restore it, or build and run the program again",
                        source->found_path, image->path);
        return;
    }
    double built_by = image ? file_time(image->path) : (double)run->start_ns / 1e9;
    if (file_is_newer(source->found_path, built_by))
        gmon_notice(notices,
                    "%s is newer than %s; if it has been edited since, its lines may not fit the "
                    "figures",
                    source->found_path, image ? image->path : "the run");
}
