/* One run, or one job of many ranks, in memory: plain tasks, edges and accesses, by batch. */
#ifndef DEPVERIFY_TRACE_TRACE_H
#define DEPVERIFY_TRACE_TRACE_H

#include "format/format.h"
#include "trace/region.h"
#include "trace/table.h"

#include <depverify/check.h>

#define NO_TASK INT64_MIN
#define NO_BATCH UINT32_MAX
enum { NO_ROLE = -1, CELL_BITS = 32 };

/* Why a finding is only a warning. */
enum doubt {
    DOUBT_NONE,
    DOUBT_NOT_CLOSED,
    DOUBT_DROPPED_ROWS,
    DOUBT_MISSING_WRITES,
    DOUBT_SHARED_EDGES,
    DOUBT_DUPLICATE_LAUNCH,
    DOUBT_UNKNOWN_REGION,
    DOUBT_TOO_MANY_RUNS,
    DOUBT_COSTLY_ORDER,
    FIRST_SOURCE_DOUBT, /* this and later ones are places in trace.source_doubts, counted from here */
};

/* A doubt that only one source has, in that source's words. */
struct source_doubt {
    const char *reason, *remedy;
};

/* One region of one row. Cells are numbered slot << CELL_BITS | cell, so that they compare as addresses do. */
struct access {
    uint64_t begin;
    uint64_t task : 48;
    uint64_t kind : 2; /* enum access_kind */
    uint64_t is_cell : 1;
    uint64_t has_view : 1;
    uint64_t touches_nothing : 1;
    uint64_t unknown : 1;         /* some part of this region, but the trace does not say which */
    uint64_t maybe_atomic : 1;    /* a write that may commute with others like it in its allocation */
    uint64_t commuting_class : 2; /* atomics commute only within one: adds, minima or maxima, say */
    uint64_t uncertain : 1;       /* it may not happen at all, so its hazards are warnings */
    /* A read that its task makes before any of its writes. */
    uint64_t precedes_own_writes : 1;
    uint64_t source_marks : 5; /* the source's own, while it loads */
    uint32_t line;
    uint32_t extent; /* the view's place in trace.views or, without one, the length less one */
};

/* The shape of a region and the allocation that it lies in, which many accesses share. */
struct view {
    uint64_t base, end, run, span;
    uint32_t range_id; /* 0 if it is in no named range */
    uint16_t level_count;
    uint16_t element_bytes; /* 0 if under a byte */
};

/* A view's levels follow it in memory. */
static inline const struct level *view_levels(const struct view *view)
{
    return (const struct level *)(view + 1);
}

struct edge {
    int64_t from : 50;
    uint64_t kind : 14; /* a place in trace.edge_kinds */
    int64_t to : 50;
    uint64_t uncertain : 1; /* it may not exist, so a conflict that only such edges order is a warning */
};

/* Tasks of one stretch that share a key never conflict, and are not ordered by it. */
struct exclusion {
    uint64_t task, key;
    bool shares_work; /* order between any members of two groups may be the one that matters: see trace.doubts */
};

enum signal_operation { SIGNAL_ADD, SIGNAL_RAISE, SIGNAL_WAIT, FLAG_SET, FLAG_TAKE, RENDEZVOUS };

struct signal_use {
    uint64_t task : 48;
    uint64_t operation : 8; /* enum signal_operation */
    uint64_t value;  /* the amount, the value or the parties; for a flag, which of its sets or takes this is, from 0 */
    uint32_t object; /* a place in trace.sync_objects */
    uint32_t line;
};

enum sync_kind { SYNC_SIGNAL, SYNC_FLAG, SYNC_RENDEZVOUS, SYNC_LOCK, SYNC_KIND_COUNT };

/* One that ranks share is one object, and each round of a rendezvous whose key is used again is one. */
struct sync_object {
    uint64_t id;     /* or the key under which it is shared */
    uint64_t own_id; /* its id in `rank`, which is the first that has it */
    uint32_t rank;
    uint8_t kind; /* enum sync_kind */
    bool is_shared;
};

#define NO_ALLOCATION UINT32_MAX

/* One lifetime of some bytes. */
struct allocation {
    uint64_t id, begin, end;
    const char *name; /* may be NULL */
    uint32_t space;
    int32_t slot;
    bool holds_data, is_guarded;
    bool is_freed;
};

enum lifetime_operation {
    LIFETIME_ALLOCATE,
    LIFETIME_FREE,
    LIFETIME_USE,
    LIFETIME_BORROW,    /* a use that is held only against the free, such as a peer's */
    LIFETIME_TAKE_OVER, /* the task's allocation, `successor`, has bytes that this one had last */
};

struct lifetime_event {
    uint64_t task : 48;
    uint64_t operation : 8; /* enum lifetime_operation */
    uint64_t is_access : 1; /* `line` is that of a memory row */
    union {
        uint64_t address; /* of a free */
        uint32_t successor;
    };
    /* A place in trace.allocations, or NO_ALLOCATION: a free of nothing, or a use of one freed before the trace. */
    uint32_t allocation;
    uint32_t line;
};

