/* GE's data types: what they are called and how large they are. */
#ifndef DEPVERIFY_OPS_DATA_TYPE_H
#define DEPVERIFY_OPS_DATA_TYPE_H

#include "depverify/op_types.h"

enum { DATA_TYPE_COUNT = DEPV_DT_HIFLOAT4 + 1, LABEL_BYTES = 48 };

/* Such as "DT_FLOAT16", or NULL for a number that is no type. */
const char *dv_type_name(uint32_t type);

/* That name, or the number as written into `label`. */
const char *dv_type_label(uint32_t type, char label[LABEL_BYTES]);

/* 0 for a type whose elements have no fixed size. */
unsigned dv_type_bits(uint32_t type);

#endif
