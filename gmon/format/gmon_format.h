/* The bytes of a gmon.out, shared by its reader and its writer. Freestanding.
 * W is the target's word size; nothing is aligned. See docs/formats.md. */
#ifndef GMON_GMON_FORMAT_H
#define GMON_GMON_FORMAT_H

#include <stdbool.h>
#include <stdint.h>

struct gmon_target {
    uint8_t word_size; /* 4 or 8 (2 for some mon.out files); 0 if not known */
    bool big_endian;
};

#define GMON_MAGIC "gmon"
#define GMON_VERSION 1
#define GMON_HEADER_SIZE 20 /* magic, u32 version, 12 spare bytes */
#define GMON_UNIT_SIZE 15
/* To make one histogram record of all samples, a writer widens its bins up to 2^this bytes. */
#define GMON_MAX_BIN_SHIFT 4

/* The BSD layouts: W low, W high, u32 size of header and bins; with the 4.4BSD marker also u32
 * version, u32 rate and spare bytes. Then u16 bins, and arcs of W caller, W callee, W count. */
#define GMON_BSD_VERSION 0x51879
#define GMON_BSD_SPARE_SIZE 12
#define GMON_BSD_RATE 100 /* where none is stated */

static inline unsigned gmon_bsd_header_size(struct gmon_target target, bool marked)
{
    return 2u * target.word_size + 4 + (marked ? 8 + GMON_BSD_SPARE_SIZE : 0);
}

enum gmon_tag {
    GMON_TAG_HISTOGRAM,    /* W low, W high, u32 bins, u32 rate, unit, abbreviation, u16 bins */
    GMON_TAG_ARC,          /* W caller, W callee, u32 count */
    GMON_TAG_BASIC_BLOCKS, /* u32 n, then n times W address, W count */
};

/* A carrier is an arc record with this caller, which no function holds, so gprof skips it. The
 * rest of the record is payload, but for the top byte of a 64-bit callee: Eclipse fails on an
 * address whose top bit is set. */
static inline uint64_t gmon_carrier_caller(struct gmon_target target)
{
    return target.word_size == 8 ? INT64_MAX : UINT32_MAX;
}

/* True if byte `i` after a carrier's caller is the top byte of a 64-bit callee, which holds no
 * payload. */
static inline bool gmon_carrier_skips(struct gmon_target target, unsigned i)
{
    return target.word_size == 8 && i == (target.big_endian ? 0 : 7);
}

static inline unsigned gmon_carrier_payload_size(struct gmon_target target)
{
    return target.word_size == 8 ? 11 : 8;
}

#define GMON_CARRIER_MAX_PAYLOAD 11

/* The payloads join into one stream: this header, arena blocks, and a CHECKSUM block that holds the
 * Adler-32 of every byte of the stream before that sum. */
#define GMON_STREAM_MAGIC "ARCP"
#define GMON_STREAM_HEADER_SIZE 12 /* magic, u8 format version, u8 flags, 6 zero bytes */
#define GMON_STREAM_END_SIZE 12

enum gmon_stream_flag {
    /* The blocks hold the whole profile, and the standard records only repeat part of it for
     * gprof. Without this flag the two add up. */
    GMON_STREAM_WHOLE = 1,
    /* Since version 2: the blocks hold all samples, and the histogram records only repeat them. */
    GMON_STREAM_SAMPLES = 2,
};

#endif
