#include "check/order/sweep.h"

static inline void add_targets(struct sweep *sweep, uint32_t place, const target_set *added)
{
    uint64_t *word = &sweep->reached[place / WORD_BITS], kept = 0 - (*word >> place % WORD_BITS & 1);
    *word |= UINT64_C(1) << place % WORD_BITS;
    uint32_t number = sweep->set_numbers[place] = kept ? sweep->set_numbers[place] : sweep->set_count;
    sweep->set_count += !kept;
    sweep->sets[number] = (sweep->sets[number] & kept) | *added;
}

int64_t sweep_back(struct sweep *sweep, const struct graph *graph, const struct target *targets, size_t target_count,
                   int64_t budget)
{
    uint64_t by_earliest[SWEEP_TARGETS] = {0};
    uint32_t first = NO_POSITION, last = 0, count = 0;
    for (const struct target *target = targets; target < targets + target_count; target++) {
        first = LESSER(first, LESSER(target->earliest, target->position));
        last = GREATER(last, target->position);
        count = GREATER(count, target->number + 1);
        by_earliest[target->number] = (uint64_t)target->earliest << 32 | target->number;
    }
    sort_high_halves(by_earliest, count);
    sweep->last = last;
    arrresize(sweep->sets, (size_t)last - first + 1);
    arrresize(sweep->set_numbers, arrlenu(sweep->sets));
    sweep->set_count = 0;
    arrfill(sweep->reached, (last - first) / WORD_BITS + 1, 0);
    for (const struct target *target = targets; target < targets + target_count; target++) {
        target_set alone = {0};
        alone[target->number / WORD_BITS] = UINT64_C(1) << target->number % WORD_BITS;
        add_targets(sweep, last - target->position, &alone);
    }

    target_set wanted = ~(target_set){0};
    for (size_t word = 0; word < arrlenu(sweep->reached) && --budget >= 0; word++) {
        for (; count > 0 && (by_earliest[count - 1] >> 32) + word * WORD_BITS > last; count--)
            wanted[(uint32_t)by_earliest[count - 1] / WORD_BITS] &=
                ~(UINT64_C(1) << by_earliest[count - 1] % WORD_BITS);
        /* A position may reach others in the same word, so the word is read anew after each. */
        for (uint64_t done = 0, left; (left = sweep->reached[word] & ~done); done |= left & -left) {
            uint32_t place = (uint32_t)(word * WORD_BITS) + (uint32_t)__builtin_ctzll(left);
            target_set set = sweep->sets[sweep->set_numbers[place]] & wanted;
            if (!(set[0] | set[1] | set[2] | set[3]))
                continue;
            const uint32_t *starts = &graph->predecessor_starts[last - place];
            uint32_t edge = starts[1];
            for (; edge > starts[0] && graph->predecessors[edge - 1] >= first; edge--)
                add_targets(sweep, last - graph->predecessors[edge - 1], &set);
            budget -= starts[1] - edge;
        }
    }
    return budget;
}

void sweep_release(struct sweep *sweep)
{
    arrrelease(sweep->sets);
    arrrelease(sweep->set_numbers);
}
