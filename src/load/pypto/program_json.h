/* Picks what the checker needs out of program.json, one function at a time. The file may be a hundred MB. */
#ifndef DEPVERIFY_LOAD_PYPTO_PROGRAM_JSON_H
#define DEPVERIFY_LOAD_PYPTO_PROGRAM_JSON_H

#include "trace/vocabulary.h"

/* A loop's body is compiled to a root, whose operations are the tasks, and each task runs a leaf. */
enum graph_type { GRAPH_BODY = 1, GRAPH_ROOT = 2, GRAPH_LEAF = 3 };
enum side { SIDE_IN, SIDE_OUT, SIDE_COUNT };
enum atomic_kind { ATOMIC_ADD, ATOMIC_MIN, ATOMIC_MAX, NOT_ATOMIC };

struct json_operation {
    int64_t magic, subgraph;
    uint64_t callee_hash;
    int64_t parameters[SIDE_COUNT]; /* these rise with the place of its operand among the task's */
    const char *opcode;
    struct source_line line;
    enum atomic_kind atomic;
    bool accumulates;
    bool is_placed_on_core; /* the core computes its offset or its valid shape from a tensor's data */
};

struct json_operand {
    int64_t tensor;
    uint32_t operation; /* a place in `operations` */
};

/* An incast or an outcast: a tensor that enters or leaves the function. */
struct json_cast {
    int64_t tensor;
    uint32_t first_slot, slot_count; /* in `cast_slots` */
};

/* Tensors are views of raw tensors. Both are known by a number, their magic, which comes first to sort them by. */
struct json_tensor {
    uint64_t magic, raw_magic;
};

struct json_raw_tensor {
    uint64_t magic;
    const char *symbol;
};

/* Its texts last, and may be NULL. Its arrays are used again for the next function. */
struct json_function {
    int64_t graph_type;
    int64_t magic, root_magic; /* only a body has a root */
    uint64_t hash;
    const char *name;
    struct source_line line;
    struct json_operation *operations;
    struct json_operand *operands[SIDE_COUNT]; /* by operation, then position */
    struct json_cast *casts[SIDE_COUNT];
    int64_t *cast_slots; /* as the front end numbers them */
    struct json_tensor *tensors;
    struct json_raw_tensor *raw_tensors;
};

/* Returns the hash of the kernel's own function. Fails, with the place, if the file is damaged. */
uint64_t read_program_json(const char *path, void (*take)(void *context, struct json_function *function),
                           void *context);

#endif
