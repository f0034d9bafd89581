#include "trace/holders.h"

enum { WORD_BITS = 64 };

static void set_start(struct holders *holders, size_t place, bool is_start)
{
    for (size_t level = 0; level < HOLDER_LEVELS; level++, place /= WORD_BITS) {
        uint64_t *word = &holders->starts[level][place / WORD_BITS], bit = UINT64_C(1) << place % WORD_BITS;
        bool had_any = *word != 0;
        *word = is_start ? *word | bit : *word & ~bit;
        if (had_any == (*word != 0))
            break;
    }
}

/* The last start at or before the place. The first border always is one. */
static size_t start_before(const struct holders *holders, size_t level, size_t place)
{
    size_t word = place / WORD_BITS;
    uint64_t bits = holders->starts[level][word] & (UINT64_MAX >> (WORD_BITS - 1 - place % WORD_BITS));
    if (!bits) {
        word = start_before(holders, level + 1, word - 1);
        bits = holders->starts[level][word];
    }
    return word * WORD_BITS + (WORD_BITS - 1 - (size_t)__builtin_clzll(bits));
}

struct holders holders_new(const struct allocation *allocations)
{
    struct holders holders = {0};
    key_index_add(&holders.borders, 0);
    FOR_EACH (allocation, allocations) {
        key_index_add(&holders.borders, allocation->begin);
        key_index_add(&holders.borders, allocation->end);
    }
    key_index_add(&holders.borders, UINT64_MAX);
    key_index_seal(&holders.borders);
    size_t count = arrlenu(holders.borders.keys);
    holders.intervals = NEW_ARRAY(struct interval, count);
    for (size_t level = 0, words = count; level < HOLDER_LEVELS; level++)
        holders.starts[level] = NEW_ZEROED(uint64_t, words = words / WORD_BITS + 1);
    holders.intervals[0] = (struct interval){(uint32_t)count - 1, NO_ALLOCATION};
    set_start(&holders, 0, true);
    set_start(&holders, count - 1, true);
    return holders;
}

void holders_free(struct holders *holders)
{
    key_index_free(&holders->borders);
    mem_free(holders->intervals);
    for (size_t level = 0; level < HOLDER_LEVELS; level++)
        mem_free(holders->starts[level]);
}

static uint32_t split_at(struct holders *holders, uint64_t address)
{
    uint32_t border = key_index_rank(&holders->borders, address);
    size_t start = start_before(holders, 0, border);
    if (start != border) {
        holders->intervals[border] = holders->intervals[start];
        holders->intervals[start].end = border;
        set_start(holders, border, true);
    }
    return border;
}

void hand_bytes_to(struct holders *holders, const struct allocation *allocations, uint32_t place, uint32_t **previous)
{
    arrclear(*previous);
    uint32_t first = split_at(holders, allocations[place].begin), end = split_at(holders, allocations[place].end);
    for (uint32_t start = first; start < end; start = holders->intervals[start].end) {
        arrput(*previous, holders->intervals[start].allocation);
        if (start != first)
            set_start(holders, start, false);
    }
    if (first < end)
        holders->intervals[first] = (struct interval){end, place};
}

struct holding holding_at(const struct holders *holders, uint64_t address)
{
    const uint64_t *borders = holders->borders.keys;
    size_t border = address < UINT64_MAX ? key_index_rank(&holders->borders, address) : NO_RANK;
    if (border == NO_RANK)
        border = lower_bound(borders, arrlenu(borders), sizeof *borders, address) - 1;
    size_t start = start_before(holders, 0, border);
    return (struct holding){borders[start], borders[holders->intervals[start].end],
                            holders->intervals[start].allocation};
}
