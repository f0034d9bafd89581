/* What the readers of a trace's files share. Nothing outside src/trace includes it. */
#ifndef DEPVERIFY_TRACE_LOADER_H
#define DEPVERIFY_TRACE_LOADER_H

#include "csv/columns.h"
#include "trace/trace.h"

#include <stdatomic.h>

enum info_key { KEY_FORMAT, KEY_CLOSED, KEY_DROPPED, KEY_CELL_ROWS, KEY_MEMORY_ROWS, KEY_EDGE_ROWS, INFO_KEY_COUNT };
enum { NOT_STATED = -1 };

struct loader {
    struct trace *trace;
    bool is_pypto, by_launch;
    enum torn_policy may_be_torn;
    struct table *remarks; /* one for each file, since each file counts its own launches */
    struct csv_outcome cell_file, memory_file, edge_file, topo_file, static_file, slot_file, grid_file;
    struct table *access_table; /* where the file being read goes */
    uint64_t static_kind, stitched_kind;
    bool has_unsized_elements;
    size_t rows_without_task, tasks_without_rows;

    /* From trace_info.csv. */
    int64_t info[INFO_KEY_COUNT]; /* NOT_STATED where it lacks the key */
    uint32_t first_cut_seq;       /* the batch from which on a copy that was cut short may lack rows */

    struct function *functions; /* from static_topo.csv */
    struct bad_stitch *bad_stitches;
    const char **torn_files;
    int32_t last_static_key, last_static_op; /* of its last row */
    atomic_bool static_topo_is_cut;
    bool has_static_topo, launches_are_mixed;
};

/* What one block of a file adds to the trace. */
enum { VIEW_CACHE_SIZE = 256 };
struct part {
    struct table accesses, edges, tasks, launches, instances, remarks;
    struct edge *shared_edges;
    uint64_t *views;
    uint32_t view_cache[VIEW_CACHE_SIZE];
    const char **edge_kinds;
    uint32_t *seen_successors;
    struct bad_stitch *bad_stitches;
    bool has_unsized_elements;
};

/* For uthash, which goes by the low bits: ids that differ only in their high ones must not share a bucket. */
static inline unsigned hash_of_id(int32_t id)
{
    return (unsigned)((uint32_t)id * HASH_FACTOR >> 32);
}

/* Reads a file in order, with the loader as the rows' context. */
struct csv_outcome read_small_file(struct loader *loader, const struct file_format *format,
                                   const struct column *columns, void (*take_row)(struct csv_row *row));
/* Reads it in blocks, side by side, into parts. */
struct csv_outcome read_large_file(struct loader *loader, const struct file_format *format,
                                   const struct column *columns, void (*take_row)(struct csv_row *row));

void add_incomplete(struct loader *loader, const char *headline, const char *advice);
void doubt_all_batches(struct trace *trace, enum doubt doubt);
void add_remark(const struct csv_row *row, const struct file_format *file, struct remark remark);
void name_function(struct trace *trace, int32_t key, const char *name);
/* The part's `instances` must have been marked with the row's batch. */
void add_instance(struct part *part, uint64_t id_prefix, int64_t key);

void read_info(struct loader *loader);
void look_for_cut_files(struct loader *loader);
void judge_completeness(struct loader *loader);
void read_slots(struct loader *loader);
void read_edges(struct loader *loader);
uint64_t edge_kind_number(struct trace *trace, const char *word);
void merge_edges(struct trace *trace, struct part *part);
/* Fails if giving them to every batch would take too long. */
void tidy_shared_edges(struct trace *trace);
void read_launches(struct loader *loader, bool with_streams);
/* Frees the launches too. Only findings need their streams, so those are read with the names. */
void find_duplicate_launches(struct trace *trace);
void read_accesses(struct loader *loader);
uint32_t share_view(struct part *part, const struct view *view, struct region region);
void merge_accesses(struct loader *loader, struct part *part);
void size_dynamic_elements(struct trace *trace);

void read_pypto_functions(struct loader *loader);
void check_static_successors(const struct csv_row *row);
/* NO_SLOT unless the function has exactly one. */
int32_t only_outcast(const struct loader *loader, int32_t key);
void read_pypto_stitches(struct loader *loader);
void merge_bad_stitches(struct loader *loader, struct part *part);
void read_pypto_graph(struct loader *loader);
void settle_pypto_launches(struct loader *loader);
void interpret_pypto_accesses(struct loader *loader);
void read_pypto_overview(struct loader *loader);
void judge_pypto_completeness(struct loader *loader);

#endif
