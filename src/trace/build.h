/* The calls that build a trace. Threads each fill a part, the parts are merged in order, and the rows are then grouped
 * by batch. */
#ifndef DEPVERIFY_TRACE_BUILD_H
#define DEPVERIFY_TRACE_BUILD_H

#include "trace/flaw.h"
#include "trace/pool.h"

enum { VIEW_CACHE_BITS = 8 };

struct view_store {
    uint64_t *words;
    uint32_t recent[1 << VIEW_CACHE_BITS];
};

/* Starts out zeroed. Mark a table with table_mark() before adding rows to it. */
struct part {
#define DECLARE_TABLE(name) struct table name;
    TRACE_TABLES(DECLARE_TABLE)
#undef DECLARE_TABLE
    struct table flaw_places; /* of `flaws` */
    struct flaw *flaws;
    struct edge *shared_edges;
    const char **edge_kinds;
    struct view_store views;
    struct pool pool;
};

struct trace *trace_new(unsigned jobs);
struct slot *declare_slot(struct trace *trace, int32_t id);
/* The first is the one shown. The text must last. */
void add_slot_name(struct slot *slot, const char *name);
/* A number for edge.kind, in a trace's `edge_kinds` or a part's. */
uint64_t edge_kind_number(const char ***kinds, const char *word);
/* Gives edges that count kinds by `kinds` the trace's numbers. `more` is an array. */
void adopt_edge_kinds(struct trace *trace, const char **kinds, struct table *edges, struct edge *more);
/* Adds an event to the batch that the table is marked with, unless it is the last one again. */
void add_use_of_access(struct table *events, const struct access *access, uint32_t allocation,
                       enum lifetime_operation operation);
/* Leaves one of trace.shared_ranges for each key, in their order and with spaces from `first_space` on. */
void merge_shared_ranges(struct trace *trace, uint32_t first_space);

/* `notion` is one of trace.doubts, which then stands for `doubt` too. */
void add_reason(struct trace *trace, uint8_t *notion, uint8_t doubt);
void add_incomplete(struct trace *trace, const char *headline, const char *advice);
void doubt_all_batches(struct trace *trace, enum doubt doubt);

/* Returns the view's place, for access.extent. It takes its shape from `region`. */
uint32_t add_view(uint64_t **views, struct view view, struct region region);
void shift_views(struct table *accesses, uint32_t offset);
void append_views(struct trace *trace, const uint64_t *views);
/* Gives the access that region of the view's allocation. It gets no view if it is all of it, unless `keeps_view`. */
void place_access(struct view_store *views, struct access *access, const struct view *view, struct region region,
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
/* Only the second step, by any list of batches. */
void group_tables(struct trace *trace, bool by_launch, const struct key_index *batches);

#endif
