/* A finding as the rules make it: small, since there may be millions. src/report gives it words. */
#ifndef DEPVERIFY_CHECK_FINDING_H
#define DEPVERIFY_CHECK_FINDING_H

#include "trace/cells.h"
#include "trace/flaw.h"
#include "trace/naming.h"

struct finding {
    /* A hazard has both, an unwritten read has the second, and a flaw has neither. */
    const struct access *first_access, *second_access;
    union {
        const struct flaw *flaw;
        struct cell_run *cells;       /* NULL for just those that the accesses share */
        struct bare_part *bare_parts; /* of an unwritten read of bytes; may be NULL */
    };
    uint32_t first_batch, batch;
    int32_t slot;
    uint8_t rule;  /* depv_rule */
    uint8_t doubt; /* enum doubt */
    bool needs_barrier;
    bool is_warning; /* set by the driver */
};

static inline const struct flaw *finding_flaw(const struct finding *finding)
{
    return finding->second_access ? NULL : finding->flaw;
}

static inline bool may_have_cells(const struct finding *finding)
{
    return finding->first_access || (finding->second_access && finding->second_access->is_cell);
}

static inline int64_t first_task(const struct finding *finding)
{
    const struct flaw *flaw = finding_flaw(finding);
    if (flaw && flaw->first != NO_FLAW_TASK)
        return flaw->first;
    return finding->first_access ? (int64_t)finding->first_access->task : NO_TASK;
}

static inline int64_t second_task(const struct finding *finding)
{
    const struct flaw *flaw = finding_flaw(finding);
    if (flaw && flaw->second != NO_FLAW_TASK)
        return flaw->second;
    return finding->second_access ? (int64_t)finding->second_access->task : NO_TASK;
}

static inline depv_level finding_level(const struct finding *finding)
{
    return finding->is_warning ? DEPV_LEVEL_WARNING : DEPV_LEVEL_ERROR;
}

static inline depv_rule hazard_rule(const struct access *first, const struct access *second)
{
    return first->kind == ACCESS_READ    ? DEPV_RULE_WRITE_AFTER_READ
           : second->kind == ACCESS_READ ? DEPV_RULE_READ_BEFORE_WRITE
                                         : DEPV_RULE_WRITE_AFTER_WRITE;
}

/* Which task of a hazard is first depends on their ids and ranks. This is its rule if the other is. */
static inline depv_rule turned_round(depv_rule rule)
{
    return rule == DEPV_RULE_READ_BEFORE_WRITE  ? DEPV_RULE_WRITE_AFTER_READ
           : rule == DEPV_RULE_WRITE_AFTER_READ ? DEPV_RULE_READ_BEFORE_WRITE
                                                : rule;
}

/* For an unknown_region warning about accesses, what it would be if it were certain. */
static inline depv_rule underlying_rule(const struct finding *finding)
{
    if (finding_flaw(finding) || finding->rule != DEPV_RULE_UNKNOWN_REGION)
        return finding->rule;
    return finding->first_access ? hazard_rule(finding->first_access, finding->second_access)
                                 : DEPV_RULE_UNWRITTEN_READ;
}

/* `first` is the earlier in replay order. */
struct finding hazard_between(const struct access *first, const struct access *second, uint32_t first_batch,
                              uint32_t batch, enum doubt doubt);
struct finding finding_of_flaw(const struct flaw *flaw);

/* Adds the finding's cells to `cells`. */
void add_finding_cells(const struct trace *trace, const struct finding *finding, struct cell_run **cells);

/* The rest needs trace_load_names. */

/* Who and what a finding is about. */
struct topic {
    struct party first, second;
    const char *tensor;   /* "" if it has no name */
    const char *function; /* NULL unless a flaw is filed under one that is not its task's */
};
struct topic finding_topic(const struct trace *trace, const struct finding *finding);

/* The function that it is filed under, or "". */
const char *finding_function(const struct trace *trace, const struct finding *finding, char made_up[MADE_UP_NAME_SIZE]);

#endif
