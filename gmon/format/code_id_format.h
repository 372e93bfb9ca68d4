/* A code id stands in for the build id of an ELF module that has none. Freestanding.
 *
 * The runtime computes it from the loaded module and the analyzer from the file, both with the
 * functions here, so files depend on their exact results. The 16 bytes are:
 *
 *     0-3    the tag "code"
 *     4-7    a hash of the layout: where the code segments lie, and the index of .eh_frame, which
 *            has the start of every function
 *     8-10   a hash of the code
 *     11-14  four bits of hash for each of 8 lanes; word i of the code belongs to lane i mod 8
 *     15     how many bytes of the code are trap instructions, modulo 256
 *
 * Bytes 8 to 15 are zero if the loader relocates the code. Each breakpoint of a debugger adds a
 * trap and changes one lane, which tells it from a rebuild. Traps are hashed as zeros, because some
 * linkers fill the gaps between sections with them, and `strip` then writes zeros there. */
#ifndef GMON_CODE_ID_FORMAT_H
#define GMON_CODE_ID_FORMAT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ARCPROF_CODE_ID_TAG "code"

enum {
    ARCPROF_CODE_ID_LAYOUT_AT = 4,
    ARCPROF_CODE_ID_CODE_AT = 8,
    ARCPROF_CODE_ID_LANES_AT = 11,
    ARCPROF_CODE_ID_TRAPS_AT = 15,
    ARCPROF_CODE_ID_SIZE = 16,
    ARCPROF_CODE_ID_LANES = 8,
    /* Of a larger segment, only this many evenly spaced windows are hashed. */
    ARCPROF_CODE_ID_WINDOWS = 16,
    ARCPROF_CODE_ID_WINDOW_SIZE = 16 << 10,
};

/* A program header, and the bytes that it describes. */
struct arcprof_code_segment {
    uint32_t type, flags;
    uint64_t address, size; /* the link-time address, and the size in the file */
    bool starts_file;
    const uint8_t *bytes;
};

struct arcprof_code_sums {
    uint64_t lanes[ARCPROF_CODE_ID_LANES];
    uint64_t traps;
};

/* The caller sets the first two fields and zeroes the rest. */
struct arcprof_code_hash {
    size_t headers_size; /* of the ELF header and the program headers, which `strip` changes */
    bool has_text_relocations; /* may be set at any time before the hash is finished */
    bool has_code;
    struct arcprof_code_sums layout, code;
};

/* True for an entry of the dynamic section that is DT_TEXTREL, or DT_FLAGS with DF_TEXTREL. */
static inline bool arcprof_code_id_marks_text_relocations(uint64_t tag, uint64_t value)
{
    return tag == 22 || (tag == 30 && value & 4);
}

static inline uint64_t arcprof_code_hash_mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

/* Returns a word with a 1 in each byte where `word` has `byte`. */
static inline uint64_t arcprof_code_hash_find(uint64_t word, uint8_t byte)
{
    const uint64_t ones = UINT64_C(0x0101010101010101), low_bits = ones * 0x7f;
    word ^= ones * byte;
    return ~(((word & low_bits) + low_bits) | word) >> 7 & ones;
}

/* Hashes whole words. 0xcc is the trap of x86, and 0xd4 the top byte of AArch64's. */
static inline void arcprof_code_sums_add(struct arcprof_code_sums *sums, const uint8_t *bytes,
                                         size_t size)
{
    for (size_t i = 0; i < size / 8; i++) {
        const uint8_t *at = bytes + 8 * i;
        uint64_t word = at[0] | (uint64_t)at[1] << 8 | (uint64_t)at[2] << 16 |
                        (uint64_t)at[3] << 24 | (uint64_t)at[4] << 32 | (uint64_t)at[5] << 40 |
                        (uint64_t)at[6] << 48 | (uint64_t)at[7] << 56;
        uint64_t traps = arcprof_code_hash_find(word, 0xcc) | arcprof_code_hash_find(word, 0xd4);
        uint64_t *lane = &sums->lanes[i % ARCPROF_CODE_ID_LANES];
        *lane = arcprof_code_hash_mix(*lane, word & ~(traps * 0xff));
        sums->traps += traps * UINT64_C(0x0101010101010101) >> 56;
    }
}

