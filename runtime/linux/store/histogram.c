#include "runtime/linux/store/histogram.h"

#include "runtime/linux/os/heap_sort.h"
#include "runtime/linux/os/loader.h"
#include "runtime/linux/os/system.h"
#include "runtime/linux/store/run_state.h"
#include "runtime/linux/store/stacks.h"

#include <sys/mman.h>

enum {
    BIN_SHIFT = 1, /* gprof works in units of two bytes, which is also the size of a bin */
    MAX_WHOLE_SIZE = 512 << 10,
};

static bool has_lower_address(const void *left, const void *right)
{
    const struct arcprof_sample *a = left, *b = right;
    return a->address < b->address;
}

/* Stores the executable's samples, unless `samples` is NULL, and returns how many. */
static size_t collect_samples(struct arcprof_sample *samples, size_t capacity)
{
    const struct arcprof_image *executable = arcprof_loader_executable();
    const struct arcprof_thread_profile *profile;
    size_t count = 0;
    for (struct arcprof_records all = ARCPROF_THREAD_PROFILES;
         (profile = arcprof_arena_next(&all));) {
        for (uint32_t number = profile->frame_count; number > 0 && count < capacity; number--) {
            const struct arcprof_frame *frame = arcprof_stacks_frame(profile, number);
            if (!frame || !frame->weight ||
                !arcprof_image_holds(executable, (uintptr_t)frame->address))
                continue;
            if (samples)
                samples[count] =
                    (struct arcprof_sample){frame->address - executable->bias, frame->weight};
            count++;
        }
    }
    return count;
}

/* A histogram over the link-time range of the executable's code. The runtime's own code is left out
 * if it comes last. */
static struct arcprof_bin_layout layout_of_code(void)
{
    enum { TRAILING_STUBS = 256, BIN_SIZE = 1 << BIN_SHIFT };
    const struct arcprof_image *executable = arcprof_loader_executable();
    uint64_t low = UINT64_MAX, high = 0;
    for (size_t i = 0; i < executable->header_count; i++) {
        const ElfW(Phdr) *header = &executable->headers[i];
        if (header->p_type == PT_LOAD && header->p_flags & PF_X) {
            low = low < header->p_vaddr ? low : header->p_vaddr;
            high = header->p_vaddr + header->p_memsz;
        }
    }
    if (high - ((uintptr_t)arcprof_text_end - executable->bias) < TRAILING_STUBS)
        high = (uintptr_t)arcprof_text_start - executable->bias;
    low -= low % BIN_SIZE;
    high += -high % BIN_SIZE;
    return (struct arcprof_bin_layout){
        low, high, low, (uint32_t)((high - low) / BIN_SIZE), arcprof_run->rate, BIN_SHIFT, NULL};
}

/* gprof adds up several runs only if their histograms have the same range. So the histogram covers
 * all of the code where that is cheap, and otherwise just what was sampled. */
static void write_samples(struct arcprof_writer *writer, const struct arcprof_sample *samples,
                          size_t count)
{
    struct arcprof_bin_layout layout = layout_of_code();
    uint64_t repeats = arcprof_largest_bin(samples, count, BIN_SHIFT) / (UINT16_MAX + 1) + 1;
    if (layout.high - layout.low > MAX_WHOLE_SIZE / repeats) {
        arcprof_write_samples(writer, samples, count, BIN_SHIFT, layout.rate, NULL);
        return;
    }
    for (; count > 0 && samples[0].address < layout.low; count--)
        samples++;
    while (count > 0 && samples[count - 1].address >= layout.high)
        count--;
    arcprof_write_histogram(writer, &layout, samples, count);
}

bool arcprof_save_histogram(struct arcprof_writer *writer)
{
    /* Other threads may add frames between the two passes. */
    enum { SPARE_SAMPLES = 64 };
    size_t capacity = collect_samples(NULL, SIZE_MAX) + SPARE_SAMPLES;
    struct arcprof_sample *samples = arcprof_map(capacity * sizeof *samples, MAP_PRIVATE, -1, 0);
    if (!samples)
        return false;
    size_t count = collect_samples(samples, capacity);
    arcprof_heap_sort(samples, count, sizeof *samples, has_lower_address);
    write_samples(writer, samples, count);
    arcprof_unmap(samples, capacity * sizeof *samples);
    return true;
}
