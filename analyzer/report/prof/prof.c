#include "analyzer/report/prof/prof.h"

#include "analyzer/base/sort.h"
#include "analyzer/report/encoding/text_writer.h"
#include "analyzer/report/prof/tally.h"

#include <inttypes.h>

enum { NARROWEST_NAME = 16, WIDEST_NAME = 32 };

struct prof_page {
    const struct prof_tally *tally;
    struct text_writer *out;
    int64_t name_width;
};

static int64_t name_width(const struct prof_tally *tally)
{
    size_t width = NARROWEST_NAME;
    for (guint i = 0; i < tally->symbols->len && width < WIDEST_NAME; i++) {
        size_t length = strnlen(g_array_index(tally->symbols, struct symbol, i).name, WIDEST_NAME);
        width = MAX(width, length);
    }
    return (int64_t)width;
}

static void write_hundredths(struct text_writer *out, uint64_t hundredths, int whole_width)
{
    text_uint(out, hundredths / 100, whole_width);
    char fraction[] = {'.', (char)('0' + hundredths / 10 % 10), (char)('0' + hundredths % 10)};
    text_bytes(out, fraction, sizeof fraction);
}

static bool is_below_symbols(const struct prof_tally *tally, uint32_t module, uint64_t address)
{
    return module == tally->module->index && !prof_symbol_at(tally, address);
}

static void write_bare_address(struct text_writer *out, uint64_t address)
{
    text_printf(out, " %06" PRIo64, address);
}

/* Writes " NAME+OFFSET", or " NAME-OFFSET" for an address below the first symbol. */
static void write_address(const struct prof_page *page, uint32_t module, uint64_t address,
                          int offset_width)
{
    const char *name;
    uint64_t base = module == GMON_MODULE_MARK ? address : 0;
    if (module == page->tally->module->index) {
        const struct symbol *symbol = prof_symbol_at(page->tally, address);
        if (!symbol)
            symbol = &g_array_index(page->tally->symbols, struct symbol, 0);
        name = symbol->name;
        base = symbol->address;
    } else {
        name = prof_outside_name(page->tally, module);
    }
    text_char(page->out, ' ');
    text_spaces(page->out, page->name_width - (int64_t)strlen(name));
    text_string(page->out, name);
    text_char(page->out, address < base ? '-' : '+');
    text_uint(page->out, address < base ? base - address : address - base, -offset_width);
}

static void end_line(const struct prof_page *page, bool may_be_incomplete)
{
    if (may_be_incomplete) {
        text_string(page->out, INCOMPLETE_MARK);
        gmon_notice(page->tally->selection->profile->notices,
                    "a count marked" INCOMPLETE_MARK " may lack some calls");
    }
    text_char(page->out, '\n');
}

static void write_calls(const struct prof_page *page)
{
    for (guint i = 0; i < page->tally->calls->len; i++) {
        const struct prof_call *call = &g_array_index(page->tally->calls, struct prof_call, i);
        text_uint(page->out, call->count, 4);
        if (is_below_symbols(page->tally, call->module, call->address))
            write_bare_address(page->out, call->address);
        else
            write_address(page, call->module, call->address, 0);
        end_line(page, call->may_be_incomplete);
    }
}

static void write_bins(const struct prof_page *page)
{
    for (guint i = 0; i < page->tally->bins->len; i++) {
        const struct prof_bin *bin = &g_array_index(page->tally->bins, struct prof_bin, i);
        text_uint(page->out, bin->ticks, 3);
        if (is_below_symbols(page->tally, bin->module, bin->end - 1)) {
            write_bare_address(page->out, bin->start);
            write_bare_address(page->out, bin->end - 1);
        } else {
            write_address(page, bin->module, bin->start, 4);
            write_address(page, bin->module, bin->end - 1, 0);
        }
        text_char(page->out, '\n');
    }
}

static const char *name_key(const void *rows, uint32_t index)
{
    return ((const struct prof_row *)rows)[index].name;
}

static uint64_t calls_key(const void *rows, uint32_t index)
{
    return ~((const struct prof_row *)rows)[index].calls;
}

static uint64_t time_key(const void *rows, uint32_t index)
{
    return ~((const struct prof_row *)rows)[index].hundredths;
}

static void write_summary_row(const struct prof_page *page, const struct prof_row *row)
{
    struct text_writer *out = page->out;
    text_string(out, row->name);
    text_spaces(out, page->name_width - (int64_t)strlen(row->name));
    if (page->tally->hundredths > 0) {
        write_hundredths(out, prof_scale(row->hundredths, 10000, page->tally->hundredths), 2);
        text_char(out, '%');
    }
    if (row->calls > 0) {
        text_char(out, ' ');
        text_uint(out, row->calls, 7);
        text_char(out, ' ');
        uint64_t divisor = prof_scale(row->calls, page->tally->rate, 1);
        write_hundredths(out, prof_scale(row->hundredths, 1000, divisor), 3);
    }
    end_line(page, row->may_be_incomplete);
}

/* The rows go by time, calls and name. */
static void write_summary(const struct prof_page *page)
{
    const struct prof_row *rows = (const void *)page->tally->rows->data;
    uint32_t count = page->tally->rows->len;
    g_autofree uint32_t *order = g_new(uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        order[i] = i;
    sort_by_string(order, count, name_key, rows);
    sort_by_key(order, count, calls_key, rows);
    sort_by_key(order, count, time_key, rows);
    for (uint32_t i = 0; i < count; i++)
        write_summary_row(page, &rows[order[i]]);
}

static void write_stack(const struct prof_page *page, const struct gmon_profile *profile,
                        GPtrArray *notices)
{
    if (profile->run.stack_bytes > 0 || strstr(profile->source.format, "Coherent"))
        text_printf(page->out, "%" PRIu64 " bytes stack used\n", profile->run.stack_bytes);
    else
        gmon_notice(notices, "-s: this profile does not record the depth of the stack");
}

void report_write_prof(const struct selection *selection, const struct prof_options *options,
                       FILE *stream)
{
    const struct resolved_profile *profile = selection->profile;
    /* Coherent's users expect local symbols to go unlisted. Others would be misled. */
    bool is_coherent = resolved_module(profile, profile->named_module)->is_coherent;
    bool lists = options->calls || options->bins;
    struct prof_tally *tally =
        prof_tally_new(selection, options->local_symbols || !is_coherent, lists);
    g_autoptr(TextWriter) out = text_writer_new(stream);
    struct prof_page page = {tally, out, name_width(tally)};
    if (options->calls)
        write_calls(&page);
    if (options->bins)
        write_bins(&page);
    if (options->stack)
        write_stack(&page, profile->source, profile->notices);
    if (!lists)
        write_summary(&page);
    prof_tally_free(tally);
}
