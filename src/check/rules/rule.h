/* A rule is a file in this folder with a hook or two, and a row of the table in rules.c. */
#ifndef DEPVERIFY_CHECK_RULES_RULE_H
#define DEPVERIFY_CHECK_RULES_RULE_H

#include "check/finding.h"
#include "check/hazards.h"
#include "trace/flaw.h"

/* Arrays for a hook to add to. Each thread has its own. */
struct found {
    struct finding *findings; /* about one access or two */
    struct flaw *flaws;
};

struct reach;

struct stretch_facts {
    const struct trace *trace;
    const struct graph *graph;
    struct reach *reach;
    struct timeline timeline;
    /* The graph lacks the uncertain edges, so what only this call finds is a warning. The driver sees to that. */
    bool is_doubtful;
};

struct trace_facts {
    const struct trace *trace;
    struct timeline timeline;
    size_t *slots_without_role; /* for the summary */
};

struct rule {
    const char *name;
    depv_level level;
    const char *category;
    const char *text; /* what it means, in a sentence */
    /* Either may be NULL: hazards come from the search itself, and some rules from the loaders. */
    void (*check_stretch)(const struct stretch_facts *facts, struct found *found); /* on any thread */
    void (*check_trace)(const struct trace_facts *facts, struct found *found);     /* after all stretches */
    /* If such a finding keeps other tasks from being checked, which ones; a suppression then cannot make it a PASS. */
    const char *hides;
};

#endif
