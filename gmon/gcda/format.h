/* The bytes of a .gcda file, shared by its reader and its writer.
 *
 * A file is 32-bit words in the target's byte order: a header (magic, version, stamp, and from
 * GCC 12 a checksum), then records (tag, length, payload) up to a tag of 0 or the end of the file.
 * A counter is a signed 64-bit integer, stored low word first in both byte orders. */
#ifndef GMON_GCDA_FORMAT_H
#define GMON_GCDA_FORMAT_H

#include "gmon/base/cursor.h"

#define GCDA_SUFFIX ".gcda"
#define GCDA_MAX_FILE_SIZE ((size_t)256 << 20)

#define GCDA_MAGIC 0x67636461U
/* A stream repeats: this magic, the version, a length in bytes, an unpadded path, a .gcda file. */
#define GCDA_STREAM_MAGIC 0x6763666eU

/* A function record holds an ident and checksums. An empty one is a placeholder for a function that
 * the linker took from another object. */
#define GCDA_TAG_FUNCTION 0x01000000U
/* A record of counters belongs to the preceding function. A negative length means that many bytes
 * of zeros, which are not stored. */
#define GCDA_TAG_COUNTERS(kind) (0x01a10000U + ((uint32_t)(kind) << 17))
#define GCDA_TAG_OBJECT_SUMMARY 0xa1000000U
#define GCDA_TAG_PROGRAM_SUMMARY 0xa3000000U

enum { GCDA_WORD = 4, GCDA_COUNTER = 8 };

enum gcda_kind {
    GCDA_ARCS,
    GCDA_INTERVAL,
    GCDA_POW2,
    GCDA_TOP_VALUES,
    GCDA_INDIRECT_CALLS,
    GCDA_AVERAGE,
    GCDA_ADDRESS_BITS,
    GCDA_FIRST_CALL,
    GCDA_CONDITIONS,
    GCDA_PATHS,
    GCDA_KINDS,
};

/* How the counters of two runs combine. Weights apply only to those that are added. */
enum gcda_rule {
    GCDA_RULE_ADD,
    GCDA_RULE_SITES, /* for each site: a total, n, then n pairs of a value and its count */
    GCDA_RULE_OR,
    GCDA_RULE_EARLIEST, /* the smallest that is not 0 */
};

static inline enum gcda_rule gcda_rule_of(enum gcda_kind kind)
{
    switch (kind) {
    case GCDA_TOP_VALUES:
    case GCDA_INDIRECT_CALLS:
        return GCDA_RULE_SITES;
    case GCDA_ADDRESS_BITS:
    case GCDA_CONDITIONS:
    case GCDA_PATHS:
        return GCDA_RULE_OR;
    case GCDA_FIRST_CALL:
        return GCDA_RULE_EARLIEST;
    default:
        return GCDA_RULE_ADD;
    }
}

struct gcda_header {
    uint32_t version, stamp, checksum;
    bool big_endian;
};

/* "B22*" is GCC 12.2 and "408*" is 4.8. Clang writes the version whose layout it follows. */
static inline unsigned gcda_major_version(const struct gcda_header *header)
{
    unsigned first = header->version >> 24;
    unsigned second = header->version >> 16 & 0xff;
    return first >= 'A' ? (first - 'A') * 10 + second - '0' : first - '0';
}

/* From GCC 12 the header has a checksum, and lengths count bytes instead of words. */
static inline bool gcda_is_modern(const struct gcda_header *header)
{
    return gcda_major_version(header) >= 12;
}

static inline uint32_t gcda_load_word(const uint8_t *bytes, bool big_endian)
{
    return (uint32_t)gmon_load_uint(bytes, GCDA_WORD, big_endian);
}

static inline int64_t gcda_load_counter(const uint8_t *bytes, bool big_endian)
{
    uint64_t words = gmon_load_uint(bytes, GCDA_COUNTER, big_endian);
    return (int64_t)(big_endian ? words << 32 | words >> 32 : words);
}

static inline void gcda_store_counter(uint8_t *bytes, int64_t counter, bool big_endian)
{
    uint64_t words = (uint64_t)counter;
    words = big_endian ? GUINT64_TO_BE(words << 32 | words >> 32) : GUINT64_TO_LE(words);
    memcpy(bytes, &words, sizeof words);
}

#endif
