/* A site is the place in a program that a task comes from, as text that stays the same from run to run and from one
 * round of a loop to the next: "softmax 'row #' attention.c:31". Faults are told apart by their two sites. */
#ifndef DEPVERIFY_CHECK_SITE_H
#define DEPVERIFY_CHECK_SITE_H

#include "check/finding.h"

/* Without one, a task's site is its function and its operation's index. */
static inline bool has_own_name(const struct identity *identity)
{
    return identity->label || identity->operator_name || identity->source.file;
}

/* Adds the site that the repetitions of a fault have in common. */
void add_common_site(char **text, const struct identity *identity);
/* Adds the site by which a report's row is matched: the same, but with the argument, and with the numbers or the id of
 * a task that has nothing else to tell it from the others. Nothing if the party is absent. */
void add_site(char **text, const struct trace *trace, struct party party, const struct identity *identity);
/* Adds a finding's second site, which is never empty. */
void add_second_site(char **text, const struct trace *trace, const struct topic *topic,
                     const struct identity *identity);

#endif
