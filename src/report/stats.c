#include "report/stats.h"

#include "report/describe.h"
#include "report/safe_text.h"

#include <inttypes.h>

struct tally {
    uint64_t tasks, edges, critical_path, needed_path, implied, unneeded;
    uint64_t critical_before, needed_before; /* the paths up to the current stretch */
    uint64_t *by_kind;
    unsigned limits; /* a bit for each slack_limit met */
};

static void count_edges(struct tally *tally, const struct edge *edges, size_t count)
{
    tally->edges += count;
    for (size_t i = 0; i < count; i++)
        tally->by_kind[edges[i].kind]++;
}

static void add_batch(struct tally *tally, const struct trace *trace, const struct slack *slacks, size_t batch)
{
    const struct slack *slack = &slacks[batch];
    if (!tally->by_kind)
        tally->by_kind = NEW_ZEROED(uint64_t, arrlenu(trace->edge_kinds));
    count_edges(tally, table_rows(&trace->edges, batch), table_count(&trace->edges, batch));
    count_edges(tally, trace->shared_edges, arrlenu(trace->shared_edges));
    tally->tasks += slack->task_count;
    if (!trace->batches[batch].overlaps_previous) {
        tally->critical_before = tally->critical_path;
        tally->needed_before = tally->needed_path;
    }
    tally->critical_path = GREATER(tally->critical_path, tally->critical_before + slack->critical_path);
    tally->needed_path = GREATER(tally->needed_path, tally->needed_before + slack->needed_path);
    tally->limits |= 1U << slack->limit;
    FOR_EACH (edge, slack->spare_edges)
        ++*(edge->is_implied ? &tally->implied : &tally->unneeded);
}

static void print_row(FILE *file, const struct trace *trace, const char *name, struct tally *tally)
{
    char *row = NULL;
    text_printf(&row, "%-12s %9" PRIu64 " %9" PRIu64, name, tally->tasks, tally->edges);
    if (tally->limits & 1 << LIMIT_CYCLE || !tally->critical_path)
        text_printf(&row, " %9s %11s %9s %9s %11s ", "-", "-", "-", "-", "-");
    else
        text_printf(&row, " %9" PRIu64 " %11.1f %9" PRIu64 " %9" PRIu64 " %11" PRIu64 " ", tally->critical_path,
                    (double)tally->tasks / (double)tally->critical_path, tally->implied, tally->unneeded,
                    tally->needed_path);
    const char *separator = " ";
    for (size_t kind = 0; tally->by_kind && kind < arrlenu(trace->edge_kinds); kind++)
        if (tally->by_kind[kind]) {
            text_printf(&row, "%s%s %" PRIu64, separator, trace->edge_kinds[kind], tally->by_kind[kind]);
            separator = ", ";
        }
    print_line(file, "%s", row);
    arrfree(row);
    mem_free(tally->by_kind);
}

uint64_t print_stats(FILE *file, const struct trace *trace, const struct slack *slacks, size_t most_batches)
{
    static const char *const notes[] = {
        [LIMIT_CROWDED] = "a batch has too many far or crowded conflicts to trace each, so more edges may be spare",
        [LIMIT_HAZARDS] = "in a batch with hazards, or without memory rows, only implied edges are listed",
        [LIMIT_OTHER_NEEDS] =
            "signals, lifetimes or locks may need edges that no conflict does, so only implied edges are listed",
        [LIMIT_CYCLE] = "a batch has a cycle or a deadlock, so it has no critical path; 'depverify check' shows it"};
    size_t count = arrlenu(trace->batches), shown = most_batches ? LESSER(most_batches, count) : count;
    struct tally total = {0};
    fprintf(file, "%-12s %9s %9s %9s %11s %9s %9s %11s  %s\n", "batch", "tasks", "edges", "path", "parallelism",
            "implied", "unneeded", "needed path", "edges by kind");
    for (size_t batch = 0; batch < count; batch++) {
        add_batch(&total, trace, slacks, batch);
        if (batch >= shown)
            continue;
        struct tally own = {0};
        const struct batch *key = &trace->batches[batch];
        add_batch(&own, trace, slacks, batch);
        print_row(file, trace,
                  trace->job                ? mem_printf("%u, rank %u", key->seq, key->rank)
                  : trace->launch_count > 1 ? mem_printf("%u (#%u)", key->seq, key->launch + 1)
                                            : mem_printf("%u", key->seq),
                  &own);
    }
    if (shown < count)
        fprintf(file, "... and %zu more batches; --show 0 prints them all\n", count - shown);
    if (count != 1)
        print_row(file, trace, "total", &total);
    for (unsigned limit = LIMIT_CROWDED; limit <= LIMIT_CYCLE; limit++)
        if (total.limits >> limit & 1)
            print_line(file, "note: %s", notes[limit]);
    FOR_EACH (flaw, trace->flaws)
        if (flaw->kind->rule == DEPV_RULE_INCOMPLETE_TRACE)
            print_line(file, "note: %s; an edge may be needed by rows that are missing", flaw->kind->headline);
    return total.implied + total.unneeded;
}

void write_spare_edges(FILE *file, const struct trace *trace, const struct slack *slacks)
{
    const char *const *columns = dv_edge_file.columns;
    fprintf(file, BYTE_ORDER_MARK "%s,%s,%s,%s,reason,producer,consumer,launch,rank\n", columns[EDGE_SEQ],
            columns[EDGE_FROM_TASK], columns[EDGE_TO_TASK], columns[EDGE_KIND]);
    struct task_texts texts = {0};
    char *row = NULL;
    for (size_t batch = 0; batch < arrlenu(trace->batches); batch++)
        FOR_EACH (edge, slacks[batch].spare_edges) {
            text_reset(&row);
            text_printf(&row, "%u,%" PRId64 ",%" PRId64 ",", trace->batches[batch].seq, edge->from, edge->to);
            text_add_csv_field(&row, trace->edge_kinds[edge->kind]);
            text_add(&row, edge->is_implied ? ",implied," : ",unneeded,");
            text_add_csv_field(&row, describe_task(&texts, trace, batch, edge->from, NULL).name);
            text_add(&row, ",");
            text_add_csv_field(&row, describe_task(&texts, trace, batch, edge->to, NULL).name);
            text_add(&row, ",");
            if (trace->launch_count > 1)
                text_printf(&row, "%u", trace->batches[batch].launch + 1);
            text_add(&row, ",");
            if (trace->job)
                text_printf(&row, "%u", trace->batches[batch].rank);
            text_add(&row, "\n");
            fwrite(row, 1, arrlenu(row), file);
        }
}
