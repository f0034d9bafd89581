/* The calls that build a trace. Threads each fill a part, the parts are merged in order, and the rows are then grouped
 * by batch. */
#ifndef DEPVERIFY_TRACE_BUILD_H
#define DEPVERIFY_TRACE_BUILD_H

#include "trace/flaw.h"
#include "trace/pool.h"

enum { VIEW_CACHE_BITS = 8 };

/* Starts out zeroed. Mark a table with table_mark() before adding rows to it. */
struct part {
#define DECLARE_TABLE(name) struct table name;
    TRACE_TABLES(DECLARE_TABLE)
#undef DECLARE_TABLE
    struct table flaw_places; /* of `flaws` */
    struct flaw *flaws;
    struct edge *shared_edges;
    const char **edge_kinds;
    uint64_t *views;
    uint32_t view_cache[1 << VIEW_CACHE_BITS];
    struct pool pool;
};

struct trace *trace_new(unsigned jobs);
struct slot *declare_slot(struct trace *trace, int32_t id);
/* A number for edge.kind, in a trace's `edge_kinds` or a part's. */
uint64_t edge_kind_number(const char ***kinds, const char *word);
void add_incomplete(struct trace *trace, const char *headline, const char *advice);
void doubt_all_batches(struct trace *trace, enum doubt doubt);

/* These return the view's place, for access.extent. They take its shape from `region`. */
uint32_t add_view(uint64_t **views, struct view view, struct region region);
uint32_t share_view(struct part *part, const struct view *view, struct region region);
/* Gives the access that region of the view's allocation. It gets no view if it is all of it, unless `keeps_view`. */
void place_access(struct part *part, struct access *access, const struct view *view, struct region region,
                  bool keeps_view);

void add_instance(struct part *part, uint64_t id_prefix, int64_t key);
/* The flaw gets the batch that `flaw_places` was last marked with. */
void add_row_flaw(struct part *part, struct flaw flaw);

/* Moves the part's rows to the trace, and the places of its flaws in trace.flaws to `flaw_places`. */
void merge_part(struct trace *trace, struct part *part, struct table *flaw_places);
void free_part(struct part *part);

/* Makes the list of batches, from the tasks if the trace lists them and else from all rows, and puts the rows in its
 * order. With `by_launch`, rows that fall back start a new launch. Each of `flaw_places`, an array, counts launches for
 * itself. Returns how many accesses were in no batch, and so were dropped. */
size_t group_by_batch(struct trace *trace, bool by_launch, struct table *flaw_places);

#endif
