/* What `arcprof unwind-table` reads: firmware's symbols, instructions and call frame information.
 */
#include "analyzer/unwind/table.h"
#include "test/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < SELFMAG || memcmp(data, ELFMAG, SELFMAG) != 0)
        return 0;
    struct firmware *firmware = firmware_open(fuzz_file(data, size), NULL);
    GByteArray *table = firmware ? unwind_table_make(firmware, NULL) : NULL;
    g_clear_pointer(&table, g_byte_array_unref);
    g_clear_pointer(&firmware, firmware_close);
    return 0;
}
