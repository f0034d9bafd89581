/* The calls of ops.h. */
#include "depverify/ops.h"

#include "ops/describe/accesses.h"
#include "ops/describe/guest.h"
#include "ops/describe/notices.h"
#include "ops/describe/references.h"
#include "ops/describe/rows.h"
#include "ops/describe/task_info.h"

#include <inttypes.h>
#include <stdatomic.h>

static bool is_first_mistake(void)
{
    static atomic_flag told = ATOMIC_FLAG_INIT;
    return !atomic_flag_test_and_set(&told);
}

static bool accept_op(const depv_op *op)
{
    const char *problem = dv_op_problem(op);
    if (!problem)
        return true;
    if (is_first_mistake())
        dv_notice("cannot record the operator \"%s\", as %s", op ? or_empty(op->name) : "", problem);
    dv_drop_tensor();
    return false;
}

static void record_argument(const depv_op *op, const struct argument *argument)
{
    dv_write_tensor(op->task, argument);
    dv_record_accesses(op->task, argument);
    if (!argument->problem)
        return;
    if (is_first_mistake())
        dv_notice("cannot check %s %" PRIu64 " of %s, as %s", dv_io_words[argument->position.io],
                  argument->position.index, or_empty(op->name), argument->problem);
    dv_drop_tensor();
}

static void take_op(const depv_op *op, bool record)
{
    if (!depv_enabled())
        return;
    AS_GUEST();
    if (!accept_op(op))
        return;
    if (record)
        dv_write_operator(op);
    struct kept_tensors *kept = dv_kept_tensors_new(op);
    struct argument argument;
    for (struct argument_walk walk = {.op = op}; dv_next_argument(&walk, &argument);) {
        if (kept && argument.position.io != IO_WORKSPACE)
            dv_keep_tensor(kept, argument.tensor);
        if (record)
            record_argument(op, &argument);
    }
    if (kept)
        dv_remember_op(op, kept, !record);
}

void(depv_record_op)(const depv_op *op)
{
    take_op(op, true);
}

void depv_declare_op(const depv_op *op)
{
    take_op(op, false);
}

size_t depv_op_task_info(const depv_op *op, char *buffer, size_t size)
{
    AS_GUEST();
    if (!buffer)
        size = 0;
    if (size > 0)
        *buffer = '\0';
    return dv_op_problem(op) ? 0 : dv_task_info(op, buffer, size);
}

size_t depv_op_build_args(const depv_op *op, uint64_t *table, size_t capacity)
{
    return dv_op_problem(op) ? 0 : depv_op_build_args_inline(op, table, table ? capacity : 0);
}
