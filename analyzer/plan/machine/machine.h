/* What the planner needs of an instruction set. A hook of the decoder that a machine has no use for
 * is NULL. */
#ifndef ANALYZER_PLAN_MACHINE_H
#define ANALYZER_PLAN_MACHINE_H

#include "analyzer/plan/machine/assembler.h"

#define NO_OFFSET UINT32_MAX

enum instruction_kind {
    INSTRUCTION_PLAIN,
    INSTRUCTION_PADDING, /* a NOP, or the trap that linkers fill gaps with */
    INSTRUCTION_LANDING, /* an indirect branch may have to land on it: ENDBR64, BTI or PACIASP */
    INSTRUCTION_CALL,
    INSTRUCTION_JUMP,
    INSTRUCTION_CONDITIONAL_JUMP,
    INSTRUCTION_INDIRECT_CALL,
    INSTRUCTION_INDIRECT_JUMP,
    INSTRUCTION_RETURN, /* or a trap; the next instruction does not follow */
};

enum reference_kind { REFERENCE_NONE, REFERENCE_ADDRESS, REFERENCE_LOAD };

struct instruction {
    uint32_t offset;
    uint32_t
        target; /* of a direct branch or of `reference`; NO_OFFSET if it is outside the module */
    uint8_t length;
    uint8_t kind;      /* enum instruction_kind */
    uint8_t reference; /* enum reference_kind */
    /* x86-64: where in the instruction a 32-bit distance from its end is, or 0 if there is none. */
    uint8_t distance_at;
    bool is_far;         /* a branch that can be pointed at a stub where it is */
    bool is_unmovable;   /* it must run at its own address */
    bool disturbs_hooks; /* its function has registers that the hooks do not preserve */
    bool uses_counter_register;
};

static inline bool instruction_ends_flow(const struct instruction *instruction)
{
    return instruction->kind == INSTRUCTION_JUMP || instruction->kind == INSTRUCTION_RETURN ||
           instruction->kind == INSTRUCTION_INDIRECT_JUMP;
}

static inline bool instruction_is_call(const struct instruction *instruction)
{
    return instruction->kind == INSTRUCTION_CALL || instruction->kind == INSTRUCTION_INDIRECT_CALL;
}

static inline bool instruction_is_direct_branch(const struct instruction *instruction)
{
    return instruction->kind == INSTRUCTION_CALL || instruction->kind == INSTRUCTION_JUMP ||
           instruction->kind == INSTRUCTION_CONDITIONAL_JUMP;
}

/* Where an indirect branch gets its target from. */
struct branch_source {
    enum {
        SOURCE_UNKNOWN,
        SOURCE_MEMORY, /* a pointer that is loaded whole */
        SOURCE_TABLE,  /* the jump table of a switch */
    } kind;
    /* The offset of the pointer, or of a table of pointers, if that is known. Otherwise NO_OFFSET.
     */
    uint32_t offset;
    uint32_t loaded_at; /* the instruction that reads the pointer, which may be the branch itself */
    bool follows_epilogue; /* the frame is gone, whatever the unwind table says */
};

struct decoder {
    /* False unless a whole instruction lies between `offset` and `end`, which are in the code. */
    bool (*decode)(const struct plan_module *module, uint32_t offset, uint32_t end,
                   struct instruction *instruction);

    /* `function` holds all instructions of a function, and `branch` is one of them. */
    struct branch_source (*find_source)(const struct plan_module *module,
                                        const struct instruction *function,
                                        const struct instruction *branch);

    /* The offset that one of its calls passes as the second argument, if that is plain to see. */
    uint32_t (*find_second_argument)(const struct plan_module *module,
                                     const struct instruction *function,
                                     const struct instruction *call);

    /* Appends the offsets (uint32_t) that a function may compute in more than one instruction. */
    void (*find_addresses)(const struct plan_module *module, const struct instruction *function,
                           size_t count, GArray *offsets);

    /* Appends the offsets that bytes which cannot be decoded may branch to or refer to. */
    void (*guess_targets)(const struct plan_module *module, struct plan_range range,
                          GArray *offsets);

    /* The offset of the GOT slot that a PLT stub jumps through, or NO_OFFSET. */
    uint32_t (*find_slot)(const struct plan_module *module, uint32_t stub);

    /* Whether the code at the start of `range` depends on something that a stub changes. */
    bool (*reads_flags)(const struct plan_module *module, struct plan_range range);

    bool has_relative_tables; /* a jump table can be 32-bit distances from its own start */
};

/* These write stubs. Unless they say otherwise they preserve every register but the flags, and they
 * set the origin of the code that counts. */
struct encoder {
    uint32_t page_size;      /* the largest that the machine can have */
    uint32_t jump_size;      /* of a jump from the module to a stub */
    uint32_t near_jump_size; /* of a jump that reaches 127 bytes; 0 if there is none */
    bool has_caller_caches;

    /* Writes what all stubs share. It comes first. */
    void (*begin)(struct assembler *);
    /* Comes before each stub. */
    void (*align)(struct assembler *);

    void (*count_site)(struct assembler *, uint32_t counter);
    /* Begins a stub, and returns where. `cache` is the first counter of the function's cache. */
    uint32_t (*count_entry)(struct assembler *, uint32_t function, uint32_t cache);
    /* Goes where a call through the GOT slot would, without counting it again there. */
    void (*call_import)(struct assembler *, uint32_t slot, uint32_t import);
    /* Does what an indirect tail call does, and leaves a note for the callee. */
    void (*jump_with_note)(struct assembler *, const struct instruction *);

    void (*jump)(struct assembler *, struct destination);
    /* Does what an instruction does, other than a direct branch or a call. */
    void (*move)(struct assembler *, const struct instruction *);
    /* Does the first half of a call: it sets the return address that the call would have set. */
    void (*begin_call)(struct assembler *, const struct instruction *);
    /* Does the second half of an indirect call. */
    void (*end_indirect_call)(struct assembler *, const struct instruction *);
    /* The code between these two runs only if the conditional jump would be taken. The second is
     * given the offset at which the first began. */
    void (*begin_condition)(struct assembler *, const struct instruction *);
    void (*end_condition)(struct assembler *, uint32_t begun_at);

    /* These change the module. The first points a far branch at a stub. */
    void (*redirect)(struct assembler *, const struct instruction *, uint32_t stub);
    void (*patch_jump)(struct assembler *, uint32_t offset, uint32_t stub);
    void (*patch_near_jump)(struct assembler *, uint32_t offset, uint32_t target);
};

static inline uint32_t import_cell_offset(uint32_t import)
{
    return (uint32_t)(sizeof(struct arcprof_cells) + import * sizeof(struct arcprof_import_cell));
}

extern const struct decoder x86_64_decoder, aarch64_decoder;
extern const struct encoder x86_64_encoder, aarch64_encoder;

#endif
