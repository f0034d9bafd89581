/* The rule lost_signal: a flag is set, and nothing makes that come after the take of its previous set. */
#ifndef DEPVERIFY_CHECK_RULES_LOST_SIGNAL_H
#define DEPVERIFY_CHECK_RULES_LOST_SIGNAL_H

#include "check/rules/rule.h"

void find_lost_signals(const struct stretch_facts *facts, struct found *found);

#endif
