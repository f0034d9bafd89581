#include "load/native/completeness.h"

#include "format/op_format.h"

#include <inttypes.h>

/* What the loss of a file's rows can do besides hiding findings. */
enum loss { FAKES_ANY_FINDING, FAKES_UNWRITTEN_READS, FAKES_NOTHING };

static enum loss loss_of(const struct file_format *file)
{
    if (file == &dv_cell_file || file == &dv_memory_file || file == &dv_slot_file || file == &dv_shared_range_file)
        return FAKES_UNWRITTEN_READS;
    bool only_disproves = file == &dv_launch_file || file == &dv_instance_file || file == &dv_op_file;
    return only_disproves || file == &dv_grid_file || file == &dv_shape_file ? FAKES_NOTHING : FAKES_ANY_FINDING;
}

static bool any_file_is_padded(const struct native *native)
{
    bool found = false;
    for (size_t i = 0; dv_trace_files[i].format; i++)
        found |= native->files[i].padded;
    return found;
}

/* A crash leaves every file padded with blank lines. One without them, beside one with them, has lost its end. */
static uint32_t seq_of_cut(struct native *native, const struct file_format *format, const struct table *rows)
{
    const struct csv_outcome *file = outcome_of(native, format);
    if (!file->exists || file->padded || !(file->unterminated || any_file_is_padded(native)))
        return UINT32_MAX;
    return arrlenu(rows->runs) ? arrlast(rows->runs).seq : 0;
}

uint32_t first_cut_seq(struct native *native)
{
    const struct trace *trace = native->loader.trace;
    uint32_t cuts[] = {seq_of_cut(native, &dv_edge_file, &trace->edges),
                       seq_of_cut(native, &dv_cell_file, &trace->cells),
                       seq_of_cut(native, &dv_sync_file, &trace->signal_uses),
                       seq_of_cut(native, &dv_lifetime_file, &trace->lifetime_events)};
    for (size_t i = 1; i < COUNT_OF(cuts); i++)
        cuts[0] = LESSER(cuts[0], cuts[i]);
    return cuts[0];
}

static void report_short_file(struct trace *trace, const struct trace_file *file, uint64_t found, int64_t counted)
{
    add_incomplete(
        trace,
        mem_printf("%s has %" PRIu64 " of the %" PRId64 " rows that were recorded", file->format->name, found, counted),
        mem_printf("check the original file, since a spreadsheet keeps 1,048,576 rows at most; if you took "
                   "rows out to see what follows, delete %s from %s too",
                   file->count_key, dv_info_file.name));
}

/* A file without its last line break is whole if a spreadsheet saved it. But the last edge's seqNo may also have lost
 * digits, which matters if they could have named another batch. */
static bool last_edge_may_be_cut(struct native *native)
{
    const struct trace *trace = native->loader.trace;
    if (!native->info.exists || !outcome_of(native, &dv_edge_file)->unterminated || !native->last_edge_seq)
        return false;
    bool found = false;
    FOR_EACH (batch, trace->batches)
        for (uint32_t start = batch->seq / 10; start; start /= 10)
            found |= start == native->last_edge_seq;
    return found;
}

static void judge_file(struct native *native, size_t place)
{
    struct trace *trace = native->loader.trace;
    const struct trace_file *file = &dv_trace_files[place];
    const struct csv_outcome *outcome = &native->files[place];
    if ((int64_t)outcome->rows < native->info.counts[place])
        report_short_file(trace, file, outcome->rows, native->info.counts[place]);
    else if ((outcome->empty || (outcome->torn && !outcome->problem) ||
              (file->format == &dv_edge_file && last_edge_may_be_cut(native))) &&
             is_whole(&native->info) && native->info.counts[place] != 0)
        add_incomplete(trace, mem_printf("%s is empty or was cut short", file->format->name),
                       "check the original file, or delete this one if it has no rows");
    else
        return;
    trace->writes_are_missing |= loss_of(file->format) == FAKES_UNWRITTEN_READS;
    if (loss_of(file->format) == FAKES_ANY_FINDING)
        doubt_all_batches(trace, add_source_doubt(trace, mem_printf("rows of %s are missing", file->format->name),
                                                  "check the original file"));
}

static void judge_unclosed(struct native *native, uint32_t cut_seq)
{
    struct trace *trace = native->loader.trace;
    bool order_is_known = native->info.order_first == 1;
    trace->is_unclosed = true;
    trace->lacks_order |= !order_is_known || cut_seq != UINT32_MAX;
    trace->writes_are_missing |= order_is_known;
    add_incomplete(trace, "the trace was not closed: the program crashed or is still running",
                   order_is_known ? "later tasks are missing; run the program to its end"
                                  : "edges of the last batch may be missing; run the program to its end");
    FOR_EACH (batch, trace->batches)
        if (!batch->doubt && (batch->seq >= cut_seq || (batch == &arrlast(trace->batches) && !order_is_known)))
            batch->doubt = DOUBT_NOT_CLOSED;
}

static void judge_dropped_rows(struct native *native)
{
    struct trace *trace = native->loader.trace;
    int64_t count = native->info.dropped_rows;
    const char *cause = native->info.first_drop;
    add_incomplete(trace, mem_printf("the recorder dropped %" PRId64 " row%s", count, count == 1 ? "" : "s"),
                   mem_printf("%s%s; remove the cause and run it again", cause ? "the first cause: " : "",
                              cause ? cause : "the program's standard error says why"));
    doubt_all_batches(trace, DOUBT_DROPPED_ROWS);
}

void judge_completeness(struct native *native, uint32_t cut_seq)
{
    struct trace *trace = native->loader.trace;
    for (size_t i = 0; dv_trace_files[i].format; i++) {
        if (dv_trace_files[i].count_key)
            judge_file(native, i);
        /* Only a recorder that never closed its trace leaves such a file, whatever became of trace_info.csv. */
        if (!native->info.exists && native->files[i].long_padded)
            native->info.closed = 0;
    }
    if (native->info.closed != 1)
        judge_unclosed(native, cut_seq);
    else if (native->info.dropped_rows == NOT_STATED)
        add_incomplete(trace, mem_printf("%s lacks " INFO_DROPPED ", so rows may be missing", dv_info_file.name),
                       "check the original file");
    else if (native->info.is_torn)
        add_incomplete(trace, mem_printf("%s was cut short", dv_info_file.name), "check the original file");
    if (native->info.dropped_rows > 0)
        judge_dropped_rows(native);
    if (arrlenu(trace->shared_edges) && arrlenu(trace->batches) > 1)
        add_incomplete(trace,
                       mem_printf("%s has edges without a seqNo, and the trace has several batches", dv_edge_file.name),
                       "each such edge was given to every batch, which may hide a hazard; add the seqNo column");
}
