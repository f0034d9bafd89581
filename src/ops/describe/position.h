/* The two ways in which text names a tensor of an operator. */
#ifndef DEPVERIFY_OPS_POSITION_H
#define DEPVERIFY_OPS_POSITION_H

#include "format/op_format.h"

struct position {
    enum tensor_io io;
    uint64_t index;
};

/* Reads decimal digits and nothing else. Returns what follows them, or NULL if there are none or too many. */
const char *dv_parse_digits(const char *text, uint64_t *number);

/* "input0" or "output1" */
bool dv_parse_position(const char *text, struct position *position);

/* "OP:input:0" or "OP:output:1", where OP may hold colons. */
bool dv_parse_reference(const char *text, size_t *name_length, struct position *position);

#endif
