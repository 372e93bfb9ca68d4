/* Parses the records that perf events write into a ring buffer (see perf_event_open(2)). A record
 * has at most 65,535 bytes. */
#ifndef ANALYZER_RECORD_OUTSIDE_PERF_RECORDS_H
#define ANALYZER_RECORD_OUTSIDE_PERF_RECORDS_H

#include "analyzer/record/outside/remote_memory.h"

#include <linux/perf_event.h>

/* The events must have this sample type, PERF_REGISTER_MASK and `sample_id_all`. */
#define PERF_SAMPLE_FIELDS                                                                         \
    (PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_CALLCHAIN |                 \
     PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER)

/* The pointers lead into the record's bytes. */
struct perf_record {
    enum {
        PERF_SAMPLE,  /* of the thread's user-mode state, even if it was in the kernel */
        PERF_MAPPING, /* of code */
        PERF_NAME,    /* the thread has a new one */
        PERF_EXEC,    /* likewise, and it is running another program */
        PERF_FORK,    /* the thread is new, and so is its process unless `parent` is `pid` */
        PERF_LOSS,    /* the ring was full */
    } kind;
    pid_t pid, tid;

    uint64_t event_id;
    bool is_native; /* the thread has the recorder's word size */
    struct registers registers;
    struct stack_copy stack;
    const uint64_t *chain; /* as unwind_sample() takes it */
    size_t chain_length;

    struct mapping mapping;
    const char *name; /* of the mapping or the thread */
    pid_t parent, parent_tid;
    uint64_t lost_count;
};

/* `words` holds the `size` bytes of one record. Returns false for one that is of no use to the
 * recorder, or is damaged. */
bool perf_record_parse(const uint64_t *words, size_t size, struct perf_record *record);

/* The index of the word that holds a record's time. It may lie past the end of a damaged one. */
size_t perf_record_time_index(struct perf_event_header header);

#endif
