/* The rule unwritten_read: a task reads cells of an INTERNAL slot, or bytes of an allocation that holds no data, that
 * nothing earlier in replay order wrote. */
#ifndef DEPVERIFY_CHECK_UNWRITTEN_H
#define DEPVERIFY_CHECK_UNWRITTEN_H

#include "check/rules/rule.h"

void find_unwritten_reads(const struct trace_facts *facts, struct found *found);

#endif
