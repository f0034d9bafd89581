/*
 * Rows that name something, kept so that every later trace has them too. The caller holds the writer's lock.
 *
 * A trace gets the old names only with its first row of another kind: until then, the program may still replace them.
 */
#ifndef DEPVERIFY_RECORD_CARRY_H
#define DEPVERIFY_RECORD_CARRY_H

#include "record/run.h"

/* Counts the changes to the kept names. */
extern uint64_t dv_names_version __attribute__((visibility("hidden")));

static inline bool dv_run_lacks_names(const struct run *run)
{
    return run->names_version != dv_names_version;
}

void dv_carry_names(struct run *run);

/* Appends the row, unless the run has it already, keeps it in the place of any other for this id, and frees it. */
void dv_keep_name(struct run *run, struct row *row, uint64_t id);

void dv_forget_name(const struct file_format *file, uint64_t id);

#endif
