/* Which accesses conflict. Those of one class conflict with the same others, so a search can skip a class at once. */
#ifndef DEPVERIFY_CHECK_HAZARDS_CLASSES_H
#define DEPVERIFY_CHECK_HAZARDS_CLASSES_H

#include "check/finding.h"
#include "check/regions/clusters.h"

/* The exclusions of a stretch's tasks. Starts out zeroed, and keeps its memory from one stretch to the next. */
struct holdings {
    struct holding {
        uint64_t key;
        uint32_t position;
        bool shares_work;
    } * by_key, *by_position;
    uint32_t *starts; /* by position; empty if there are none */
};

/* Hazards that the user accepts. They are no edges, so nothing may hide behind them. */
struct acceptance {
    void *context;
    bool (*is_suppressed)(void *context, const struct finding *finding);
    uint32_t (*class_of)(void *context, uint32_t batch, const struct access *access);
};

struct rivals {
    struct access_list list;
    const struct holdings *holdings;
    struct acceptance acceptance; /* zeroed for none */
    bool takes_doubts;            /* a write that may be atomic is a write, and an unknown region is all of it */
    bool has_stand_ins;
    uint32_t flood_degree; /* more unordered pairs for each access than this are sampled */
};

struct class
{
    uint64_t commutes_in;
    uint64_t judged, ignored; /* of the first 64 classes: those compared with it so far, and those in no conflict */
    uint64_t guard;           /* the exclusion that its members have in common, if they have keys */
    uint64_t usual_keys;      /* a bit for each of the cluster's that they hold */
    uint32_t suppression;
    uint32_t member;   /* an access */
    uint8_t kind;      /* the one that it counts as */
    uint8_t size;      /* the bits in its span, in a cluster that has unknown regions */
    uint8_t key_count; /* 0, 1, or 2 for more: its members may then exclude others that the class does not */
    bool is_unknown;
    bool is_plain; /* nothing but commuting keeps its conflicts from being reported */
};

/* Each thread's own. Starts out zeroed. */
struct classes {
    struct class *all;
    uint32_t *table;
    uint64_t *usual_keys; /* exclusions that many of the cluster's tasks hold, sorted */
    bool has_unknown;
};

void index_holdings(struct holdings *holdings, const struct graph *graph);

uint32_t batch_of(const struct rivals *rivals, uint32_t access);
struct class class_of(const struct rivals *rivals, uint32_t access);
/* Gives each leaf its class. False if there can be no conflict among them. */
bool classify(struct classes *classes, const struct rivals *rivals, struct leaf *leaves, uint32_t count);
bool share_a_key(const struct rivals *rivals, uint32_t a, uint32_t b);
bool are_excused(const struct rivals *rivals, const struct class *earlier, const struct class *later);

/* The doubt that two overlapping accesses themselves raise. */
enum doubt doubt_between(const struct access_list *list, uint32_t first, uint32_t second);
struct finding hazard_of(const struct rivals *rivals, uint32_t first, uint32_t second, enum doubt doubt);

static inline bool classes_commute(const struct class *a, const struct class *b)
{
    return a->kind == b->kind && a->kind != ACCESS_WRITE && a->commutes_in == b->commutes_in;
}

static inline bool classes_conflict(const struct rivals *rivals, const struct class *earlier, const struct class *later)
{
    return !classes_commute(earlier, later) &&
           ((earlier->is_plain && later->is_plain) || !are_excused(rivals, earlier, later));
}

/* True if whatever conflicts with `other` conflicts with `class` too, and no less gravely. */
static inline bool can_stand_in(const struct rivals *rivals, const struct class *class, const struct class *other)
{
    return rivals->has_stand_ins && !class->is_unknown &&
           ((class == other && class->key_count < 2) ||
            (class->is_plain && (class->kind == ACCESS_WRITE || classes_commute(class, other))));
}

#endif
