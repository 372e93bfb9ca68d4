#include "analyzer/symbols/object/object.h"

#include "analyzer/base/address_order.h"

void object_init(struct object *object)
{
    *object = (struct object){
        .symbols = g_array_new(false, false, sizeof(struct object_symbol)),
        .code = g_array_sized_new(false, false, sizeof(struct code_range), 1),
        .strings = g_string_chunk_new(1 << 14),
    };
}

void object_clear(struct object *object)
{
    g_array_unref(object->symbols);
    g_array_unref(object->code);
    g_string_chunk_free(object->strings);
}

const struct code_range *object_code_at(const struct object *object, uint64_t address)
{
    return address_find_range(object->code, address);
}

const uint8_t *object_code_bytes(const struct object *object, uint64_t address, uint64_t size)
{
    const struct code_range *code = object_code_at(object, address);
    if (!code || !code->bytes || size > code->end - address)
        return NULL;
    return code->bytes + (address - code->start);
}

const struct object_symbol *object_find_symbol(const struct object *object, const char *name)
{
    for (guint i = 0; i < object->symbols->len; i++) {
        const struct object_symbol *symbol =
            &g_array_index(object->symbols, struct object_symbol, i);
        if (symbol->name[0] == name[0] && strcmp(symbol->name, name) == 0)
            return symbol;
    }
    return NULL;
}
