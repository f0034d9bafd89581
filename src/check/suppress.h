/* Findings that the user has looked at and accepts. */
#ifndef DEPVERIFY_CHECK_SUPPRESS_H
#define DEPVERIFY_CHECK_SUPPRESS_H

#include "check/finding.h"

/* From a list of files that ends with NULL. Fails if one is unusable, and returns NULL if they have no rows. */
struct suppressions *read_suppressions(const char *const *paths);

/* Adds what a hazard's row of the report would, if it were pasted. False if it has that row already. */
bool suppress_fault_of(struct suppressions **suppressions, const struct trace *trace, const struct finding *hazard);

/* These two need the trace's names, and may be called on several threads at once. */
bool is_suppressed(struct suppressions *suppressions, const struct trace *trace, const struct finding *finding);
/* 0 if no suppression can match a hazard of this access. Two accesses have the same number otherwise only if one can
 * take the other's place in any hazard of the same rule without changing whether it is suppressed. */
uint32_t suppression_class(struct suppressions *suppressions, const struct trace *trace, uint32_t batch,
                           const struct access *access);

void note_unused_suppressions(const struct suppressions *suppressions, const char ***notes);

#endif
