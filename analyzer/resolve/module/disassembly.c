#include "analyzer/resolve/module/disassembly.h"

#include "analyzer/symbols/image.h"

#include <Zydis/Zydis.h>
#include <elf.h>
#include <inttypes.h>
#include <string.h>

static void add_instruction(GArray *instructions, uint64_t address, char *text)
{
    g_array_append_vals(instructions, &(struct instruction){address, text}, 1);
}

static void init_formatter(ZydisFormatter *formatter)
{
    static const ZydisFormatterProperty paddings[] = {ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE,
                                                      ZYDIS_FORMATTER_PROP_DISP_PADDING,
                                                      ZYDIS_FORMATTER_PROP_IMM_PADDING};
    ZydisFormatterInit(formatter, ZYDIS_FORMATTER_STYLE_ATT);
    ZydisFormatterSetProperty(formatter, ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE);
    for (size_t i = 0; i < G_N_ELEMENTS(paddings); i++)
        ZydisFormatterSetProperty(formatter, paddings[i], ZYDIS_PADDING_DISABLED);
}

/* The name of the other function that a direct call or jump leads to, or NULL. */
static const char *target_name(const struct module *module, uint32_t symbol, uint64_t address,
                               const ZydisDecodedInstruction *decoded,
                               const ZydisDecodedOperand *operand)
{
    ZyanU64 target;
    if (decoded->operand_count_visible == 0 || operand->type != ZYDIS_OPERAND_TYPE_IMMEDIATE ||
        !operand->imm.is_relative ||
        !ZYAN_SUCCESS(ZydisCalcAbsoluteAddress(decoded, operand, address, &target)))
        return NULL;
    uint32_t callee = module_symbol_at(module, target);
    return callee == GMON_NONE || callee == symbol ? NULL : module->symbols[callee].name;
}

static void decode_x86(const struct module *module, uint32_t symbol, GArray *instructions)
{
    uint64_t address = module->symbols[symbol].address;
    const struct code_range *code = image_code_at(module->image, address);
    if (!code || !code->bytes)
        return;
    bool is_long = module->machine == EM_X86_64;
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, is_long ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LEGACY_32,
                     is_long ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
    ZydisFormatter formatter;
    init_formatter(&formatter);
    for (uint64_t end = MIN(module->symbols[symbol].end, code->end); address < end;) {
        ZydisDecodedInstruction decoded;
        ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
        char text[256];
        if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, code->bytes + (address - code->start),
                                                 end - address, &decoded, operands)) ||
            !ZYAN_SUCCESS(ZydisFormatterFormatInstruction(&formatter, &decoded, operands,
                                                          decoded.operand_count_visible, text,
                                                          sizeof text, address, NULL))) {
            add_instruction(instructions, address++, g_strdup("(bad)"));
            continue;
        }
        const char *target = target_name(module, symbol, address, &decoded, operands);
        add_instruction(instructions, address,
                        target ? g_strdup_printf("%s <%s>", text, target) : g_strdup(text));
        address += decoded.length;
    }
}

/* Takes the lines such as "  1f3a:\tpush\t{r4, lr}" whose addresses ascend within the symbol. */
static void read_listing(char *listing, const struct symbol *symbol, GArray *instructions)
{
    uint64_t least = symbol->address;
    for (char *line; (line = strsep(&listing, "\n"));) {
        char *colon;
        uint64_t address = g_ascii_strtoull(line, &colon, 16);
        if (colon == line || *colon != ':' || address < least || address >= symbol->end)
            continue;
        add_instruction(instructions, address,
                        g_strdup(g_strstrip(g_strdelimit(colon + 1, "\t", ' '))));
        least = address + 1;
    }
}

static void run_objdump(const char *objdump, const struct module *module, uint32_t index,
                        GArray *instructions)
{
    const struct symbol *symbol = &module->symbols[index];
    g_autofree char *start = g_strdup_printf("--start-address=0x%" PRIx64, symbol->address);
    g_autofree char *stop = g_strdup_printf("--stop-address=0x%" PRIx64, symbol->end);
    g_autofree char *path = g_canonicalize_filename(module->image->path, NULL);
    const char *command[] = {objdump, "-d", "-z", "--no-show-raw-insn", start, stop, path, NULL};
    g_autofree char *listing = NULL;
    if (g_spawn_sync(NULL, (char **)command, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL,
                     NULL, NULL, &listing, NULL, NULL, NULL))
        read_listing(listing, symbol, instructions);
}

static void run_any_objdump(const struct module *module, uint32_t symbol, GArray *instructions)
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
    for (size_t i = 0; i < G_N_ELEMENTS(programs) && instructions->len == 0; i++)
        if (programs[i].machine == module->machine || programs[i].machine == 0)
            run_objdump(programs[i].name, module, symbol, instructions);
}

static void clear_instruction(void *instruction)
{
    g_free(((struct instruction *)instruction)->text);
}

GArray *module_disassemble(const struct module *module, uint32_t symbol, bool may_run)
{
    GArray *instructions = g_array_new(false, false, sizeof(struct instruction));
    g_array_set_clear_func(instructions, clear_instruction);
    const char *chosen = may_run ? g_getenv("OBJDUMP") : NULL;
    if (!module->image || module->is_coherent)
        return instructions;
    if (chosen && *chosen)
        run_objdump(chosen, module, symbol, instructions);
    else if (module->machine == EM_X86_64 || module->machine == EM_386)
        decode_x86(module, symbol, instructions);
    else if (may_run)
        run_any_objdump(module, symbol, instructions);
    return instructions;
}
