/* The tensors of each model's operators, kept so that another operator can refer to them. For any thread. */
#ifndef DEPVERIFY_OPS_REFERENCES_H
#define DEPVERIFY_OPS_REFERENCES_H

#include "depverify/op_types.h"

/* What a reference takes over. */
struct storage {
    uint32_t type, format, origin_type, origin_format;
    depv_dims shape, origin_shape;
    uint64_t address, size;
    depv_memory memory;
};

/* The inputs and then the outputs of an operator. */
struct known_op {
    const char *name;
    size_t name_length, input_count, output_count;
    struct storage tensors[];
};

/* NULL if no other operator could refer to this one, or there is no memory, which a reference then reports. */
struct known_op *dv_known_op_new(const depv_op *op);
struct storage dv_storage_of(const depv_tensor *tensor);
/* Takes over `known`, which replaces the model's earlier operator of that name. */
void dv_remember_op(const depv_model *model, struct known_op *known);
void dv_forget_model(uint32_t id);

/* Returns NULL, or why the tensor's reference leads nowhere. */
const char *dv_follow_reference(const depv_model *model, depv_tensor *tensor);

#endif
