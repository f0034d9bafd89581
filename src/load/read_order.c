/* The order that a recorded trace states: its edges, and the launches on streams. */
#include "load/loader.h"

enum { MAX_EDGE_KINDS = 256, NO_SEQ = -1, MAX_SHARED_EDGE_COPIES = 100000000 };

/* Kinds only label edges, so those past the limit may share a label. */
static uint64_t kind_number(const char ***kinds, const char *word)
{
    size_t count = arrlenu(*kinds);
    for (size_t i = 0; i < count; i++)
        if (word[0] == (*kinds)[i][0] && !strcmp(word, (*kinds)[i]))
            return i;
    if (count >= MAX_EDGE_KINDS && strcmp(word, "other") != 0)
        return kind_number(kinds, "other");
    arrput(*kinds, mem_printf("%s", word));
    return count;
}

uint64_t edge_kind_number(struct trace *trace, const char *word)
{
    return kind_number(&trace->edge_kinds, word);
}

static void take_edge_row(struct csv_row *row)
{
    struct part *part = row->part;
    const struct csv_value *values = row->values;
    const char *kind = csv_given(row, EDGE_KIND) ? values[EDGE_KIND].text : dv_edge_words[KIND_DEFAULT];
    struct edge edge = {values[EDGE_FROM_TASK].number, kind_number(&part->edge_kinds, kind),
                        values[EDGE_TO_TASK].number};
    if (values[EDGE_SEQ].number == NO_SEQ) {
        arrput(part->shared_edges, edge);
        return;
    }
    table_mark(&part->edges, (uint32_t)values[EDGE_SEQ].number, 0);
    TABLE_ADD(&part->edges, struct edge) = edge;
}

void merge_edges(struct trace *trace, struct part *part)
{
    uint16_t kinds[MAX_EDGE_KINDS + 1];
    for (size_t i = 0; i < arrlenu(part->edge_kinds); i++)
        kinds[i] = (uint16_t)edge_kind_number(trace, part->edge_kinds[i]);
    struct edge *edges = (struct edge *)part->edges.bytes;
    for (size_t i = 0; part->edge_kinds && i < part->edges.row_count; i++)
        edges[i].kind = kinds[edges[i].kind];
    FOR_EACH (edge, part->shared_edges) {
        edge->kind = kinds[edge->kind];
        arrput(trace->shared_edges, *edge);
    }
    trace->edge_rows += part->edges.row_count + arrlenu(part->shared_edges);
    arrclear(part->shared_edges);
    table_merge(&trace->edges, &part->edges);
}

void read_edges(struct loader *loader)
{
    static const struct column columns[] = {
        [EDGE_KIND] = OPTIONAL_TEXT,
        [EDGE_FROM_TASK] = {COLUMN_INTEGER, .min = MIN_TASK_ID, .max = MAX_TASK_ID},
        [EDGE_TO_TASK] = {COLUMN_INTEGER, .min = MIN_TASK_ID, .max = MAX_TASK_ID},
        [EDGE_SEQ] = {COLUMN_INTEGER, .optional = true, .max = UINT32_MAX, .fallback = NO_SEQ},
    };
    loader->edge_file = read_large_file(loader, &dv_edge_file, columns, take_edge_row);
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

static void take_launch_row(struct csv_row *row)
{
    struct part *part = row->part;
    table_mark(&part->launches, (uint32_t)row->values[LAUNCH_SEQ].number, 0);
    TABLE_ADD(&part->launches, struct launch) =
        (struct launch){row->values[LAUNCH_TASK].bits, row->values[LAUNCH_STREAM].bits};
}

void read_launches(struct loader *loader, bool with_streams)
{
    const struct column columns[] = {[LAUNCH_SEQ] = SEQ_COLUMN,
                                     [LAUNCH_TASK] = TASK_COLUMN,
                                     [LAUNCH_STREAM] = {with_streams ? COLUMN_UNSIGNED : COLUMN_UNUSED}};
    read_large_file(loader, &dv_launch_file, columns, take_launch_row);
}

void find_duplicate_launches(struct trace *trace)
{
    table_group(&trace->launches, false, &trace->batch_keys);
    table_sort(&trace->launches, arrlenu(trace->batches));
    for (size_t batch = 0; trace->launches.row_count && batch < arrlenu(trace->batches); batch++) {
        const struct launch *launches = table_rows(&trace->launches, batch);
        for (size_t i = 1; i < table_count(&trace->launches, batch); i++) {
            if (launches[i].task != launches[i - 1].task)
                continue;
            struct remark remark =
                remark_of(DEPV_RULE_DUPLICATE_LAUNCH, (uint32_t)batch, "a task was launched more than once",
                          "its launches cannot be told apart, which may hide a hazard or fake one; give each launch an "
                          "id of its own");
            remark.second = (int64_t)launches[i].task;
            arrput(trace->remarks, remark);
            trace->batches[batch].doubt = DOUBT_DUPLICATE_LAUNCH;
        }
    }
    table_free(&trace->launches);
}
