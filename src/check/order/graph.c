/* From tasks to nodes and back. */
#include "check/order/draft.h"

uint32_t graph_node(const struct graph *graph, size_t batch, int64_t task)
{
    const struct batch_nodes *nodes = &graph->batches[batch - graph->stretch.first_batch];
    uint32_t rank =
        task < 0 ? key_index_rank(&nodes->joins, join_key(task)) : key_index_rank(&nodes->tasks, (uint64_t)task);
    return rank == NO_RANK ? NO_RANK : nodes->first + rank + (task < 0 ? 0 : (uint32_t)arrlenu(nodes->joins.keys));
}

uint32_t graph_batch(const struct graph *graph, uint32_t node)
{
    uint32_t low = 0;
    for (uint32_t high = graph->stretch.batch_count; high - low > 1;) {
        uint32_t middle = (low + high) / 2;
        *(graph->batches[middle].first <= node ? &low : &high) = middle;
    }
    return graph->stretch.first_batch + low;
}

int64_t graph_task(const struct graph *graph, uint32_t node)
{
    const struct batch_nodes *nodes = &graph->batches[graph_batch(graph, node) - graph->stretch.first_batch];
    size_t rank = node - nodes->first, joins = arrlenu(nodes->joins.keys);
    if (rank < joins)
        return (int64_t)nodes->joins.keys[rank] + MIN_TASK_ID;
    return rank - joins < arrlenu(nodes->tasks.keys) ? (int64_t)nodes->tasks.keys[rank - joins] : NO_TASK;
}

void sort_numbers(uint32_t *numbers, size_t count)
{
    enum { FEW = 32 };
    if (count <= FEW) {
        for (size_t i = 1; i < count; i++) {
            uint32_t moved = numbers[i];
            size_t place = i;
            for (; place > 0 && numbers[place - 1] > moved; place--)
                numbers[place] = numbers[place - 1];
            numbers[place] = moved;
        }
        return;
    }
    uint64_t *keys = NEW_ARRAY(uint64_t, count);
    for (size_t i = 0; i < count; i++)
        keys[i] = numbers[i];
    sort_keys(keys, count);
    for (size_t i = 0; i < count; i++)
        numbers[i] = (uint32_t)keys[i];
    mem_free(keys);
}
