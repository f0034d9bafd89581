/* All that the replay has before the held position counts as finished. Of the rest, only what the target needs is run,
 * so a question costs about as much as lies between its two tasks. */
#include "check/order/hold.h"

#include "check/order/draft.h"
#include "check/order/spine.h"

enum { STEPS_PER_POSITION = 64, SPARE_STEPS = 1 << 24, FREE_STEPS = 256, NONE = 0 };

/* What is known of a counter's value. The order of its adds and raises decides where between the two it lies. */
struct level_range {
    uint64_t least, added, raised;
};

/* An update of a counter with an open threshold. Those on one chain finish in turn, and make up a lane. */
struct source {
    struct level_range before; /* in the replay */
    const struct signal_use *use;
    uint32_t position, gauge;
    uint32_t last_on_lane, lanes_left; /* lanes that have this source or a later one */
    uint32_t lane_hold, lane_pending;  /* kept at the lane's last source */
    uint32_t next_watcher;
};

struct gauge {
    uint32_t first_source, end_source; /* the one at the end only holds the final value */
    uint32_t first_level, end_level;   /* in signals.levels */
    uint32_t hold;                     /* the rest is valid during that one */
    uint32_t next_source, next_level, stalled_lanes;
    const struct gate *waiting;
    struct level_range value;
};

/* An open threshold. */
struct gate {
    uint64_t position, value;
    uint32_t gauge;
    uint32_t end_source; /* later ones are known to come after it */
};

/* Watchers, and items of work, are numbered from 1: first the positions, then the sources or the gauges. */
struct mark {
    uint32_t hold; /* the rest is valid during that one */
    uint32_t cursor, first_watcher, next_watcher;
    bool is_done;
};

struct signals {
    struct gate *gates; /* ascending */
    struct key_index gate_positions;
    struct gauge *gauges;
    uint64_t *levels; /* the positions of the gates, gauge by gauge */
    struct source *sources;
    struct mark *marks;
    struct spine spine;
    uint32_t *work, *touched_gauges;
    uint32_t hold, held;
    int64_t budget;
};

static struct level_range range_after(struct level_range range, const struct signal_use *use)
{
    if (use->operation == SIGNAL_RAISE)
        return (struct level_range){GREATER(range.least, use->value), range.added, GREATER(range.raised, use->value)};
    uint64_t amount = amount_of(use, false);
    return (struct level_range){capped_sum(range.least, amount), capped_sum(range.added, amount), range.raised};
}

static void add_gauge(struct signals *signals, const struct graph *graph, const struct counter *counter,
                      uint32_t *last_on_chain)
{
    const struct draft *draft = graph->draft;
    uint32_t first = (uint32_t)arrlenu(signals->sources), number = (uint32_t)arrlenu(signals->gauges);
    struct level_range value = {0};
    for (const struct update *update = draft->updates + counter->first_update;
         update < draft->updates + counter[1].first_update && update->at < graph->first_stuck; update++) {
        arrput(signals->sources, ((struct source){value, use_at(graph, update->use), update->at, number}));
        value = range_after(value, use_at(graph, update->use));
    }
    uint32_t end = (uint32_t)arrlenu(signals->sources), lanes = 0;
    arrput(signals->sources, ((struct source){.before = value, .position = NO_POSITION}));
    arrput(signals->gauges, ((struct gauge){first, end, (uint32_t)arrlenu(signals->levels)}));
    for (uint32_t i = counter->first_threshold; i < counter[1].first_threshold; i++)
        if (draft->thresholds[i].is_open)
            arrput(signals->levels, threshold_position(graph, i));
    arrlast(signals->gauges).end_level = (uint32_t)arrlenu(signals->levels);
    for (uint32_t i = end; i-- > first;) {
        uint32_t *last = &last_on_chain[graph->chains[signals->sources[i].position]];
        if (*last <= first) {
            *last = i + 1;
            lanes++;
        }
        signals->sources[i].last_on_lane = *last - 1;
        signals->sources[i].lanes_left = lanes;
    }
    for (uint32_t i = counter[1].first_threshold; i-- > counter->first_threshold;)
        if (draft->thresholds[i].is_open)
            arrput(signals->gates,
                   ((struct gate){threshold_position(graph, i), threshold_value(graph, i), number, end}));
        else if (threshold_position(graph, i) < graph->first_stuck)
            end = first + draft->thresholds[i].end_update - counter->first_update;
}

