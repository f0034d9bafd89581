/* Which steps, operators and tensors a configuration asks for. */
#ifndef DEPVERIFY_OPS_SELECTION_H
#define DEPVERIFY_OPS_SELECTION_H

#include "depverify/op_types.h"
#include "ops/describe/position.h"
#include "ops/dump/config.h"

/* For each opname_range of a configuration, whether a model's current step is inside it. The caller frees `open`. */
struct open_ranges {
    bool *open;
    size_t count;
};
bool dv_ranges_init(struct open_ranges *ranges, const struct dump_config *config);

bool dv_selects_step(const struct dump_config *config, uint64_t step);

/* To be asked once for each operator of a step, in order. `ranges` is NULL for an operator outside a model. */
bool dv_selects_op(const struct dump_config *config, const depv_op *op, struct open_ranges *ranges);

bool dv_blacklists(const struct dump_config *config, const depv_op *op, struct position position);

bool dv_watches_op(const struct dump_config *config, const char *name);

#endif
