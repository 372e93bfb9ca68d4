#include "analyzer/resolve/module/objdump.h"

#include "analyzer/base/address_order.h"

#include <elf.h>
#include <inttypes.h>

enum { MOST_BATCHES = 32 };

struct batch {
    char *output;         /* of objdump */
    GArray *instructions; /* their texts lie in `output`; NULL until the batch is first needed */
};

struct objdump {
    const struct image *image;
    uint32_t batch_size; /* in symbols */
    struct batch batches[MOST_BATCHES];
};

struct objdump *objdump_new(const struct image *image)
{
    struct objdump *objdump = g_new0(struct objdump, 1);
    objdump->image = image;
    objdump->batch_size = image->symbol_count / MOST_BATCHES + 1;
    return objdump;
}

void objdump_free(struct objdump *objdump)
{
    for (size_t i = 0; i < MOST_BATCHES; i++) {
        g_free(objdump->batches[i].output);
        g_clear_pointer(&objdump->batches[i].instructions, g_array_unref);
    }
    g_free(objdump);
}

/* Takes the lines such as "  1f3a:\tpush\t{r4, lr}" whose addresses ascend within the range. */
static void read_output(struct batch *batch, struct address_range range)
{
    for (char *rest = batch->output, *line; (line = strsep(&rest, "\n"));) {
        char *colon;
        uint64_t address = g_ascii_strtoull(line, &colon, 16);
        if (colon == line || *colon != ':' || address < range.start || address >= range.end)
            continue;
        g_array_append_val(batch->instructions, ((struct instruction){address, colon + 1}));
        range.start = address + 1;
    }
}

static void run(const char *program, const struct image *image, struct address_range range,
                struct batch *batch)
{
    g_autofree char *start = g_strdup_printf("--start-address=0x%" PRIx64, range.start);
    g_autofree char *stop = g_strdup_printf("--stop-address=0x%" PRIx64, range.end);
    g_autofree char *path = g_canonicalize_filename(image->path, NULL);
    const char *command[] = {program, "-d", "-z", "--no-show-raw-insn", start, stop, path, NULL};
    g_clear_pointer(&batch->output, g_free);
    if (g_spawn_sync(NULL, (char **)command, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL,
                     NULL, NULL, &batch->output, NULL, NULL, NULL))
        read_output(batch, range);
}

static void run_any(const struct image *image, struct address_range range, struct batch *batch)
{
    static const struct {
        const char *name;
        uint16_t machine; /* 0 for any */
    } programs[] = {
        {"arm-none-eabi-objdump", EM_ARM},
        {"arm-linux-gnueabihf-objdump", EM_ARM},
        {"aarch64-linux-gnu-objdump", EM_AARCH64},
        {"aarch64-none-elf-objdump", EM_AARCH64},
        {"riscv64-unknown-elf-objdump", EM_RISCV},
        {"riscv64-linux-gnu-objdump", EM_RISCV},
        {"xtensa-esp32-elf-objdump", EM_XTENSA},
        {"xtensa-lx106-elf-objdump", EM_XTENSA},
        {"objdump", 0},
        {"llvm-objdump", 0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(programs) && batch->instructions->len == 0; i++)
        if (programs[i].machine == image->machine || programs[i].machine == 0)
            run(programs[i].name, image, range, batch);
}

static const GArray *instructions_of_batch(struct objdump *objdump, const char *program,
                                           uint32_t number)
{
    struct batch *batch = &objdump->batches[number];
    if (batch->instructions)
        return batch->instructions;
    const struct image *image = objdump->image;
    uint32_t first = number * objdump->batch_size;
    uint32_t last = MIN(first + objdump->batch_size, image->symbol_count) - 1;
    struct address_range range = {image->symbols[first].address, image->symbols[last].end};
    batch->instructions = g_array_new(false, false, sizeof(struct instruction));
    if (program)
        run(program, image, range, batch);
    else
        run_any(image, range, batch);
    return batch->instructions;
}

void objdump_append(struct objdump *objdump, const char *program, uint32_t symbol,
                    GArray *instructions)
{
    const GArray *batch = instructions_of_batch(objdump, program, symbol / objdump->batch_size);
    const struct symbol *wanted = &objdump->image->symbols[symbol];
    uint32_t end = address_rank_before(batch, wanted->end);
    for (uint32_t i = address_rank_before(batch, wanted->address); i < end; i++) {
        struct instruction instruction = g_array_index(batch, struct instruction, i);
        instruction.text = g_strstrip(g_strdelimit(g_strdup(instruction.text), "\t", ' '));
        g_array_append_val(instructions, instruction);
    }
}
