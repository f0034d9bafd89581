#include "ops/describe/arguments.h"

#include "depverify/ops.h"
#include "ops/describe/references.h"

static const depv_tensor *tensors_of(const depv_op *op, enum tensor_io io, size_t *count)
{
    *count = io == IO_INPUT ? op->input_count : io == IO_OUTPUT ? op->output_count : op->workspace_count;
    return io == IO_INPUT ? op->inputs : io == IO_OUTPUT ? op->outputs : op->workspaces;
}

static const char *tensor_problem(const depv_tensor *tensor)
{
    const depv_dims *lists[] = {&tensor->shape, &tensor->slice_offset, &tensor->valid_shape, &tensor->origin_shape,
                                &tensor->sgt_slice_shape};
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++)
        if (lists[i]->rank > DEPV_OP_MAX_RANK)
            return "a shape has more than 8 dimensions";
    if ((unsigned)tensor->memory > DEPV_MEMORY_UB || (unsigned)tensor->parameter > DEPV_PARAMETER_ABSENT)
        return "a tensor's memory or parameter is no value of its enum";
    return NULL;
}

const char *dv_op_problem(const depv_op *op)
{
    if (!op)
        return "the operator is NULL";
    if (op->task.op_idx >> OP_BITS)
        return "its task's op_idx is past 65535";
    if (op->fusion > (DEPV_FUSION_L1 | DEPV_FUSION_L2) || op->l1_fusion_types.rank > DEPV_OP_MAX_RANK)
        return "its fusion attributes are out of range";
    for (enum tensor_io io = IO_INPUT; io < IO_COUNT; io++) {
        size_t count;
        const depv_tensor *tensors = tensors_of(op, io, &count);
        if (count && !tensors)
            return "a list of tensors is NULL but not empty";
        for (size_t i = 0; i < count; i++)
            if (tensor_problem(&tensors[i]))
                return tensor_problem(&tensors[i]);
    }
    return NULL;
}

static bool step(struct argument_walk *walk, struct argument *argument)
{
    for (; walk->next.io < IO_COUNT; walk->next = (struct position){walk->next.io + 1, 0}) {
        size_t count;
        const depv_tensor *tensors = tensors_of(walk->op, walk->next.io, &count);
        if (walk->next.index < count) {
            argument->position = walk->next;
            argument->tensor = &tensors[walk->next.index++];
            argument->slot = depv_next_slot_(walk->op, argument->tensor, walk->next.io == IO_INPUT, &walk->next_slot);
            return true;
        }
    }
    return false;
}

static const char *resolve(const depv_op *op, struct argument *argument)
{
    bool refers = *or_empty(argument->tensor->refers_to);
    if (argument->slot == NO_SLOT && !refers)
        return NULL;
    argument->resolved = *argument->tensor;
    argument->tensor = &argument->resolved;
    if (argument->slot != NO_SLOT)
        argument->resolved.address = op->args[argument->slot];
    return refers ? dv_follow_reference(op->model, &argument->resolved) : NULL;
}

bool dv_next_argument(struct argument_walk *walk, struct argument *argument)
{
    if (!step(walk, argument))
        return false;
    const depv_op *op = walk->op;
    if (!op->args || (uint64_t)argument->slot >= op->arg_count)
        argument->slot = NO_SLOT;
    argument->window.kind = WINDOW_NONE;
    argument->window.bytes = 0;
    argument->problem = resolve(op, argument);
    bool unused_workspace = argument->position.io == IO_WORKSPACE && op->args && argument->tensor->address == 0;
    if (!argument->problem && !unused_workspace)
        argument->problem = dv_window_of(argument->tensor, argument->position.io, &argument->window);
    return true;
}
