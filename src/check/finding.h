/* A finding as the rules make it: small, since there may be millions. src/report gives it words. */
#ifndef DEPVERIFY_CHECK_FINDING_H
#define DEPVERIFY_CHECK_FINDING_H

#include "trace/slot_guess.h"

struct finding {
    /* A hazard has both, an unwritten read has the second, and a remark has neither. */
    const struct access *first_access, *second_access;
    union {
        const struct remark *remark;
        struct cell_run *cells; /* NULL for just those that the accesses share */
    };
    uint32_t first_batch, batch;
    int32_t slot;
    uint8_t rule;  /* depv_rule */
    uint8_t doubt; /* enum doubt */
    bool needs_barrier;
};

static inline const struct remark *finding_remark(const struct finding *finding)
{
    return finding->second_access ? NULL : finding->remark;
}

static inline int64_t first_task(const struct finding *finding)
{
    if (finding->first_access)
        return (int64_t)finding->first_access->task;
    return finding_remark(finding) ? finding->remark->first : NO_TASK;
}

static inline int64_t second_task(const struct finding *finding)
{
    if (finding->second_access)
        return (int64_t)finding->second_access->task;
    return finding->remark ? finding->remark->second : NO_TASK;
}

static inline depv_level finding_level(const struct finding *finding)
{
    return finding->doubt || finding->rule >= DEPV_RULE_UNKNOWN_REGION ? DEPV_LEVEL_WARNING : DEPV_LEVEL_ERROR;
}

static inline depv_rule hazard_rule(const struct access *first, const struct access *second)
{
    return first->kind == ACCESS_READ    ? DEPV_RULE_WRITE_AFTER_READ
           : second->kind == ACCESS_READ ? DEPV_RULE_READ_BEFORE_WRITE
                                         : DEPV_RULE_WRITE_AFTER_WRITE;
}

/* `first` is the earlier in replay order. */
struct finding hazard_between(const struct access *first, const struct access *second, uint32_t first_batch,
                              uint32_t batch, enum doubt doubt);

/* Adds the finding's cells to `cells`. */
void add_finding_cells(const struct finding *finding, struct cell_run **cells);

/* These need the trace's names, and return "" if there is none. `name` holds the text if one has to be made up. */
const char *finding_tensor(const struct trace *trace, const struct finding *finding);
enum { MADE_UP_NAME_SIZE = 24 };
const char *function_called(const struct trace *trace, size_t batch, int64_t task, char name[MADE_UP_NAME_SIZE]);
const char *finding_function(const struct trace *trace, const struct finding *finding, char name[MADE_UP_NAME_SIZE]);
const char *label_of(const struct trace *trace, size_t batch, int64_t task);

#endif
