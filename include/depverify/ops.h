/*
 * Operator records, in libdepverify-ops: one call says what a task was, and what it read and wrote.
 * The recorder's switch and promises hold here too: see depverify.h. To capture values as well, see dump.h.
 */
#ifndef DEPVERIFY_OPS_H
#define DEPVERIFY_OPS_H

#include <depverify/op_types.h>

#ifdef __cplusplus
extern "C" {
#endif

/*
 * Writes the operator, its tensors, and their accesses: inputs are read, outputs and workspaces written, each as far as
 * its window goes. A tensor that cannot be placed in memory is counted as a dropped row.
 */
DEPV_API void depv_record_op(const depv_op *op);

/* Lets other operators refer to this one's tensors from now until depv_model_unload. It writes nothing. */
DEPV_API void depv_declare_op(const depv_op *op);

/*
 * GE's task-info line, with its newline, as snprintf would write and count it. It is empty for the types that run no
 * task (Data, RefData, AippData, AnnData, NetOutput), and with DEPVERIFY_DISABLE. Verify mode need not be on, unless
 * the operator refers to another.
 */
DEPV_API size_t depv_op_task_info(const depv_op *op, char *buffer, size_t size);

/*
 * Puts each tensor's address in its slot of a kernel's argument table (see depv_op.args), as far as capacity allows.
 * Returns the slots needed. A runtime can launch with the table, so this works even with DEPVERIFY_DISABLE.
 */
DEPV_API size_t depv_op_build_args(const depv_op *op, uint64_t *table, size_t capacity);

/* ---- The rest is how the calls above cost nothing while verify mode is off. ---- */

/* The slot of the next tensor in the table's order, or -1. `used` starts at 0. */
DEPV_INLINE int64_t depv_next_slot_(const depv_op *op, const depv_tensor *tensor, bool is_input, size_t *used)
{
    if (is_input && tensor->parameter == DEPV_PARAMETER_ABSENT)
        return -1;
    size_t usual = (*used)++;
    return op->slot_map ? op->slot_map[usual] : (int64_t)usual;
}

DEPV_INLINE size_t depv_op_build_args_inline(const depv_op *op, uint64_t *table, size_t capacity)
{
    const depv_tensor *sides[] = {op->inputs, op->outputs, op->workspaces};
    const size_t counts[] = {op->input_count, op->output_count, op->workspace_count};
    size_t used = 0, needed = 0;
    for (size_t side = 0; side < 3; side++) {
        for (size_t i = 0; i < counts[side]; i++) {
            int64_t slot = depv_next_slot_(op, &sides[side][i], side == 0, &used);
            if (slot >= 0 && (size_t)slot < capacity)
                table[slot] = sides[side][i].address;
            if (slot >= 0 && (size_t)slot >= needed)
                needed = (size_t)slot + 1;
        }
    }
    return needed;
}

#ifdef DEPVERIFY_DISABLE

DEPV_INLINE void depv_record_op(const depv_op *op)
{
    (void)op;
}

DEPV_INLINE void depv_declare_op(const depv_op *op)
{
    (void)op;
}

DEPV_INLINE size_t depv_op_task_info(const depv_op *op, char *buffer, size_t size)
{
    (void)op;
    if (size > 0)
        *buffer = '\0';
    return 0;
}

DEPV_INLINE size_t depv_op_build_args(const depv_op *op, uint64_t *table, size_t capacity)
{
    return depv_op_build_args_inline(op, table, capacity);
}

#else

DEPV_INLINE void depv_record_op_inline(const depv_op *op)
{
    if (DEPV_MAYBE_ON())
        depv_record_op(op);
}
#define depv_record_op(...) depv_record_op_inline(__VA_ARGS__)

#endif

#ifdef __cplusplus
}
#endif

#endif
