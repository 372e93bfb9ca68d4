/* The TASK_TREE block, in which firmware records its stacks: one tree, whose roots are tasks and
 * interrupts. It is a compact form of THREAD and FRAMES blocks, and is read as those. Freestanding.
 *
 * After the head come the bins of the samples that found the tree full, the roots, and the nodes.
 * The bins are laid out like a BINS block, whose head readers skip. Roots and nodes fill from the
 * front, and the rest are zero. */
#ifndef GMON_TASK_TREE_FORMAT_H
#define GMON_TASK_TREE_FORMAT_H

#include "gmon/format/arena_format.h"

#define ARCPROF_MAX_OVERFLOW_BINS 256
#define ARCPROF_MAX_ROOTS 256

enum arcprof_table_state { ARCPROF_TABLE_GOOD, ARCPROF_TABLE_MISSING, ARCPROF_TABLE_STALE };

struct arcprof_task_tree_block {
    struct arcprof_block block;
    uint32_t rate;
    uint16_t bin_count, root_count;
    uint16_t table_state; /* enum arcprof_table_state: that of the unwind table */
    uint16_t used;        /* the number of nodes in use; readers ignore it */
    uint32_t interrupts;  /* of the sampler, while it was recording */
    uint32_t ticks;       /* of the scheduler, in that same time */
    uint32_t unbounded;   /* samples on a stack whose bounds the runtime had not been told */
};

enum arcprof_root_kind {
    ARCPROF_ROOT_EMPTY,
    ARCPROF_ROOT_MAIN, /* what runs before any task */
    ARCPROF_ROOT_TASK,
    ARCPROF_ROOT_IDLE,
    ARCPROF_ROOT_OTHERS, /* the last root, which stands for all that found no other */
    /* On a Cortex-M, the exception's number is added to this. */
    ARCPROF_ROOT_INTERRUPT,
};

struct arcprof_root {
    char name[16];     /* NUL-padded */
    uint16_t kind;     /* enum arcprof_root_kind; stored last */
    uint16_t deepest;  /* the node of the sample that `stack_bytes` is of, if it names a node */
    uint32_t handler;  /* a Cortex-M exception's vector */
    uint32_t overflow; /* as the `weight` of a node that is no leaf */
    uint32_t profiler; /* samples in the profiler, which have no node */
    uint32_t stack_bytes, stack_size;
};

/* A node is a pointer-sized address and then this. Nodes are numbered from 1.
 *
 * The address is stored last, and is as in struct arcprof_frame. A leaf may stand for several
 * instructions of one function, and then `offset` leads to one of its samples, picked at random.
 * The weight of any other node counts samples that had no room for their further nodes. Their
 * functions are in the bins. */
struct arcprof_node_fields {
    uint32_t weight;
    uint16_t parent; /* a lower node's number or a root's index, with the flags below */
    uint16_t offset;
};
enum { ARCPROF_PARENT_IS_ROOT = 0x4000, ARCPROF_NODE_IS_LEAF = 0x8000, ARCPROF_MAX_NODES = 0x3FFF };

#endif
