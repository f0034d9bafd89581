#include "load/pypto/fixes.h"

#include "base/text.h"
#include "load/pypto/pypto.h"

#include <inttypes.h>

#define OWN_ELEMENTS "store to different elements, or use pypto.atomic_add if the values are to be summed"

void add_loop_name(char **text, const struct statement *loop)
{
    text_add(text, loop->is_parallel ? "the parallel loop" : "the loop");
    if (loop->line.file)
        text_printf(text, " at line %" PRId64, loop->line.line);
    else
        text_printf(text, " over %s", loop->variable);
}

/* The party's innermost trip, or its trip of a parallel loop. NULL if there is none. */
static const struct trip *trip_of(const struct trace *trace, struct party party, bool of_parallel_loop)
{
    const struct iterations *iterations = &pypto_of(trace)->iterations;
    const struct pypto_task *task = task_of_party(trace, party);
    uint32_t place = task && iterations->flow ? task->trip : NO_TRIP;
    while (place != NO_TRIP && of_parallel_loop &&
           !iterations->flow->statements[iterations->trips[place].loop].is_parallel)
        place = iterations->trips[place].outer;
    return place == NO_TRIP ? NULL : &iterations->trips[place];
}

static const struct statement *loop_of(const struct trace *trace, const struct trip *trip)
{
    return &pypto_of(trace)->iterations.flow->statements[trip->loop];
}

/* The kernel's own tensor, which each iteration overwrites whole, is scratch that was declared too far out. */
static bool is_shared_scratch(const struct trace *trace, const struct situation *situation)
{
    const struct slot *slot = trace_slot(trace, situation->described->slot);
    return slot && slot->role == ROLE_INTERNAL && slot->has_grid && situation->rule != DEPV_RULE_READ_BEFORE_WRITE;
}

static bool are_plain_stores(const struct situation *situation)
{
    return situation->first.access->kind == ACCESS_WRITE && situation->second.access->kind == ACCESS_WRITE;
}

static void add_parallel_fix(char **text, const struct trace *trace, const struct situation *situation,
                             const struct trip *first, const struct trip *second)
{
    const struct statement *loop = loop_of(trace, second);
    if (first->loop != second->loop || first->outer != second->outer) {
        text_add(text, first->loop != second->loop ? "the two loops run side by side"
                                                   : "the rounds of the loop around them run side by side");
        text_add(text, ", so put submit_before_loop=True on ");
        add_loop_name(text, loop);
        return;
    }
    text_add(text, "iterations of a parallel loop must be independent, so ");
    if (is_shared_scratch(trace, situation))
        text_add(text, "declare the tensor inside the loop if it is scratch, or ");
    else if (are_plain_stores(situation))
        text_add(text, OWN_ELEMENTS ", or ");
    text_add(text, "remove parallel=True from ");
    add_loop_name(text, loop);
}

/* submit_before_loop=True ends the batch, and batches outside a parallel loop run in turn. */
static void add_serial_fix(char **text, const struct trace *trace, const struct situation *situation)
{
    const struct trip *first = trip_of(trace, situation->first, false),
                      *second = trip_of(trace, situation->second, false);
    bool is_one_body = situation->first.batch == situation->second.batch &&
                       situation->first.task >> trace->op_bits == situation->second.task >> trace->op_bits;
    if (are_plain_stores(situation))
        text_add(text, OWN_ELEMENTS "; if the later store is to win, ");
    if (is_one_body && second && loop_of(trace, second)->unroll > 1) {
        text_add(text, "remove unroll_list from ");
        add_loop_name(text, loop_of(trace, second));
        text_add(text, ", and ");
    }
    /* A barrier before a loop comes between two tasks only if the second's trip is the first of that loop's run. */
    if (second && !is_one_body && (!first || first->loop != second->loop || first->outer != second->outer)) {
        text_add(text, "put submit_before_loop=True on ");
        add_loop_name(text, loop_of(trace, second));
    } else {
        text_add(text, "put the second in a pypto.loop(1, submit_before_loop=True) of its own");
    }
}

static void add_hazard_fix(char **text, const struct trace *trace, const struct situation *situation)
{
    const struct trip *first = trip_of(trace, situation->first, true),
                      *second = trip_of(trace, situation->second, true);
    if (situation->first.batch == situation->second.batch)
        add_serial_fix(text, trace, situation);
    else if (first && second)
        add_parallel_fix(text, trace, situation, first, second);
    else
        text_add(text, "if they are in iterations of a parallel loop, remove parallel=True from it");
}

void add_pypto_fix(char **text, const struct trace *trace, const struct situation *situation)
{
    if (situation->rule == DEPV_RULE_OUT_OF_BOUNDS)
        text_add(text, "keep each offset plus the tile's shape within the tensor, or give pypto.view a valid_shape");
    else if (situation->rule == DEPV_RULE_UNWRITTEN_READ && situation->second.access->kind == ACCESS_ATOMIC)
        text_add(text, "an atomic add needs valid data, so first assemble zeros from pypto.full into these elements");
    else if (situation->rule == DEPV_RULE_UNWRITTEN_READ)
        text_add(text, "pypto.tensor initialises nothing, so store to all that is read, fill it from pypto.full first, "
                       "or read less with a valid_shape");
    else if (situation->first.access && situation->second.access)
        add_hazard_fix(text, trace, situation);
}

void add_pypto_doubt(char **text, const struct trace *trace, const struct situation *situation)
{
    (void)trace;
    if (situation->doubt == DOUBT_UNKNOWN_REGION)
        text_add(text, "an offset, a valid shape or an index comes from a tensor's data, which the run does not "
                       "show: " IF_IT_IS_SAFE);
}