struct signals *signals_new(const struct graph *graph)
{
    const struct draft *draft = graph->draft;
    struct signals *signals = NULL;
    uint32_t *last_on_chain = NULL, previous = NO_RANK;
    FOR_EACH (threshold, draft->thresholds) {
        if (!threshold->is_open || threshold->counter == previous)
            continue;
        if (!signals) {
            signals = NEW_ZEROED(struct signals, 1);
            last_on_chain = NEW_ZEROED(uint32_t, graph->chain_count);
        }
        add_gauge(signals, graph, &draft->counters[previous = threshold->counter], last_on_chain);
    }
    if (!signals)
        return NULL;
    mem_free(last_on_chain);
    sort_records(signals->gates, arrlenu(signals->gates), sizeof *signals->gates, leading_key, NULL);
    FOR_EACH (gate, signals->gates)
        key_index_add(&signals->gate_positions, gate->position);
    key_index_seal(&signals->gate_positions);
    signals->marks = NEW_ZEROED(struct mark, graph->size);
    spine_fit(&signals->spine, graph, 0, graph->size - 1, NULL);
    signals->budget = SPARE_STEPS + (int64_t)STEPS_PER_POSITION * graph->size;
    return signals;
}

void signals_free(struct signals *signals)
{
    if (!signals)
        return;
    arrfree(signals->gates);
    key_index_free(&signals->gate_positions);
    arrfree(signals->gauges);
    arrfree(signals->levels);
    arrfree(signals->sources);
    arrfree(signals->work);
    arrfree(signals->touched_gauges);
    spine_free(&signals->spine);
    mem_free(signals->marks);
    mem_free(signals);
}

static bool is_done(const struct signals *signals, uint32_t position)
{
    const struct mark *mark = &signals->marks[position];
    return position < signals->held || (mark->hold == signals->hold && mark->is_done);
}

/* What plainly comes after the held position is never run. */
static struct mark *demand(const struct graph *graph, uint32_t position)
{
    struct signals *signals = graph->signals;
    struct mark *mark = &signals->marks[position];
    if (mark->hold != signals->hold) {
        *mark = (struct mark){signals->hold, graph->predecessor_starts[position + 1]};
        if (graph->chains[position] != graph->chains[signals->held] &&
            !spine_proves(&signals->spine, signals->held, position))
            arrput(signals->work, position + 1);
    }
    return mark;
}

static void wait_for(const struct graph *graph, uint32_t position, uint32_t watcher, uint32_t *next_watcher)
{
    struct mark *mark = demand(graph, position);
    *next_watcher = mark->first_watcher;
    mark->first_watcher = watcher;
}

static void finish(const struct graph *graph, uint32_t position)
{
    struct signals *signals = graph->signals;
    signals->marks[position].is_done = true;
    for (uint32_t watcher = signals->marks[position].first_watcher; watcher != NONE;) {
        if (watcher <= graph->size) {
            arrput(signals->work, watcher);
            watcher = signals->marks[watcher - 1].next_watcher;
            continue;
        }
        const struct source *source = &signals->sources[watcher - 1 - graph->size];
        struct gauge *gauge = &signals->gauges[source->gauge];
        gauge->value = range_after(gauge->value, source->use);
        if (--signals->sources[source->last_on_lane].lane_pending == 0 && source->last_on_lane >= gauge->next_source)
            gauge->stalled_lanes--;
        arrput(signals->work, graph->size + source->gauge + 1);
        watcher = source->next_watcher;
    }
}

/* Tries one more update, in replay order, until the gate opens or every lane that is left waits for something. */
static void feed(const struct graph *graph, struct gauge *gauge)
{
    struct signals *signals = graph->signals;
    const struct gate *gate = gauge->waiting;
    if (gate && gauge->value.least >= gate->value) {
        gauge->waiting = NULL;
        finish(graph, (uint32_t)gate->position);
        return;
    }
    struct source *source = &signals->sources[gauge->next_source], *lane = &signals->sources[source->last_on_lane];
    if (!gate || gauge->next_source >= gate->end_source || gauge->stalled_lanes == source->lanes_left)
        return;
    arrput(signals->work, graph->size + source->gauge + 1);
    if (lane->lane_hold != signals->hold)
        lane->lane_pending = 0;
    lane->lane_hold = signals->hold;
    gauge->stalled_lanes -= lane->lane_pending > 0;
    gauge->next_source++;
    if (is_done(signals, source->position)) {
        gauge->value = range_after(gauge->value, source->use);
    } else {
        lane->lane_pending++;
        wait_for(graph, source->position, graph->size + gauge->next_source, &source->next_watcher);
    }
    gauge->stalled_lanes += lane->lane_pending > 0 && lane != source;
}

