#include "check/rules/rules.h"

#include "check/rules/cycle.h"
#include "check/rules/deadlock.h"
#include "check/rules/lifetimes.h"
#include "check/rules/lost_signal.h"
#include "check/rules/stitched.h"
#include "check/rules/unwritten.h"

#define ERROR DEPV_LEVEL_ERROR
#define WARNING DEPV_LEVEL_WARNING
#define MISSING "MissingDependency"
#define OVERLAP "ConcurrentWriteOverlap"
#define ILLEGAL "IllegalReadWriteLinkage"
#define INCOMPLETE "Incomplete"

const struct rule rules[RULE_COUNT] = {
    [DEPV_RULE_READ_BEFORE_WRITE] = {"read_before_write", ERROR, MISSING,
                                     "A task can read data before the task that writes it has finished.",
                                     .check_stretch = find_unstitched_reads},

    [DEPV_RULE_WRITE_AFTER_READ] = {"write_after_read", ERROR, MISSING,
                                    "A task can overwrite data that another has not read yet."},

    [DEPV_RULE_WRITE_AFTER_WRITE] = {"write_after_write", ERROR, OVERLAP,
                                     "Two tasks write the same data, and either can be the last."},

    [DEPV_RULE_UNWRITTEN_READ] = {"unwritten_read", ERROR, MISSING, "A task reads data that nothing has written.",
                                  .check_trace = find_unwritten_reads},

    [DEPV_RULE_CYCLE] = {"cycle", ERROR, MISSING, "Edges form a circle, so none of its tasks can start.",
                         .check_stretch = find_cycles, .hides = "the tasks on it"},

    [DEPV_RULE_DANGLING_EDGE] = {"dangling_edge", ERROR, ILLEGAL, "An edge leads to a task that does not exist.",
                                 .check_stretch = find_dangling_edges},

    [DEPV_RULE_OUT_OF_BOUNDS] = {"out_of_bounds", ERROR, ILLEGAL, "An access goes past the end of its tensor."},

    [DEPV_RULE_STATIC_INTEGRITY] = {"static_integrity", ERROR, MISSING,
                                    "The graph that ran differs from the one that was compiled."},

    [DEPV_RULE_STITCH_LEGALITY] = {"stitch_legality", ERROR, ILLEGAL,
                                   "An edge names an operation or a slot that its function does not have."},

    [DEPV_RULE_UNKNOWN_REGION] = {"unknown_region", WARNING, INCOMPLETE,
                                  "Two unordered tasks may touch the same data, and the trace cannot tell."},

    [DEPV_RULE_DUPLICATE_LAUNCH] = {"duplicate_launch", WARNING, INCOMPLETE, "One id stands for two tasks.",
                                    .hides = "the tasks that share an id"},

    [DEPV_RULE_INCOMPLETE_TRACE] = {"incomplete_trace", WARNING, INCOMPLETE,
                                    "The trace lacks something that the verdict depends on."},

    [DEPV_RULE_USE_AFTER_FREE] = {"use_after_free", ERROR, MISSING, "A task can use memory after it is freed.",
                                  .check_stretch = check_lifetimes_by_order, .check_trace = check_lifetimes_by_batch},

    [DEPV_RULE_USE_BEFORE_ALLOCATION] = {"use_before_allocation", ERROR, MISSING,
                                         "A task can use memory before it is allocated."},

    [DEPV_RULE_DEADLOCK] = {"deadlock", ERROR, MISSING, "A task waits for something that can never happen.",
                            .check_stretch = find_deadlocks, .hides = "the tasks that it holds up"},

    [DEPV_RULE_LOST_SIGNAL] = {"lost_signal", ERROR, MISSING, "A flag can be set again before its last set was taken.",
                               .check_stretch = find_lost_signals},
};
