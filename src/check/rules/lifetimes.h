/* The rules use_after_free and use_before_allocation, and the write_after_write of an allocation that takes bytes over
 * too soon. Each asks for one task to come before another. */
#ifndef DEPVERIFY_CHECK_RULES_LIFETIMES_H
#define DEPVERIFY_CHECK_RULES_LIFETIMES_H

#include "check/rules/rule.h"

/* For two tasks of one stretch. */
void check_lifetimes_by_order(const struct stretch_facts *facts, struct found *found);
/* For two tasks whose batches run in turn, and for what no order could mend. */
void check_lifetimes_by_batch(const struct trace_facts *facts, struct found *found);

#endif
