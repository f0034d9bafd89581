/*
 * The conditions under which a work-item gets to an access, as steps of integer arithmetic on the launch's sizes and
 * arguments. depverify-opencl-infer writes them, and the layer works them out for each launch.
 */
#ifndef DEPVERIFY_OPENCL_STEPS_H
#define DEPVERIFY_OPENCL_STEPS_H

#include <stdint.h>

/* With their names in LLVM's IR. The operand of these is a dimension, */
#define WORK_ITEM_FUNCTIONS(X)            \
    X(GLOBAL_ID, "get_global_id")         \
    X(GLOBAL_SIZE, "get_global_size")     \
    X(GLOBAL_OFFSET, "get_global_offset") \
    X(LOCAL_ID, "get_local_id")           \
    X(LOCAL_SIZE, "get_local_size")       \
    X(GROUP_ID, "get_group_id")           \
    X(GROUP_COUNT, "get_num_groups")
/* and those of these are earlier steps. */
#define INSTRUCTIONS(X) \
    X(SELECT, "select") \
    X(TRUNC, "trunc")   \
    X(ZEXT, "zext")     \
    X(SEXT, "sext")     \
    X(FREEZE, "freeze") \
    X(ADD, "add")       \
    X(SUB, "sub")       \
    X(MUL, "mul")       \
    X(UDIV, "udiv")     \
    X(UREM, "urem")     \
    X(SDIV, "sdiv")     \
    X(SREM, "srem")     \
    X(SHL, "shl")       \
    X(LSHR, "lshr")     \
    X(ASHR, "ashr")     \
    X(AND, "and")       \
    X(OR, "or")         \
    X(XOR, "xor")       \
    X(EQ, "eq")         \
    X(NE, "ne")         \
    X(ULT, "ult")       \
    X(ULE, "ule")       \
    X(UGT, "ugt")       \
    X(UGE, "uge")       \
    X(SLT, "slt")       \
    X(SLE, "sle")       \
    X(SGT, "sgt")       \
    X(SGE, "sge")

#define OPERATION(name, text) OP_##name,
/* The operand of OP_CONSTANT is its value, and that of OP_ARGUMENT an index. */
enum operation { OP_UNKNOWN, OP_CONSTANT, OP_ARGUMENT, WORK_ITEM_FUNCTIONS(OPERATION) INSTRUCTIONS(OPERATION) };
#undef OPERATION

enum { STEP_OPERANDS = 3 };

struct step {
    uint32_t operation;
    uint32_t bits; /* of its first operand */
    uint64_t operands[STEP_OPERANDS];
};

/* A kernel's steps start with the constants 0 and 1, and an unknown value. */
enum { STEP_NEVER, STEP_ALWAYS, STEP_UNKNOWN, MOST_STEPS = 512 };

#endif
