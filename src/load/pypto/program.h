/* What program.json says of each task's operands, which the memory rows leave out. */
#ifndef DEPVERIFY_LOAD_PYPTO_PROGRAM_H
#define DEPVERIFY_LOAD_PYPTO_PROGRAM_H

#include "load/pypto/program_json.h"

/* How a leaf uses one of its operands. */
struct use {
    struct source_line line;
    enum atomic_kind atomic;
    bool is_made;           /* false if no operation of the leaf has it */
    bool is_placed_on_core; /* so its row's offset and shape mean nothing */
    bool is_indexed;        /* a gather or a scatter, which touches some part of its row's region */
    bool is_destination;    /* an input that only says where an update in place goes */
};

struct call_operand {
    struct use use;
    uint64_t raw_magic;
    const char *symbol; /* NULL unless the kernel's author named the tensor */
};

/* One operation of a root. Each instance of the root runs it as a task. */
struct call {
    uint64_t magic, leaf_hash;
    struct call_operand *operands[SIDE_COUNT];
    struct source_line line; /* of its loop */
    bool fetches_values;     /* the core reads an operand itself, with no operation to show for it */
};

/* A slot, as the front end numbers it, from which or to which a root passes a raw tensor. */
struct cast_slot {
    uint64_t raw_magic;
    int64_t slot;
    enum side side;
};

struct root {
    uint64_t hash;
    struct call *calls;           /* sorted */
    struct cast_slot *cast_slots; /* sorted */
};

struct program {
    const char *kernel; /* may be NULL */
    struct root *roots; /* sorted */
};

/* Fails if the file is damaged. */
struct program *read_program(const char *path);
/* These take and return NULL for what the program lacks. */
const struct root *find_root(const struct program *program, uint64_t hash);
const struct call *find_call(const struct root *root, uint64_t magic);

#endif
