/* Sorts accesses into clusters, so that any two that overlap are together in one. The address space is first cut into
 * pieces, which fit the cache and can be searched side by side. An access that crosses a cut is in both pieces. */
#ifndef DEPVERIFY_CHECK_REGIONS_CLUSTERS_H
#define DEPVERIFY_CHECK_REGIONS_CLUSTERS_H

#include "check/regions/shadow.h"

enum certainty { CERTAIN = 1, MAYBE_ATOMIC = 2, PARTLY_KNOWN = 4, UNCERTAIN = 8, ANY_CERTAINTY = 15 };

static inline enum certainty certainty_of(const struct access *access)
{
    return access->uncertain                                      ? UNCERTAIN
           : access->unknown                                      ? PARTLY_KNOWN
           : access->maybe_atomic && access->kind == ACCESS_WRITE ? MAYBE_ATOMIC
                                                                  : CERTAIN;
}

/* A stretch's rows of trace.cells or trace.memory. */
struct access_list {
    const struct trace *trace;
    const struct access *accesses;
    const uint32_t *positions; /* NO_POSITION for one that takes no part */
    const uint32_t *spaces;    /* may be NULL */
    uint32_t count;
    unsigned certainties; /* of those that take part */
};

/* Starts out zeroed, and keeps its memory from one list to the next. */
struct pieces {
    const struct access_list *list;
    struct cut *cuts;
    uint32_t *starts, *members;
    uint32_t count, chunk_count;
};

/* Each thread's own. Starts out zeroed. */
struct clusters {
    const struct access_list *list;
    struct leaf *leaves;
    uint64_t *order;
    uint32_t next;
};

/* The cuts depend on nothing but the accesses, whatever their order. */
void cut_into_pieces(struct pieces *pieces, const struct access_list *list, unsigned jobs);
void pieces_release(struct pieces *pieces);

void start_clusters(struct clusters *clusters, const struct pieces *pieces, uint32_t piece);
/* The next cluster of two or more, by address and then by time; NULL after the last. */
struct leaf *next_cluster(struct clusters *clusters, uint32_t *count);

static inline struct region listed_region(const struct access_list *list, uint32_t access)
{
    return access_region(list->trace, &list->accesses[access]);
}

#endif