static struct gauge *gauge_of(struct signals *signals, const struct gate *gate)
{
    struct gauge *gauge = &signals->gauges[gate->gauge];
    if (gauge->hold == signals->hold)
        return gauge;
    uint32_t low = gauge->first_source;
    for (uint32_t count = gauge->end_source - low; count > 0; count /= 2)
        low += signals->sources[low + count / 2].position < signals->held ? count - count / 2 : 0;
    gauge->hold = signals->hold;
    gauge->next_source = low;
    gauge->next_level = gauge->first_level + (uint32_t)lower_bound(signals->levels + gauge->first_level,
                                                                   gauge->end_level - gauge->first_level,
                                                                   sizeof *signals->levels, signals->held);
    gauge->stalled_lanes = 0;
    gauge->waiting = NULL;
    gauge->value = signals->sources[low].before;
    arrput(signals->touched_gauges, gate->gauge);
    return gauge;
}

/* Something that the position needs and that is not done, or NO_POSITION. A gate tries the lowest one of its gauge
 * first, which spares a far target the way down through all of them. */
static uint32_t next_need(const struct graph *graph, uint32_t position, struct gauge *gauge)
{
    struct signals *signals = graph->signals;
    for (; gauge && signals->levels[gauge->next_level] < position; gauge->next_level++, signals->budget--)
        if (!is_done(signals, (uint32_t)signals->levels[gauge->next_level]))
            return (uint32_t)signals->levels[gauge->next_level];
    for (uint32_t *cursor = &signals->marks[position].cursor;
         *cursor > graph->predecessor_starts[position] && graph->predecessors[*cursor - 1] >= signals->held;
         --*cursor, signals->budget--)
        if (!is_done(signals, graph->predecessors[*cursor - 1]))
            return graph->predecessors[*cursor - 1];
    return NO_POSITION;
}

static void advance(const struct graph *graph, uint32_t position)
{
    struct signals *signals = graph->signals;
    uint32_t gate = key_index_rank(&signals->gate_positions, position);
    struct gauge *gauge = gate == NO_RANK ? NULL : gauge_of(signals, &signals->gates[gate]);
    uint32_t need = next_need(graph, position, gauge);
    if (need != NO_POSITION) {
        wait_for(graph, need, position + 1, &signals->marks[position].next_watcher);
    } else if (gauge) {
        gauge->waiting = &signals->gates[gate];
        feed(graph, gauge);
    } else {
        finish(graph, position);
    }
}

/* True if some other order of a signal's adds and raises might have met a wait that was not met. */
static bool may_have_missed_a_run(struct signals *signals)
{
    bool may = false;
    FOR_EACH (number, signals->touched_gauges) {
        const struct gauge *gauge = &signals->gauges[*number];
        may |= gauge->waiting && capped_sum(gauge->value.added, gauge->value.raised) >= gauge->waiting->value;
    }
    signals->budget -= (int64_t)arrlenu(signals->touched_gauges);
    return may;
}

static enum order_answer try_to_start(const struct graph *graph, uint32_t target)
{
    struct signals *signals = graph->signals;
    size_t gate = lower_bound(signals->gates, arrlenu(signals->gates), sizeof *signals->gates, signals->held + 1);
    if (gate == arrlenu(signals->gates) || signals->gates[gate].position > target)
        return UNORDERED;
    signals->budget = GREATER(signals->budget, FREE_STEPS);
    for (demand(graph, target); !is_done(signals, target);) {
        if (!arrlenu(signals->work))
            return may_have_missed_a_run(signals) ? ORDER_UNDECIDED : ORDERED;
        if (--signals->budget < 0)
            return ORDER_UNDECIDED;
        uint32_t item = arrpop(signals->work) - 1;
        if (item < graph->size)
            advance(graph, item);
        else
            feed(graph, &signals->gauges[item - graph->size]);
    }
    return UNORDERED;
}

void hold_answer(const struct graph *graph, const struct link *pairs, size_t count, uint8_t *answers)
{
    struct signals *signals = graph->signals;
    struct keyed *sorted = NEW_ARRAY(struct keyed, count);
    for (size_t i = 0; i < count; i++)
        sorted[i] = (struct keyed){(uint64_t)pairs[i].from << 32 | pairs[i].to, (uint32_t)i, 0};
    sort_keyed(sorted, count);
    for (size_t i = 0; i < count; i++) {
        struct link pair = pairs[sorted[i].index];
        if (!signals->hold || pair.from != signals->held) {
            signals->hold++;
            signals->held = pair.from;
            arrclear(signals->work);
            arrclear(signals->touched_gauges);
        }
        answers[sorted[i].index] = (uint8_t)try_to_start(graph, pair.to);
    }
    mem_free(sorted);
}