struct task {
    uint64_t id;
};

#define NO_STREAM_NO UINT32_MAX

struct launch {
    uint64_t task, stream;
    uint32_t stream_no;
    bool is_on_host, is_early;
};

/* Bytes of a shared range whose last allocation is freed. */
struct freed_block {
    uint64_t last, begin; /* offsets */
    uint32_t allocation;
};

/* Memory that the ranks of a job share. The addresses of accesses in its space are offsets. */
struct shared_range {
    uint64_t key, size;
    uint64_t begin;   /* in `rank` */
    const char *name; /* NULL, or once the names are loaded that of an allocation or a named range which holds it */
    uint32_t space;
    uint32_t holder;                  /* that allocation, or NO_ALLOCATION */
    uint32_t rank;                    /* one that shares it */
    const struct shared_range *outer; /* NULL, or that rank's range of another key in whose bytes it begins */
    struct freed_block *blocks;       /* ascending; only without a holder */
};

struct slot {
    int32_t id;
    int8_t role;         /* enum slot_role or NO_ROLE */
    bool has_policy : 1; /* a row gives it a grid, or says that each function has its own */
    bool has_grid : 1;   /* one for the whole slot */
    bool is_bounded : 1; /* by `cell_count` */
    bool starts_unwritten : 1;
    bool is_inherited : 1; /* it may hold data from before the trace, so an unwritten read is only a warning */
    bool has_two_grids : 1, has_two_roles : 1;
    int64_t cell_count;
    int64_t *cell_shape, *tensor_shape;
    const char *name; /* the one shown, or NULL */
    uint64_t name_ordinal;
    const char **other_names;
    struct slot *next;
};

/* Ids are mostly dense, so a table of these is small enough to stay in the cache. */
enum { SLOTS_PER_PAGE = 16 };
struct slot_page {
    int32_t number;
    struct slot *slots[SLOTS_PER_PAGE];
    UT_hash_handle hh;
};

struct batch {
    uint32_t launch, seq, rank;
    /* Batches run in turn, but for a stretch of them that overlap: there only those of one lane do. */
    uint32_t lane;
    bool overlaps_previous;
    bool may_follow_previous;  /* an uncertain edge from all of the batch before it, in a stretch */
    bool has_waited_for_peers; /* it or an earlier batch of its rank; set only with trace.doubts.other_rank */
    uint8_t doubt;             /* about all its findings */
    uint8_t hazard_doubt;      /* about its hazards alone */
};

/* The tables whose rows belong to batches. */
/* clang-format off */
#define TRACE_TABLES(X) \
    X(cells) X(memory) X(edges) X(tasks) X(lifetime_events) X(signal_uses) X(exclusions) \
    X(instances) X(launches) X(labels) X(operators) X(arguments) X(operands)
/* clang-format on */

struct trace {
    const char *run_dir, *dump_dir;
    unsigned jobs, op_bits;
    struct batch *batches;       /* by rank, launch and seqNo */
    struct key_index batch_keys; /* not in a job: see find_batch() */
    size_t launch_count;
    uint64_t access_rows, edge_rows;

    struct table cells, memory; /* struct access */
    uint64_t *views;
    /* By row of `cells` or `memory`; NULL stands for all 0. Accesses meet only within one space: a rank's own memory, a
     * range that ranks share, one allocation, or the storage of one lane. */
    uint32_t *cell_spaces, *memory_spaces;
    uint32_t *memory_allocations; /* by row of `memory`, a place in `allocations`; NULL stands for NO_ALLOCATION */
    struct allocation *allocations;
    struct table lifetime_events, signal_uses, exclusions;
    struct sync_object *sync_objects;
    struct source_doubt *source_doubts;
    struct {
        uint8_t maybe_atomic, uncertain_access, uncertain_edge, shared_work, inherited_slot;
        uint8_t other_rank; /* some rank of the job is missing, or lacks rows that order tasks */
    } doubts;               /* the source's reason for each notion that it uses */
    struct table edges;
    struct edge *shared_edges; /* without a seqNo, so part of every batch */
    const char **edge_kinds;
    struct table tasks;             /* sorted; only if `lists_tasks` */
    struct slot *slots, *last_slot; /* a list, in the order in which they were declared */
    struct slot_page *slot_pages;
    struct keyed *front_end_slots; /* what the program calls a slot, and as `index` its id */
    struct pool *pool;
    struct flaw *flaws;
    const struct vocabulary *vocabulary; /* may be NULL */
    const char **notes;                  /* for the reader of a report; they leave the verdict alone */

