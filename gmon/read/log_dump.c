#include "gmon/read/log_scan.h"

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

bool log_dump_bsd_header(const struct log_dump *dump, struct bsd_header *header)
{
    struct gmon_cursor file = {.data = dump->bytes->data, .size = dump->bytes->len};
    return bsd_header_find_marked(&file, header);
}

void log_dump_check_bsd(struct log_dump *dump)
{
    struct bsd_header header;
    size_t size = dump->bytes->len;
    if (!log_dump_bsd_header(dump, &header))
        log_dump_fail(dump, dump->first_line, "the dump does not start with a gmon.out header");
    else if (size < header.bins_end || (size - header.bins_end) % bsd_arc_size(&header) != 0)
        log_dump_fail(dump, dump->last_line, "the rest of the dump is missing");
}
