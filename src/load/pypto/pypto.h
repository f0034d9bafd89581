/* What the readers of PyPTO's files share. source.c says in what order they run. */
#ifndef DEPVERIFY_LOAD_PYPTO_PYPTO_H
#define DEPVERIFY_LOAD_PYPTO_PYPTO_H

#include "base/numbering.h"
#include "load/declarations.h"
#include "load/pypto/files.h"
#include "load/pypto/iterations.h"
#include "load/pypto/program.h"
#include "load/pypto/tensors.h"
#include "load/slots.h"
#include "trace/cells.h"

#include <stdatomic.h>

#define IF_IT_IS_SAFE "if it is safe, paste its report row into a file for --suppress FILE"

/* A row of dyn_topo.txt. */
struct pypto_task {
    uint64_t id, root_hash;
    int32_t root_index, magic;
    uint32_t trip; /* a place in iterations.trips */
    bool is_hub, runs_on_ai_cpu, is_in_wrap, has_memory_rows;
};

struct pypto {
    struct loader loader;
    struct declarations declarations;
    struct csv_outcome cell_file, memory_file, topo_file, static_file, workspace_file;
    struct slot_files slot_files;
    uint64_t static_kind, stitched_kind;
    struct table tasks;      /* struct pypto_task, sorted */
    struct table workspaces; /* uint64_t: the wsBegin of each root that has a workspace */
    struct tensors tensors;
    atomic_bool has_unsized_elements;
    size_t rows_without_task, tasks_without_rows;
    uint8_t ai_cpu_doubt;

    struct function *functions; /* from static_topo.csv */
    struct numbering reported_stitches;
    int32_t last_static_key, last_static_op; /* of its last row */
    atomic_bool static_topo_is_cut;
    bool has_static_topo, launches_are_mixed;

    struct program *program;              /* NULL if the run lacks program.json */
    const struct call_operand **operands; /* by memory row; NULL without the program, or where it does not fit */
    struct control_flow **flow_files;     /* all that the run directory has */
    struct iterations iterations;         /* its `flow` is NULL unless one of them fits the run */
    int64_t parallelism;                  /* from mem_overview.txt; 0 without it */
    bool takes_batches_to_overlap;        /* for want of the control flow */
    bool has_carry;                       /* and two of them are known to conflict */
    bool stops_early;                     /* a launch lacks roots that its loops were bound to run */
    struct keyed *cell_rows_by_task;      /* batch by batch, or NULL */
};

struct pypto_part {
    struct part part;
    struct table own_rows; /* for `tasks` or `workspaces` */
    struct tensor_cache tensors;
    uint32_t *seen_successors;
    struct bad_stitch *bad_stitches;
};

/* A memory row's `source_marks`. Its enum location is in the low bits. */
enum mark {
    MARK_LOCATION = 3,
    MARK_IN_WRAP = 4,
    MARK_WHOLE_TENSOR = 8,
    MARK_UNSIZED = 16, /* it was loaded as if its elements were bytes */
};

static inline bool is_marked(const struct access *access, enum mark mark)
{
    return access->source_marks & mark;
}

static inline enum location location_of(const struct access *access)
{
    return (enum location)(access->source_marks & MARK_LOCATION);
}

static inline struct pypto *pypto_of(const struct trace *trace)
{
    return (struct pypto *)trace->loader;
}

/* NULL if the graph lacks it. */
static inline const struct pypto_task *task_of_party(const struct trace *trace, struct party party)
{
    bool is_there = party.task != NO_TASK && party.batch != NO_BATCH;
    return is_there ? table_find(&pypto_of(trace)->tasks, party.batch, (uint64_t)party.task) : NULL;
}

static inline const struct call *call_of_task(const struct pypto *pypto, const struct pypto_task *task)
{
    return task ? find_call(find_root(pypto->program, task->root_hash), (uint64_t)task->magic) : NULL;
}

/* Every memory row has a view and a tensor. */
static inline struct tensor *tensor_of_row(const struct trace *trace, const struct access *access)
{
    return pypto_of(trace)->tensors.all[access_view(trace, access)->range_id];
}

static inline int32_t slot_of_row(const struct trace *trace, const struct access *access)
{
    const struct slot *slot = tensor_of_row(trace, access)->slot;
    return slot ? slot->id : NO_SLOT;
}

static inline const struct call_operand *operand_of_row(const struct trace *trace, const struct access *access)
{
    return pypto_of(trace)->operands ? pypto_of(trace)->operands[access_row(trace, access)] : NULL;
}

/* The memory rows of one task or one instance, once they are sorted. */
struct row_span {
    struct access *first, *end, *batch_end;
};

static inline struct row_span no_rows_yet(const struct trace *trace, size_t batch)
{
    struct access *rows = table_rows(&trace->memory, batch);
    return (struct row_span){rows, rows, rows + table_count(&trace->memory, batch)};
}

/* Moves on to the next rows whose tasks differ only in that many low bits. False after the batch's last. */
static inline bool next_rows(struct row_span *rows, unsigned low_bits)
{
    rows->first = rows->end;
    while (rows->end < rows->batch_end && (uint64_t)(rows->end->task ^ rows->first->task) >> low_bits == 0)
        rows->end++;
    return rows->first < rows->end;
}

struct cell_rows {
    const struct access *accesses;
    const struct keyed *first, *end; /* each `index` is a place in `accesses` */
};

/* static.c */
void read_pypto_functions(struct pypto *pypto);
void check_static_successors(const struct csv_row *row);
void read_pypto_stitches(struct pypto *pypto);
/* The slots of a root's incasts or outcasts, in their order; NULL if static_topo.csv does not say. */
const int64_t *static_slots(const struct pypto *pypto, int32_t root_index, enum side side);

/* graph.c */
void read_pypto_graph(struct pypto *pypto);
void settle_pypto_launches(struct pypto *pypto);

/* memory_rows.c */
void read_pypto_memory_rows(struct pypto *pypto);
void size_dynamic_elements(struct pypto *pypto);

/* overview.c */
void read_pypto_overview(struct pypto *pypto);

/* tasks.c. Afterwards each batch's memory rows are sorted by task. */
void match_rows_to_tasks(struct pypto *pypto);

/* operands.c */
void apply_program(struct pypto *pypto);

/* updates.c */
void drop_reads_of_updates(struct pypto *pypto);

/* tensor_slots.c */
void find_tensors_slots(struct pypto *pypto);

/* cell_rows.c. The index must come before the calls after it. */
void weigh_cell_rows(struct pypto *pypto);
void index_cell_rows(struct pypto *pypto);
struct cell_rows cell_rows_of(const struct pypto *pypto, size_t batch, uint64_t task);
void add_cells_of_parties(const struct trace *trace, struct party first, struct party second, int32_t slot,
                          struct cell_run **cells);

/* lanes.c */
void read_pypto_workspaces(struct pypto *pypto);
void put_batches_on_lanes(struct pypto *pypto);
void report_carry(struct pypto *pypto, uint32_t first_batch, uint32_t second_batch);
void run_batches_in_turn(struct trace *trace);

/* storage.c */
void follow_storage(struct pypto *pypto);

/* completeness.c */
void judge_pypto_completeness(struct pypto *pypto);

/* vocabulary.c */
const struct vocabulary *pypto_vocabulary(const struct pypto *pypto);

#endif
