#ifndef DEPVERIFY_CHECK_RULES_RULES_H
#define DEPVERIFY_CHECK_RULES_RULES_H

#include "check/rules/rule.h"

enum { RULE_COUNT = DEPV_RULE_LOST_SIGNAL + 1 };

/* By depv_rule. */
extern const struct rule rules[RULE_COUNT];

#endif
