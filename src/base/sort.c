#include "base/sort.h"

#include "base/containers.h"

enum { SHORT_LIST = 32, LONG_LIST = 4096, NARROW_DIGIT_BITS = 8, WIDE_DIGIT_BITS = 11 };

/* Each caller passes a constant record size, and gets a copy of the code that is specialised for it. */
#define SPECIALISED static inline __attribute__((always_inline))

SPECIALISED uint64_t key_at(const char *records, size_t index, size_t size)
{
    uint64_t key;
    memcpy(&key, records + index * size, sizeof key);
    return key;
}

SPECIALISED void insertion_sort(char *records, size_t count, size_t size)
{
    for (size_t i = 1; i < count; i++) {
        uint64_t held[WIDE_RECORD_BYTES / sizeof(uint64_t)];
        memcpy(held, records + i * size, size);
        size_t place = i;
        for (; place > 0 && key_at(records, place - 1, size) > held[0]; place--)
            memcpy(records + place * size, records + (place - 1) * size, size);
        memcpy(records + place * size, held, size);
    }
}

SPECIALISED void distribute(const char *from, char *to, size_t count, size_t size, unsigned shift, unsigned bits)
{
    size_t starts[1 << WIDE_DIGIT_BITS], digits = (size_t)1 << bits;
    memset(starts, 0, digits * sizeof *starts);
    for (size_t i = 0; i < count; i++)
        starts[key_at(from, i, size) >> shift & (digits - 1)]++;
    for (size_t digit = 0, total = 0; digit < digits; digit++) {
        size_t found = starts[digit];
        starts[digit] = total;
        total += found;
    }
    for (size_t i = 0; i < count; i++)
        memcpy(to + starts[key_at(from, i, size) >> shift & (digits - 1)]++ * size, from + i * size, size);
}

/* The low bits that `key_mask` leaves out must already ascend. */
SPECIALISED void sort(char *records, size_t count, size_t size, uint64_t key_mask)
{
    if (count <= SHORT_LIST) {
        insertion_sort(records, count, size);
        return;
    }
    uint64_t varying = 0;
    bool descends = false;
    for (size_t i = 1; i < count; i++) {
        varying |= key_at(records, i, size) ^ key_at(records, i - 1, size);
        descends |= key_at(records, i, size) < key_at(records, i - 1, size);
    }
    if (!descends)
        return;

    unsigned bits = count < LONG_LIST ? NARROW_DIGIT_BITS : WIDE_DIGIT_BITS;
    char *spare = mem_realloc(NULL, count * size), *from = records, *to = spare;
    for (varying &= key_mask; varying;) {
        unsigned shift = (unsigned)__builtin_ctzll(varying);
        distribute(from, to, count, size, shift, bits);
        varying &= ~(((UINT64_C(1) << bits) - 1) << shift);
        char *filled = to;
        to = from;
        from = filled;
    }
    if (from != records)
        memcpy(records, from, count * size);
    mem_free(spare);
}

void sort_keys(uint64_t *keys, size_t count)
{
    sort((char *)keys, count, sizeof *keys, UINT64_MAX);
}

void sort_high_halves(uint64_t *keys, size_t count)
{
    sort((char *)keys, count, sizeof *keys, UINT64_MAX << 32);
}

void sort_pairs(void *records, size_t count)
{
    sort(records, count, sizeof(struct keyed), UINT64_MAX);
}

void sort_wide(void *records, size_t count)
{
    sort(records, count, WIDE_RECORD_BYTES, UINT64_MAX);
}

/* One cycle of the permutation at a time. */
void permute_records(void *array, struct keyed *order, size_t count, size_t size)
{
    char *records = array;
    char *held = mem_realloc(NULL, size);
    for (size_t start = 0; start < count; start++) {
        if (order[start].index == start)
            continue;
        memcpy(held, records + start * size, size);
        for (size_t place = start, source; order[place].index != place; place = source) {
            source = order[place].index;
            order[place].index = (uint32_t)place;
            memcpy(records + place * size, source == start ? held : records + source * size, size);
        }
    }
    mem_free(held);
}

void sort_records(void *records, size_t count, size_t size, uint64_t (*key_of)(const void *record, const void *context),
                  const void *context)
{
    size_t sorted = 0;
    for (uint64_t previous = 0, key; sorted < count; previous = key, sorted++)
        if ((key = key_of((char *)records + sorted * size, context)) < previous)
            break;
    if (sorted == count)
        return;

    struct keyed *order = NEW_ARRAY(struct keyed, count);
    for (size_t i = 0; i < count; i++)
        order[i] = (struct keyed){key_of((char *)records + i * size, context), (uint32_t)i, 0};
    sort_keyed(order, count);
    permute_records(records, order, count, size);
    mem_free(order);
}
