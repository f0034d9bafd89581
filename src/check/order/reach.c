/* Narrow graphs and far questions are settled by one spine after another; what is left, by sweeps that carry a bit
 * for each of 256 targets backwards through the replay order. */
#include "check/order/reach.h"

#include "base/parallel.h"

enum { MASK_WORDS = 4, WORD_BITS = 64, SWEEP_TARGETS = MASK_WORDS * WORD_BITS };
/* Fitting a spine costs about as much as this many sweeps over the same positions. */
enum { SPINE_COST = 6, NEAR = 1 << 10 };

/* An open question is a `struct keyed`. Its key sorts far ones apart from near ones, whose sweeps they would stretch.
 */
#define FROM(question) ((question)->index)
#define TO(question) ((uint32_t)(question)->key)
#define NUMBER(question) ((question)->extra)

struct mask {
    uint64_t words[MASK_WORDS];
};

struct sweep {
    uint32_t first_question, end_question;
    uint32_t first, last; /* positions */
};

/* Both arrays count backwards from the sweep's last position, so that every sweep uses the same warm memory. */
struct sweeper {
    struct mask *masks;
    uint64_t *reached;
    char gap[CACHE_LINE];
};

void reach_start(struct reach *reach, const struct graph *graph, unsigned jobs)
{
    reach->graph = graph;
    reach->jobs = jobs;
    if (graph->size)
        spine_fit(&reach->spine, graph, 0, graph->size - 1, NULL);
    while (arrlenu(reach->sweepers) < jobs)
        arrput(reach->sweepers, (struct sweeper){0});
}

/* Two classes for each doubling of the distance. */
static uint64_t distance_class_of(uint32_t distance)
{
    distance = GREATER(distance, NEAR);
    unsigned top_bit = 31 - (unsigned)__builtin_clz(distance);
    return 2 * top_bit + (distance >> (top_bit - 1) & 1);
}

void reach_ask(struct reach *reach, uint32_t from, uint32_t to)
{
    const struct graph *graph = reach->graph;
    if (reach->answered)
        arrclear(reach->answers);
    reach->answered = false;
    uint32_t end = graph->predecessor_starts[to + 1];
    bool may_reach = end > graph->predecessor_starts[to] && graph->predecessors[end - 1] >= from &&
                     !spine_refutes(&reach->spine, from, to);
    bool reaches = may_reach && (spine_proves(&reach->spine, from, to) || graph_edge(graph, from, to) != NO_RANK);
    if (may_reach && !reaches) {
        uint64_t distance_class = distance_class_of(to - from);
        arrput(reach->open, ((struct keyed){distance_class << 32 | to, from, (uint32_t)arrlenu(reach->answers)}));
    }
    arrput(reach->answers, reaches);
}

/* Returns how many positions the sweeps would cover between them, and in `whole` the span of them all. */
static uint64_t plan_sweeps(struct reach *reach, struct sweep *whole)
{
    const struct keyed *open = reach->open;
    uint32_t count = (uint32_t)arrlenu(open);
    uint64_t cost = 0;
    *whole = (struct sweep){.first = NO_POSITION};
    arrclear(reach->sweeps);
    for (uint32_t i = 0; i < count;) {
        struct sweep sweep = {.first_question = i, .first = NO_POSITION};
        uint64_t distance_class = open[i].key >> 32;
        for (unsigned targets = 0; i < count && open[i].key >> 32 == distance_class; i++) {
            if ((targets == 0 || TO(&open[i]) != sweep.last) && ++targets > SWEEP_TARGETS)
                break;
            sweep.first = LESSER(sweep.first, FROM(&open[i]));
            sweep.last = TO(&open[i]);
        }
        sweep.end_question = i;
        arrput(reach->sweeps, sweep);
        cost += sweep.last - sweep.first;
        whole->first = LESSER(whole->first, sweep.first);
        whole->last = GREATER(whole->last, sweep.last);
    }
    return cost;
}

static void try_another_spine(struct reach *reach, struct sweep whole)
{
    arrresize(reach->weights, reach->graph->size);
    memset(reach->weights + whole.first, 0, ((size_t)whole.last - whole.first + 1) * sizeof *reach->weights);
    FOR_EACH (question, reach->open) {
        reach->weights[FROM(question)]++;
        reach->weights[TO(question)]++;
    }
    spine_fit(&reach->trial, reach->graph, whole.first, whole.last, reach->weights);
    size_t kept = 0;
    FOR_EACH (question, reach->open)
        if (spine_proves(&reach->trial, FROM(question), TO(question)))
            reach->answers[NUMBER(question)] = true;
        else if (!spine_refutes(&reach->trial, FROM(question), TO(question)))
            reach->open[kept++] = *question;
    arrresize(reach->open, kept);
}

