/* Findings that the user has looked at and accepts. */
#ifndef DEPVERIFY_CHECK_SUPPRESS_H
#define DEPVERIFY_CHECK_SUPPRESS_H

#include "check/finding.h"

/* A table, from a list of files that ends with NULL. Fails if one is unusable. */
struct suppression *read_suppressions(const char *const *paths);
bool is_suppressed(const struct trace *trace, struct suppression *suppressions, const struct finding *finding);
void note_unused_suppressions(const struct suppression *suppressions, const char ***notes);

#endif
