/* The rules about edges alone: cycle and dangling_edge. */
#ifndef DEPVERIFY_CHECK_RULES_CYCLE_H
#define DEPVERIFY_CHECK_RULES_CYCLE_H

#include "check/rules/rule.h"

void find_cycles(const struct stretch_facts *facts, struct found *found);
void find_dangling_edges(const struct stretch_facts *facts, struct found *found);

/* False if it is a deadlock. */
bool is_cycle(const struct hang *hang);
/* What a task of a hang waits for, if that is no signal. */
const char *edge_words(const struct hang_step *step);

#endif
