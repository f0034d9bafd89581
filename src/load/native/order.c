#include "load/native/order.h"

#include "csv/csv_field.h"
#include "load/files.h"

enum { NO_SEQ = -1, MAX_SHARED_EDGE_COPIES = 100000000 };

static void take_edge_row(struct csv_row *row)
{
    struct part *part = row->part;
    const struct csv_value *values = row->values;
    const char *kind = csv_given(row, EDGE_KIND) ? values[EDGE_KIND].text : dv_edge_words[KIND_DEFAULT];
    size_t known_kinds = arrlenu(part->edge_kinds);
    struct edge edge = {values[EDGE_FROM_TASK].number, edge_kind_number(&part->edge_kinds, kind),
                        values[EDGE_TO_TASK].number};
    /* Any word is a kind, and sums of ids are ids, so nothing else tells such a row from an edge. */
    if (edge.kind >= known_kinds && is_summary_label(kind)) {
        arrtruncate(part->edge_kinds, known_kinds);
        csv_reject(row, EDGE_KIND, "'%.40s' starts a row that sums up the table, and is no edge; delete that row",
                   kind);
        return;
    }
    if (values[EDGE_SEQ].number == NO_SEQ) {
        arrput(part->shared_edges, edge);
        return;
    }
    table_mark(&part->edges, (uint32_t)values[EDGE_SEQ].number, 0);
    TABLE_ADD(&part->edges, struct edge) = edge;
}

static void take_uncertain_edge_row(struct csv_row *row)
{
    struct native *native = row->context;
    struct part *part = row->part;
    const struct csv_value *values = row->values;
    note_doubt(&native->doubts_of_edges, values[UNCERTAIN_DOUBT].bits);
    table_mark(&part->edges, (uint32_t)values[UNCERTAIN_SEQ].number, 0);
    TABLE_ADD(&part->edges, struct edge) =
        (struct edge){values[UNCERTAIN_FROM_TASK].number, edge_kind_number(&part->edge_kinds, "uncertain"),
                      values[UNCERTAIN_TO_TASK].number, true};
}

void read_uncertain_edges(struct native *native)
{
    static const struct column columns[] = {[UNCERTAIN_SEQ] = SEQ_COLUMN,
                                            [UNCERTAIN_FROM_TASK] = NODE_COLUMN,
                                            [UNCERTAIN_TO_TASK] = NODE_COLUMN,
                                            [UNCERTAIN_DOUBT] = DOUBT_COLUMN(true)};
    *outcome_of(native, &dv_uncertain_edge_file) =
        read_large_file(&native->loader, &dv_uncertain_edge_file, columns, take_uncertain_edge_row);
}

void read_edges(struct native *native)
{
    static const struct column columns[] = {
        [EDGE_KIND] = OPTIONAL_TEXT,
        [EDGE_FROM_TASK] = NODE_COLUMN,
        [EDGE_TO_TASK] = NODE_COLUMN,
        [EDGE_SEQ] = {COLUMN_INTEGER, .optional = true, .max = UINT32_MAX, .fallback = NO_SEQ},
    };
    struct trace *trace = native->loader.trace;
    struct csv_outcome *file = outcome_of(native, &dv_edge_file);
    *file = read_large_file(&native->loader, &dv_edge_file, columns, take_edge_row);
    native->last_edge_seq = arrlenu(trace->edges.runs) ? arrlast(trace->edges.runs).seq : 0;
    /* A recorded file that ends just before the last seqNo was cut there. That edge is not one of every batch. */
    if (native->info.exists && file->unterminated && arrlenu(trace->shared_edges) == 1 && file->rows > 1) {
        arrclear(trace->shared_edges);
        trace->edge_rows--;
        file->rows--;
        file->torn = true;
    }
}

static uint64_t producer_of(const void *edge, const void *context)
{
    (void)context;
    return (uint64_t)((const struct edge *)edge)->from;
}

static uint64_t consumer_of(const void *edge, const void *context)
{
    (void)context;
    return (uint64_t)((const struct edge *)edge)->to;
}

/* Ids restart in every batch, so most of these edges are repeats. */
void tidy_shared_edges(struct trace *trace)
{
    struct edge *edges = trace->shared_edges;
    size_t batches = arrlenu(trace->batches), kept = 0;
    if (batches < 2)
        return;
    sort_records(edges, arrlenu(edges), sizeof *edges, consumer_of, NULL);
    sort_records(edges, arrlenu(edges), sizeof *edges, producer_of, NULL);
    FOR_EACH (edge, edges)
        if (!kept || edge->from != edges[kept - 1].from || edge->to != edges[kept - 1].to)
            edges[kept++] = *edge;
    arrtruncate(edges, kept);
    if (kept > MAX_SHARED_EDGE_COPIES / batches)
        fail("%s:1: column seqNo: %zu edges without one, given to each of %zu batches, are past the limit of %d; fill "
             "in "
             "that column",
             trace_path(trace, &dv_edge_file), kept, batches, MAX_SHARED_EDGE_COPIES);
}
