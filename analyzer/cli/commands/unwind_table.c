/* arcprof unwind-table: fills in the table by which firmware walks its stacks. */
#include "analyzer/cli/cli.h"
#include "analyzer/unwind/table.h"

#include <stdio.h>

struct unwind_table_request {
    bool size;
};

static const struct cli_option options[] = {
    {0, "size", NULL, "only print the number of bytes that the table needs",
     CLI_FIELD(struct unwind_table_request, size)},
    {0},
};

static int run_unwind_table(void *target, const struct cli_call *call)
{
    const struct unwind_table_request *request = target;
    if (call->operand_count != 1)
        return cli_bad_usage("unwind-table", "name one executable");
    GError *error = NULL;
    struct firmware *firmware = firmware_open(call->operands[0], &error);
    g_autoptr(GByteArray) table = firmware ? unwind_table_make(firmware, &error) : NULL;
    if (table && request->size)
        printf("%u\n", table->len);
    else if (table)
        unwind_table_store(firmware, table, &error);
    g_clear_pointer(&firmware, firmware_close);
    return cli_finish(call, error);
}

const struct cli_command command_unwind_table = {
    .name = "unwind-table",
    .summary = "fill in the table by which firmware walks its stacks",
    .introduction = "Usage: arcprof unwind-table [OPTIONS] EXE\n"
                    "Fills in the table by which firmware walks its stacks. Run it after each "
                    "link, and before\nthe executable is stripped or converted for flashing.\n",
    .sections = (const struct cli_section[]){{"Options:", options, 0}, {0}},
    .request_size = sizeof(struct unwind_table_request),
    .run = run_unwind_table,
};
