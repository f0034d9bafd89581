/* The tensors of each model's operators, kept so that another operator can refer to them. For any thread. */
#ifndef DEPVERIFY_OPS_REFERENCES_H
#define DEPVERIFY_OPS_REFERENCES_H

#include "depverify/op_types.h"

/* What a reference takes over, for the inputs and then the outputs of an operator. */
struct kept_tensors;

/* NULL if no other operator could refer to this one, or there is no memory, which a reference then reports. */
struct kept_tensors *dv_kept_tensors_new(const depv_op *op);
void dv_keep_tensor(struct kept_tensors *kept, const depv_tensor *tensor);

/* Takes over `kept`, which replaces that of the model's earlier operator of that name. An operator that was never
 * declared is forgotten once DEPV_RECENT_OPS other names have been recorded after it. */
void dv_remember_op(const depv_op *given, struct kept_tensors *kept, bool is_declared);
void dv_forget_model(uint32_t id);

/* Returns NULL, or why the tensor's reference leads nowhere. */
const char *dv_follow_reference(const depv_model *model, depv_tensor *tensor);

#endif