static inline void arcprof_code_sums_add_windows(struct arcprof_code_sums *sums,
                                                 const uint8_t *bytes, size_t size)
{
    const size_t most = ARCPROF_CODE_ID_WINDOW_SIZE;
    bool is_whole = size <= ARCPROF_CODE_ID_WINDOWS * most;
    size_t stride = is_whole ? 0 : (size - most) / (ARCPROF_CODE_ID_WINDOWS - 1) / 8 * 8;
    for (size_t i = 0; i < (is_whole ? 1 : ARCPROF_CODE_ID_WINDOWS); i++)
        arcprof_code_sums_add(sums, bytes + i * stride, is_whole ? size : most);
}

/* Call it for every program header, in order. It reads only segments that are mapped read-only. */
static inline void arcprof_code_hash_add(struct arcprof_code_hash *hash,
                                         const struct arcprof_code_segment *segment)
{
    enum { LOAD = 1, EH_FRAME_INDEX = 0x6474e550, EXECUTE = 1, WRITE = 2, READ = 4 };
    bool is_code = segment->type == LOAD && segment->flags & EXECUTE;
    if (!is_code && segment->type != EH_FRAME_INDEX)
        return;
    hash->has_code |= is_code && segment->size > 0;
    uint64_t *extents = &hash->layout.lanes[0];
    *extents =
        arcprof_code_hash_mix(arcprof_code_hash_mix(*extents, segment->address), segment->size);
    size_t skipped = segment->starts_file ? hash->headers_size : 0;
    if ((segment->flags & (READ | WRITE)) == READ && segment->size > skipped)
        arcprof_code_sums_add_windows(is_code ? &hash->code : &hash->layout,
                                      segment->bytes + skipped, (size_t)segment->size - skipped);
}

static inline void arcprof_code_id_store(uint8_t *id, unsigned start, unsigned end, uint64_t value)
{
    for (unsigned i = start; i < end; i++, value >>= 8)
        id[i] = (uint8_t)value;
}

static inline void arcprof_code_hash_finish(const struct arcprof_code_hash *hash,
                                            uint8_t id[ARCPROF_CODE_ID_SIZE])
{
    uint64_t layout = 0, code = 0, lanes = 0;
    for (unsigned i = 0; i < ARCPROF_CODE_ID_LANES; i++) {
        layout = arcprof_code_hash_mix(layout, hash->layout.lanes[i]);
        code = arcprof_code_hash_mix(code, hash->code.lanes[i]);
        lanes |= hash->code.lanes[i] >> 60 << 4 * i;
    }
    for (unsigned i = 0; i < ARCPROF_CODE_ID_LAYOUT_AT; i++)
        id[i] = (uint8_t)ARCPROF_CODE_ID_TAG[i];
    arcprof_code_id_store(id, ARCPROF_CODE_ID_LAYOUT_AT, ARCPROF_CODE_ID_CODE_AT, layout);
    arcprof_code_id_store(id, ARCPROF_CODE_ID_CODE_AT, ARCPROF_CODE_ID_LANES_AT, code);
    arcprof_code_id_store(id, ARCPROF_CODE_ID_LANES_AT, ARCPROF_CODE_ID_TRAPS_AT, lanes);
    id[ARCPROF_CODE_ID_TRAPS_AT] = (uint8_t)hash->code.traps;
    if (hash->has_text_relocations)
        arcprof_code_id_store(id, ARCPROF_CODE_ID_CODE_AT, ARCPROF_CODE_ID_SIZE, 0);
}

#endif
