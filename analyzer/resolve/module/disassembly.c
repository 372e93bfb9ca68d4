#include "analyzer/resolve/module/disassembly.h"

#include "analyzer/resolve/module/objdump.h"
#include "analyzer/symbols/image.h"

#include <Zydis/Zydis.h>
#include <elf.h>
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
        objdump_append(module->objdump, chosen, symbol, instructions);
    else if (module->machine == EM_X86_64 || module->machine == EM_386)
        decode_x86(module, symbol, instructions);
    else if (may_run)
        objdump_append(module->objdump, NULL, symbol, instructions);
    return instructions;
}
