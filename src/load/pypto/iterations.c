#include "load/pypto/iterations.h"

/* A way from one root to the next goes out to some statement that holds both, and there either on or, in a loop, round
 * again. No way goes round twice, since a trip that launches nothing leaves no trace. */
struct way {
    bool is_blocked; /* by a root that would have had to run */
    bool ends_batch, passes_marker, passes_barrier, may_pass_barrier;
    uint32_t turn, trip; /* that statement, and the innermost trip around it or of it */
    bool goes_round;
};

struct search {
    const struct statement *statements;
    uint32_t target;
    bool starts_batch;
    unsigned likely, passes[2]; /* of all ways, and of the likely ones */
    struct way innermost[2];
    unsigned way_counts[2];
};

static void pass_over(const struct statement *statements, uint32_t from, uint32_t to, struct way *way)
{
    for (; from < to && !way->is_blocked; from = statements[from].end) {
        enum statement_kind kind = statements[from].kind;
        way->is_blocked = !statements[from].may_launch_nothing;
        way->ends_batch |= kind == STATEMENT_MARKER || kind == STATEMENT_BARRIER || kind == STATEMENT_CUT;
        way->passes_marker |= kind == STATEMENT_MARKER;
        way->passes_barrier |= kind == STATEMENT_BARRIER;
        way->may_pass_barrier |= statements[from].holds_barrier;
    }
}

/* Ends the way by going from a statement of its `turn` in to the target. */
static void try_way(struct search *search, struct way way, uint32_t from)
{
    const struct statement *statements = search->statements;
    for (uint32_t inner = search->target, outer = UINT32_MAX; outer != way.turn; inner = outer) {
        outer = statements[inner].parent;
        if (statements[outer].kind != STATEMENT_BRANCH)
            pass_over(statements, outer == way.turn ? from : outer + 1, inner, &way);
    }
    if (way.is_blocked || (way.ends_batch && !search->starts_batch))
        return;
    unsigned passes = way.passes_barrier ? 0 : way.passes_marker ? PASSES_MARKER : PASSES_NOTHING;
    passes |= way.may_pass_barrier ? PASSES_BARRIER : 0;
    for (size_t narrowed = 0; narrowed < 2 && passes; narrowed++, passes &= search->likely) {
        search->passes[narrowed] |= passes;
        if (search->way_counts[narrowed]++ == 0)
            search->innermost[narrowed] = way;
    }
}

/* Returns true if a way also leads to the kernel's end. */
static bool list_ways(struct search *search, const struct iterations *iterations)
{
    const struct statement *statements = search->statements;
    struct way way = {.trip = iterations->trip};
    if (iterations->root == NO_STATEMENT)
        try_way(search, way, 1);
    for (uint32_t inner = iterations->root; inner != NO_STATEMENT && !way.is_blocked; inner = way.turn) {
        way.turn = statements[inner].parent;
        const struct statement *outer = &statements[way.turn];
        if (outer->kind == STATEMENT_BRANCH)
            continue;
        if (statements[inner].end <= search->target && search->target < outer->end)
            try_way(search, way, statements[inner].end);
        pass_over(statements, statements[inner].end, outer->end, &way);
        if (outer->kind != STATEMENT_LOOP)
            continue;
        const struct trip *trip = &iterations->trips[way.trip];
        bool has_count = trip->is_counted && outer->trips != UNKNOWN_TRIPS, is_last = trip->number + 1 >= outer->trips;
        way.goes_round = true;
        if (way.turn < search->target && search->target < outer->end && !(has_count && is_last))
            try_way(search, way, way.turn + 1);
        way.goes_round = false;
        way.is_blocked |= has_count && !is_last;
        way.trip = trip->outer;
    }
    return !way.is_blocked;
}

bool may_finish(const struct iterations *iterations)
{
    return list_ways(&(struct search){iterations->flow->statements, .target = NO_STATEMENT}, iterations);
}

static uint32_t add_trip(struct iterations *iterations, struct trip trip)
{
    arrput(iterations->trips, trip);
    return (uint32_t)arrlenu(iterations->trips) - 1;
}

/* Starts the first trip of each loop between the way's turn and the statement. */
static uint32_t enter_loops(struct iterations *iterations, struct way way, uint32_t statement)
{
    if (statement == way.turn)
        return way.trip;
    const struct statement *entered = &iterations->flow->statements[statement];
    uint32_t outer = enter_loops(iterations, way, entered->parent);
    if (entered->kind != STATEMENT_LOOP)
        return outer;
    return add_trip(iterations, (struct trip){statement, outer, 0, !entered->trip_may_launch_nothing});
}

unsigned advance_to_root(struct iterations *iterations, uint32_t root, bool starts_batch, unsigned likely)
{
    if (!iterations->trips)
        add_trip(iterations, (struct trip){0});
    if (iterations->root == NO_STATEMENT)
        iterations->trip = NO_TRIP;
    struct search search = {iterations->flow->statements, root, starts_batch, likely};
    list_ways(&search, iterations);
    size_t narrowed = search.way_counts[1] > 0;
    if (!search.way_counts[narrowed])
        return 0;

    /* Where there are two ways, the loops that the outer one goes round can launch nothing, and so are not counted. */
    struct way way = search.innermost[narrowed];
    if (way.goes_round) {
        struct trip next = iterations->trips[way.trip];
        next.number++;
        next.is_counted &= search.way_counts[narrowed] == 1;
        way.trip = add_trip(iterations, next);
    }
    iterations->trip = enter_loops(iterations, way, root);
    iterations->root = root;
    return search.passes[narrowed];
}
