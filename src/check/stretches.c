#include "check/stretches.h"

#include "base/parallel.h"
#include "base/thresholds.h"

#include <stdatomic.h>

struct tour {
    const struct trace *trace;
    void (*visit)(void *context, unsigned worker, struct stretch stretch, unsigned jobs);
    void *context;
    size_t *share_starts; /* batches */
    atomic_size_t rows_done;
};

struct stretch stretch_around(const struct trace *trace, size_t batch)
{
    size_t first = batch, end = batch + 1;
    while (first > 0 && trace->batches[first].overlaps_previous)
        first--;
    while (end < arrlenu(trace->batches) && trace->batches[end].overlaps_previous)
        end++;
    return (struct stretch){(uint32_t)first, (uint32_t)(end - first)};
}

static size_t rows_before(const struct trace *trace, size_t batch)
{
    return table_start(&trace->cells, batch) + table_start(&trace->memory, batch) + table_start(&trace->edges, batch) +
           batch;
}

static void visit_share(void *context, size_t share, unsigned worker)
{
    struct tour *tour = context;
    const struct trace *trace = tour->trace;
    size_t first = tour->share_starts[share], end = tour->share_starts[share + 1];
    size_t rows = rows_before(trace, end) - rows_before(trace, first),
           all = rows_before(trace, arrlenu(trace->batches));
    /* A share that is more than a thread's due leaves others idle, so it may use them itself. */
    unsigned jobs = rows < thresholds.threaded_steps ? 1 : (unsigned)((rows * trace->jobs + all / 2) / (all + 1));
    for (struct stretch stretch; first < end; first += stretch.batch_count) {
        stretch = stretch_around(trace, first);
        tour->visit(tour->context, worker, stretch, GREATER(jobs, 1));
    }
    report_progress("checking", atomic_fetch_add(&tour->rows_done, rows) + rows, all);
}

void visit_stretches(const struct trace *trace,
                     void (*visit)(void *context, unsigned worker, struct stretch stretch, unsigned jobs),
                     void *context)
{
    struct tour tour = {trace, visit, context};
    for (size_t batch = 0, next_share = 0; batch < arrlenu(trace->batches); batch++)
        if (batch == 0 || (!trace->batches[batch].overlaps_previous && rows_before(trace, batch) >= next_share)) {
            arrput(tour.share_starts, batch);
            next_share = rows_before(trace, batch) + thresholds.share_rows;
        }
    arrput(tour.share_starts, arrlenu(trace->batches));
    report_progress("checking", 0, 1);
    parallel_for(trace->jobs, arrlenu(tour.share_starts) - 1, visit_share, &tour);
    arrfree(tour.share_starts);
}
