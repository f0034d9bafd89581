/* Joins each memory row to its operand in program.json, and corrects the row by what that says. */
#include "load/accesses.h"
#include "load/pypto/pypto.h"

struct joiner {
    struct pypto *pypto;
    struct access **rows; /* of one task and side: the first access of each */
    bool *is_taken;       /* by operand */
};

static uint64_t magic_of(const struct joiner *joiner, const struct access *row)
{
    return (uint64_t)tensor_of_row(joiner->pypto->loader.trace, row)->key.raw_magic;
}

static const struct call_operand **place_for(const struct joiner *joiner, const struct access *row)
{
    return &joiner->pypto->operands[access_row(joiner->pypto->loader.trace, row)];
}

/* Row k is operand k. But a spreadsheet may have sorted the rows, and a row behind a reshape has another tensor's
 * magic, so rows first take an operand with their magic, their own if they can, and the rest then share out what is
 * left. */
static void pair_rows(struct joiner *joiner, const struct call_operand *operands)
{
    enum { OWN_PLACE, SAME_MAGIC, LEFT_OVER, ROUNDS };
    size_t count = arrlenu(operands);
    arrfill(joiner->is_taken, count, 0);
    for (int round = 0; round < ROUNDS; round++)
        for (size_t row = 0; row < count; row++) {
            const struct call_operand **place = place_for(joiner, joiner->rows[row]);
            for (size_t i = round == OWN_PLACE ? row : 0; !*place && i < (round == OWN_PLACE ? row + 1 : count); i++)
                if (!joiner->is_taken[i] &&
                    (round == LEFT_OVER || operands[i].raw_magic == magic_of(joiner, joiner->rows[row]))) {
                    joiner->is_taken[i] = true;
                    *place = &operands[i];
                }
        }
}

static bool join_side(struct joiner *joiner, struct row_span rows, const struct call *call, enum side side)
{
    arrclear(joiner->rows);
    for (struct access *access = rows.first; access < rows.end; access++)
        if ((access->kind != ACCESS_READ) == side && (access == rows.first || access[-1].line != access->line))
            arrput(joiner->rows, access);
    if (arrlenu(joiner->rows) != arrlenu(call->operands[side]))
        return false;
    pair_rows(joiner, call->operands[side]);
    return true;
}

static void widen_to_allocation(struct trace *trace, struct access *access)
{
    struct view view = *access_view(trace, access);
    access->begin = view.base;
    access->extent = add_view(&trace->views, view, one_run(view.base, GREATER(view.end - view.base, 1)));
    access->touches_nothing = false;
    access->unknown = true;
}

static void correct_row(struct trace *trace, struct access *access, struct use use, const struct call *call)
{
    access->maybe_atomic = false;
    if (use.is_placed_on_core)
        widen_to_allocation(trace, access);
    access->unknown |= use.is_indexed;
    if (use.atomic != NOT_ATOMIC) {
        access->kind = ACCESS_ATOMIC;
        access->commuting_class = use.atomic;
    }
    /* The members of a wrap list each other's operands. */
    if (is_marked(access, MARK_IN_WRAP) && !use.is_made && !(call->fetches_values && access->kind == ACCESS_READ))
        access->touches_nothing = true;
    /* An incast holds what earlier roots left in it. */
    access->precedes_own_writes = access->kind == ACCESS_READ && location_of(access) == LOCATION_INCAST;
}

static bool join_task(struct joiner *joiner, struct row_span rows, const struct call *call)
{
    if (!call || !join_side(joiner, rows, call, SIDE_IN) || !join_side(joiner, rows, call, SIDE_OUT))
        return false;
    for (struct access *access = rows.first; access < rows.end; access++) {
        const struct call_operand **operand = place_for(joiner, access);
        *operand = *operand ? *operand : operand[-1];
        correct_row(joiner->pypto->loader.trace, access, (*operand)->use, call);
    }
    return true;
}

/* A row that the core places was logged as if the core had computed 0, which may well be outside the tensor. */
static void drop_false_strays(struct trace *trace)
{
    size_t kept = 0;
    FOR_EACH (flaw, trace->flaws) {
        const struct access *row =
            flaw->kind == &view_past_tensor ? flaw->kind->subject(trace, flaw).second_access : NULL;
        const struct call_operand *operand = row ? operand_of_row(trace, row) : NULL;
        if (!operand || !operand->use.is_placed_on_core)
            trace->flaws[kept++] = *flaw;
    }
    arrtruncate(trace->flaws, kept);
}

void apply_program(struct pypto *pypto)
{
    struct trace *trace = pypto->loader.trace;
    struct joiner joiner = {pypto};
    size_t misfits = 0;
    pypto->operands = NEW_ZEROED(const struct call_operand *, trace->memory.row_count);
    for (size_t batch = 0; batch < arrlenu(trace->batches); batch++)
        for (struct row_span rows = no_rows_yet(trace, batch); next_rows(&rows, 0);) {
            const struct pypto_task *task = table_find(&pypto->tasks, batch, rows.first->task);
            if (task && !task->is_hub && !join_task(&joiner, rows, call_of_task(pypto, task))) {
                memset(place_for(&joiner, rows.first), 0, (size_t)(rows.end - rows.first) * sizeof *pypto->operands);
                misfits++;
            }
        }
    drop_false_strays(trace);
    /* Once each access is known to be its own task's, order between other members of two wraps settles nothing. */
    FOR_ALL_ROWS (struct exclusion, member, &trace->exclusions)
        member->shares_work = misfits > 0;
    if (misfits) {
        trace->writes_are_missing = true;
        add_incomplete(trace,
                       mem_printf("the rows of %zu tasks in %s do not fit " PROGRAM_FILE, misfits, dv_memory_file.name),
                       "rows were lost, a spreadsheet rounded the hashes in dyn_topo.txt, or the files are from "
                       "different compilations; check the run directory as PyPTO wrote it");
    }
}
