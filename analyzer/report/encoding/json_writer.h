/* Streams JSON. A key is a literal that needs no escaping, or NULL inside an array.
 *
 * A table is an array of rows. A row is an object, or for the HTML page, which must load fast, an
 * array of the same values. The output holds no '<', so it is safe inside a script element. */
#ifndef ANALYZER_REPORT_ENCODING_JSON_WRITER_H
#define ANALYZER_REPORT_ENCODING_JSON_WRITER_H

#include "analyzer/report/encoding/text_writer.h"
#include "gmon/model/profile.h"

struct json_writer {
    struct text_writer *out;
    bool rows_as_arrays;
    bool needs_comma, omits_keys;
};

/* Bytes that are not UTF-8 become U+FFFD. */
void json_put_string(struct text_writer *out, const char *text);
/* Nine decimals, less the trailing zeros. Not for negative numbers. */
void json_put_decimal(struct text_writer *out, double value);

/* Appends a number to a packed list, which json_open_packed() starts. */
void json_pack(struct json_writer *json, uint64_t value);

static inline void json_key(struct json_writer *json, const char *key)
{
    if (json->needs_comma)
        text_char(json->out, ',');
    json->needs_comma = true;
    if (key && !json->omits_keys) {
        text_char(json->out, '"');
        text_string(json->out, key);
        text_string(json->out, "\":");
    }
}

static inline void json_open(struct json_writer *json, const char *key, char bracket)
{
    json_key(json, key);
    text_char(json->out, bracket);
    json->needs_comma = false;
}

static inline void json_close(struct json_writer *json, char bracket)
{
    text_char(json->out, bracket);
    json->needs_comma = true;
}

static inline void json_open_row(struct json_writer *json)
{
    json_key(json, NULL);
    text_string(json->out, json->rows_as_arrays ? "[" : "\n{");
    json->needs_comma = false;
    json->omits_keys = json->rows_as_arrays;
}

static inline void json_close_row(struct json_writer *json)
{
    json_close(json, json->rows_as_arrays ? ']' : '}');
    json->omits_keys = false;
}

/* null for NULL. */
static inline void json_string(struct json_writer *json, const char *key, const char *text)
{
    json_key(json, key);
    if (text)
        json_put_string(json->out, text);
    else
        text_string(json->out, "null");
}

/* An array of the strings in `texts`. */
static inline void json_strings(struct json_writer *json, const char *key, const GPtrArray *texts)
{
    json_open(json, key, '[');
    for (guint i = 0; i < texts->len; i++)
        json_string(json, NULL, texts->pdata[i]);
    json_close(json, ']');
}

/* A packed list is a string of whole numbers, a fraction of an array's size and much quicker to
 * read. Each number is a run of base64 digits, the least significant first. A digit holds five
 * bits, and its sixth says that another digit follows. page/packed.js reads it. */
static inline void json_open_packed(struct json_writer *json, const char *key)
{
    json_open(json, key, '"');
}

static inline void json_close_packed(struct json_writer *json)
{
    json_close(json, '"');
}

/* Packs an index plus one, which makes 0 of GMON_NONE. */
static inline void json_pack_index(struct json_writer *json, uint32_t index)
{
    json_pack(json, index + 1);
}

static inline void json_uint(struct json_writer *json, const char *key, uint64_t value)
{
    json_key(json, key);
    text_uint(json->out, value, 0);
}

static inline void json_uint_if(struct json_writer *json, const char *key, uint64_t value,
                                bool known)
{
    if (known)
        json_uint(json, key, value);
    else
        json_string(json, key, NULL);
}

/* null for GMON_NONE. */
static inline void json_index(struct json_writer *json, const char *key, uint32_t index)
{
    json_uint_if(json, key, index, index != GMON_NONE);
}

static inline void json_decimal(struct json_writer *json, const char *key, double value)
{
    json_key(json, key);
    json_put_decimal(json->out, value);
}

static inline void json_bool(struct json_writer *json, const char *key, bool value)
{
    json_key(json, key);
    text_string(json->out, value ? "true" : "false");
}

#endif
