/* The rule deadlock: a task can never finish, for a signal, a flag or a rendezvous. */
#ifndef DEPVERIFY_CHECK_RULES_DEADLOCK_H
#define DEPVERIFY_CHECK_RULES_DEADLOCK_H

#include "check/rules/rule.h"

void find_deadlocks(const struct stretch_facts *facts, struct found *found);

#endif