    /* A job has the tasks, edges and accesses of all its ranks. Each rank's own trace keeps its slots and names. */
    const char *job;      /* NULL if this is no job */
    struct trace **ranks; /* NULL for one that is missing */
    struct shared_range *shared_ranges;
    uint32_t first_batch; /* of a rank, in its job */
    bool lacks_order;     /* rows that order tasks may be missing */
    bool is_unclosed;     /* of a job, if any rank is unclosed or missing: more rows might have come */

    /* See names.h. A row of `instances` is a task id without its low OP_BITS, above 32 bits of its function's key. */
    struct table instances, launches, labels, operators, arguments, operands;
    struct name *function_names, *sync_names;
    struct named_range *ranges;
    struct stream *streams;
    bool has_names;
    void (*load_names)(struct trace *trace); /* may be NULL */
    struct loader *loader;                   /* the source's own */

    bool lists_tasks;           /* an edge to any other task is dangling */
    bool cells_only_name_data;  /* cell rows say which slot memory belongs to, but decide no hazard */
    bool cells_are_by_instance; /* cell rows are all there is, and are right only for whole function instances */
    bool writes_are_missing;
};

/* The trace that has the batch's slots and names. */
static inline const struct trace *rank_trace(const struct trace *trace, size_t batch)
{
    return trace->job && batch != NO_BATCH ? trace->ranks[trace->batches[batch].rank] : trace;
}

/* NO_BATCH if there is none. `rank` counts only in a job. */
uint32_t find_batch(const struct trace *trace, uint32_t rank, uint32_t launch, uint32_t seq);
/* Takes a rank_trace(). NULL if no row declares it. */
struct slot *trace_slot(const struct trace *trace, int32_t id);
bool slot_has_name(const struct slot *slot, const char *name);
/* The key must be one of theirs. */
struct shared_range *find_shared_range(const struct trace *trace, uint64_t key);
/* NULL unless it lies in one. */
const struct shared_range *access_shared_range(const struct trace *trace, const struct access *access);

/* Whether two accesses whose regions overlap are sure to meet, for all that `part` may leave unknown. If its row has
 * several runs of cells, the other's row must cover them all, and only the first run says so. */
bool must_meet(const struct trace *trace, const struct access *part, const struct access *other);

/* For uthash, which goes by the low bits: ids that differ only in their high ones must not share a bucket. */
static inline unsigned hash_of_id(int32_t id)
{
    return (unsigned)((uint32_t)id * HASH_FACTOR >> 32);
}

static inline struct slot_page *slot_page_of(const struct trace *trace, int32_t id)
{
    struct slot_page *page;
    int32_t number = (int32_t)((uint32_t)id / SLOTS_PER_PAGE);
    HASH_FIND_BYHASHVALUE(hh, trace->slot_pages, &number, sizeof number, hash_of_id(number), page);
    return page;
}

static inline const struct table *access_table(const struct trace *trace, const struct access *access)
{
    return access->is_cell ? &trace->cells : &trace->memory;
}

/* Its place in that table. */
static inline size_t access_row(const struct trace *trace, const struct access *access)
{
    return (size_t)(access - (const struct access *)access_table(trace, access)->bytes);
}

static inline uint32_t access_space(const struct trace *trace, const struct access *access)
{
    const uint32_t *spaces = access->is_cell ? trace->cell_spaces : trace->memory_spaces;
    return spaces ? spaces[access_row(trace, access)] : 0;
}

/* Returns the doubt's number. One that the trace has already is not added again. */
uint8_t add_source_doubt(struct trace *trace, const char *reason, const char *remedy);

static inline int32_t access_slot(const struct access *access)
{
    return access->is_cell ? (int32_t)(access->begin >> CELL_BITS) : NO_SLOT;
}

static inline const struct view *access_view(const struct trace *trace, const struct access *access)
{
    return access->has_view ? (const struct view *)(trace->views + access->extent) : NULL;
}

static inline struct region access_region(const struct trace *trace, const struct access *access)
{
    if (!access->has_view)
        return one_run(access->begin, (uint64_t)access->extent + 1);
    const struct view *view = (const struct view *)(trace->views + access->extent);
    return (struct region){access->begin, view->run, view->span, view->level_count, view_levels(view)};
}

/* NULL if it belongs to none. */
static inline const struct allocation *allocation_of(const struct trace *trace, const struct access *access)
{
    uint32_t place = trace->memory_allocations && !access->is_cell
                         ? trace->memory_allocations[access_row(trace, access)]
                         : NO_ALLOCATION;
    return place == NO_ALLOCATION ? NULL : &trace->allocations[place];
}

/* The `base` and `end` of a memory row. */
static inline struct region access_allocation(const struct trace *trace, const struct access *access)
{
    const struct view *view = access_view(trace, access);
    return view ? one_run(view->base, view->end - view->base) : access_region(trace, access);
}

static inline bool same_allocation(const struct trace *trace, const struct access *a, const struct access *b)
{
    struct region first = access_allocation(trace, a), second = access_allocation(trace, b);
    return first.begin == second.begin && first.span == second.span;
}

#endif
