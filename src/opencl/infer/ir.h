/* As much of LLVM's textual IR as the dataflow needs: who uses which value, and what each instruction does. */
#ifndef DEPVERIFY_OPENCL_INFER_IR_H
#define DEPVERIFY_OPENCL_INFER_IR_H

#include "base/containers.h"

/* A parameter, an instruction or a block's label. */
struct value {
    const char *name;   /* with its %; NULL if it has none */
    const char *opcode; /* "parameter" and "label" too */
    const char *callee; /* of a call, as it is written in OpenCL C */
    bool is_own_call;   /* to a function that is not built in */
    bool is_global_pointer;
    /* For each of its comma-separated operands, or a call's arguments, the places of the values that it names. */
    size_t **operands;
    char **texts; /* of the operands */
    size_t *users;
    size_t block; /* the place of its block's label */
};

/* The first value of a function stands for all the variables at program scope that can change. */
enum { VARIABLES_VALUE, FIRST_PARAMETER };

struct function {
    const char *name;
    size_t parameter_count;
    struct value *values; /* then come the parameters, and the body */
    bool has_variables;
};

/* The kernels of a module. It changes `ir`. */
struct function *parse_kernels(char *ir);

static inline bool is(const struct value *value, const char *opcode)
{
    return !strcmp(value->opcode, opcode);
}

static inline bool has_prefix(const char *text, const char *prefix)
{
    return !strncmp(text, prefix, strlen(prefix));
}

#endif
