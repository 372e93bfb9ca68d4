#include "gmon/read/log_scan.h"
#include "gmon/read/records.h"

struct log_dump *log_dump_new(const struct log_scan *scan, const char *format)
{
    struct log_dump *dump = g_new0(struct log_dump, 1);
    dump->format = format;
    dump->first_line = dump->last_line = scan->line;
    dump->bytes = g_byte_array_new();
    return dump;
}

void log_dump_free(struct log_dump *dump)
{
    g_byte_array_unref(dump->bytes);
    g_clear_pointer(&dump->drained, g_byte_array_unref);
    g_free(dump->fault);
    g_free(dump);
}

struct log_dump *log_dump_open(struct log_scan *scan, const char *format)
{
    struct log_dump *dump = log_dump_new(scan, format);
    g_ptr_array_add(scan->dumps, dump);
    return dump;
}

void log_dump_fail(struct log_dump *dump, size_t line, const char *format, ...)
{
    if (dump->fault)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    dump->fault = g_strdup_printf("line %zu: %s", line, cause);
}

bool log_dump_bsd_layout(const struct log_dump *dump, struct log_bsd_layout *layout)
{
    static const struct gmon_target targets[] = {{4, false}, {8, false}, {4, true}, {8, true}};
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++) {
        struct gmon_target target = targets[i];
        size_t word = target.word_size;
        if (dump->bytes->len < 2 * word + 8)
            continue;
        const uint8_t *fields = dump->bytes->data + 2 * word;
        if (gmon_load_uint(fields + 4, 4, target.big_endian) != GMON_BSD_VERSION)
            continue;
        layout->header_size = gmon_bsd_header_size(target, true);
        layout->bins_end = MAX(gmon_load_uint(fields, 4, target.big_endian), layout->header_size);
        layout->arc_size = 3 * word;
        return true;
    }
    return false;
}

void log_dump_check_bsd(struct log_dump *dump)
{
    struct log_bsd_layout layout;
    size_t size = dump->bytes->len;
    if (!log_dump_bsd_layout(dump, &layout))
        log_dump_fail(dump, dump->first_line, "the dump does not start with a gmon.out header");
    else if (size < layout.bins_end || (size - layout.bins_end) % layout.arc_size != 0)
        log_dump_fail(dump, dump->last_line, "the rest of the dump is missing");
}
