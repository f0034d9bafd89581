/* Gaps, and the reasons that uncertain rows refer to. The caller holds the writer's lock. */
#ifndef DEPVERIFY_RECORD_DOUBTS_H
#define DEPVERIFY_RECORD_DOUBTS_H

#include "record/writer.h"

static inline const char *dv_doubt_fault(const depv_doubt *doubt)
{
    return UNLESS(doubt && doubt->reason && doubt->reason[0], "the doubt has no reason");
}

/* Adds the doubt's number to a row, and sees to it that the trace says what it stands for. */
void dv_row_doubt(struct run *run, struct row *row, const depv_doubt *doubt);

void dv_append_gap(struct run *run, enum gap_kind kind, const char *why);

#endif