static void add_to_mask(struct sweeper *sweeper, uint32_t place, struct mask added)
{
    uint64_t *word = &sweeper->reached[place / WORD_BITS], kept = 0 - (*word >> place % WORD_BITS & 1);
    *word |= UINT64_C(1) << place % WORD_BITS;
    for (int i = 0; i < MASK_WORDS; i++)
        sweeper->masks[place].words[i] = (sweeper->masks[place].words[i] & kept) | added.words[i];
}

static struct mask mask_of_bit(unsigned bit)
{
    struct mask mask = {0};
    mask.words[bit / WORD_BITS] = UINT64_C(1) << bit % WORD_BITS;
    return mask;
}

static bool keep_wanted(struct mask *mask, struct mask wanted)
{
    uint64_t any = 0;
    for (int i = 0; i < MASK_WORDS; i++)
        any |= mask->words[i] &= wanted.words[i];
    return any != 0;
}

/* A target's bit is dropped once the sweep is past `earliest[bit]`, the first position that it is asked about. */
static void carry_masks_back(const struct graph *graph, struct sweep sweep, struct sweeper *sweeper,
                             const uint32_t *earliest, unsigned target_count)
{
    struct mask wanted;
    memset(&wanted, 0xFF, sizeof wanted);
    for (size_t word = 0; word < arrlenu(sweeper->reached); word++) {
        for (; target_count > 0 && earliest[target_count - 1] + word * WORD_BITS > sweep.last; target_count--)
            wanted.words[(target_count - 1) / WORD_BITS] &= ~(UINT64_C(1) << (target_count - 1) % WORD_BITS);
        /* A position may reach others in the same word, so the word is read anew after each. */
        for (uint64_t done = 0, left; (left = sweeper->reached[word] & ~done); done |= left & -left) {
            uint32_t place = (uint32_t)(word * WORD_BITS) + (uint32_t)__builtin_ctzll(left);
            struct mask mask = sweeper->masks[place];
            if (!keep_wanted(&mask, wanted))
                continue;
            FOR_EACH_PREDECESSOR (predecessor, graph, sweep.last - place)
                if (*predecessor >= sweep.first)
                    add_to_mask(sweeper, sweep.last - *predecessor, mask);
        }
    }
}

static void run_sweep(void *context, size_t index, unsigned worker)
{
    struct reach *reach = context;
    struct sweep sweep = reach->sweeps[index];
    struct sweeper *sweeper = &reach->sweepers[worker];
    size_t length = (size_t)sweep.last - sweep.first + 1;
    arrresize(sweeper->masks, length);
    arrfill(sweeper->reached, length / WORD_BITS + 1, 0);

    const struct keyed *first = reach->open + sweep.first_question, *end = reach->open + sweep.end_question;
    uint32_t earliest[SWEEP_TARGETS];
    memset(earliest, 0xFF, sizeof earliest);
    unsigned bit = 0;
    for (const struct keyed *question = first; question < end; question++) {
        bit += question > first && TO(question) != TO(question - 1);
        earliest[bit] = LESSER(earliest[bit], FROM(question));
        add_to_mask(sweeper, sweep.last - TO(question), mask_of_bit(bit));
    }
    carry_masks_back(reach->graph, sweep, sweeper, earliest, bit + 1);
    bit = 0;
    for (const struct keyed *question = first; question < end; question++) {
        bit += question > first && TO(question) != TO(question - 1);
        uint32_t place = sweep.last - FROM(question);
        reach->answers[NUMBER(question)] = sweeper->reached[place / WORD_BITS] >> place % WORD_BITS & 1 &&
                                           sweeper->masks[place].words[bit / WORD_BITS] >> bit % WORD_BITS & 1;
    }
}

const bool *reach_answer(struct reach *reach)
{
    reach->answered = true;
    if (!arrlenu(reach->open))
        return reach->answers;
    sort_keyed(reach->open, arrlenu(reach->open));
    struct sweep whole;
    uint64_t cost = plan_sweeps(reach, &whole);
    for (uint64_t saved = cost; cost && LESSER(saved, cost / 2) > (uint64_t)SPINE_COST * (whole.last - whole.first);) {
        try_another_spine(reach, whole);
        saved = cost;
        cost = plan_sweeps(reach, &whole);
        saved -= LESSER(saved, cost);
    }
    spine_release(&reach->trial);
    arrrelease(reach->weights);
    parallel_for(cost < WORTH_THREADS ? 1 : reach->jobs, arrlenu(reach->sweeps), run_sweep, reach);
    arrrelease(reach->open);
    return reach->answers;
}

void reach_release(struct reach *reach)
{
    spine_release(&reach->spine);
    FOR_EACH (sweeper, reach->sweepers)
        arrrelease(sweeper->masks);
}
