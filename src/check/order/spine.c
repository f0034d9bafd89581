#include "check/order/spine.h"

/* Leaves the path in spine->path, last position first. The label arrays serve as scratch space. */
static void find_heaviest_path(struct spine *spine, const struct graph *graph, uint32_t first, uint32_t last,
                               const uint32_t *weights)
{
    uint32_t *totals = spine->leaves, *parents = spine->joins, end = first;
    for (uint32_t position = first; position <= last; position++) {
        uint32_t total = 0, parent = NO_POSITION;
        FOR_EACH_PREDECESSOR (predecessor, graph, position) {
            bool is_better = *predecessor >= first && totals[*predecessor] >= total;
            total = is_better ? totals[*predecessor] : total;
            parent = is_better ? *predecessor : parent;
        }
        totals[position] = total + (weights ? weights[position] : 1);
        parents[position] = parent;
        end = totals[position] >= totals[end] ? position : end;
    }
    arrclear(spine->path);
    for (; end != NO_POSITION; end = parents[end])
        arrput(spine->path, end);
}

void spine_fit(struct spine *spine, const struct graph *graph, uint32_t first, uint32_t last, const uint32_t *weights)
{
    arrresize(spine->joins, graph->size);
    arrresize(spine->leaves, graph->size);
    find_heaviest_path(spine, graph, first, last, weights);
    uint32_t *joins = spine->joins, *leaves = spine->leaves;
    memset(joins + first, 0xFF, ((size_t)last - first + 1) * sizeof *joins);
    memset(leaves + first, 0, ((size_t)last - first + 1) * sizeof *leaves);
    FOR_EACH (position, spine->path)
        joins[*position] = leaves[*position] = *position + 1;
    arrrelease(spine->path);

    for (uint32_t position = first; position <= last; position++)
        FOR_EACH_PREDECESSOR (predecessor, graph, position)
            if (*predecessor >= first)
                leaves[position] = GREATER(leaves[position], leaves[*predecessor]);
    for (uint32_t position = last + 1; position-- > first;)
        FOR_EACH_PREDECESSOR (predecessor, graph, position)
            if (*predecessor >= first)
                joins[*predecessor] = LESSER(joins[*predecessor], joins[position]);
}

void spine_free(struct spine *spine)
{
    arrfree(spine->joins);
    arrfree(spine->leaves);
    arrfree(spine->path);
}
