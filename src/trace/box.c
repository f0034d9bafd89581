#include "trace/box.h"

#include "base/containers.h"
#include "format/format.h"

enum { BYTE_BITS = 8, MAX_PHASES = 256 };

/* 0 if there are none, or too many to count. */
static uint64_t count_elements(const struct box *box)
{
    uint64_t elements = 1;
    for (size_t d = 0; d < box->rank; d++)
        if (box->raw_shape[d] <= 0 || __builtin_mul_overflow(elements, (uint64_t)box->raw_shape[d], &elements))
            return 0;
    return elements;
}

bool tensor_misfits(const struct box *box, uint64_t tensor_bytes)
{
    static const unsigned packed_bits[] = {1, 2, 4, 6};
    uint64_t elements = count_elements(box);
    for (size_t i = 0; i < COUNT_OF(packed_bits); i++)
        if (((__uint128_t)elements * packed_bits[i] + BYTE_BITS - 1) / BYTE_BITS == tensor_bytes)
            return false;
    return elements > 0 && elements < INT64_MAX && (tensor_bytes == 0 || tensor_bytes % elements != 0);
}

bool size_box_elements(struct box *box, uint64_t tensor_bytes)
{
    uint64_t elements = count_elements(box);
    if (!elements)
        return false;
    box->element_bytes = tensor_bytes / elements;
    box->element_bits = box->element_bytes ? 0 : (unsigned)((__uint128_t)tensor_bytes * BYTE_BITS / elements);
    return box->element_bytes || box->element_bits;
}

bool box_is_empty(const struct box *box)
{
    for (size_t d = 0; d < box->rank; d++)
        if (box->shape[d] == 0)
            return true;
    return false;
}

bool box_is_inside(const struct box *box)
{
    for (size_t d = 0; d < box->rank; d++)
        if (box->offset[d] < 0 || box->raw_shape[d] < box->shape[d] ||
            box->offset[d] > box->raw_shape[d] - box->shape[d])
            return false;
    return true;
}

bool box_is_whole(const struct box *box)
{
    for (size_t d = 0; d < box->rank; d++)
        if (box->offset[d] != 0 || box->shape[d] != box->raw_shape[d])
            return false;
    return true;
}

static void repeat_region(struct region *region, struct level *levels, uint64_t stride, uint64_t count)
{
    if (count == 1)
        return;
    struct level inner = outer_level(*region);
    region->span += (count - 1) * stride;
    if (!region->level_count && stride == region->run)
        region->run *= count;
    else if (region->level_count && stride == inner.stride * inner.count)
        levels[region->level_count - 1].count *= count;
    else
        levels[region->level_count++] = (struct level){stride, count};
}

/* After this many strides, a row starts at the same bit of a byte again. */
static uint64_t bit_period(uint64_t stride)
{
    return (uint64_t)BYTE_BITS >> __builtin_ctzll(stride | BYTE_BITS);
}

/* Rows that start at the same bit of a byte are one region; `phase` chooses among them. */
static struct region bytes_of_phase(struct region bits, uint64_t phase, struct level *levels)
{
    struct level strides[MAX_DIMS];
    for (uint32_t i = 0; i < bits.level_count; i++) {
        struct level level = bits.levels[i];
        uint64_t period = bit_period(level.stride), phases = LESSER(period, level.count), first = phase % phases;
        phase /= phases;
        bits.begin += first * level.stride;
        strides[i] = (struct level){level.stride / (BYTE_BITS / period), (level.count - first - 1) / period + 1};
    }
    struct region bytes = one_run(bits.begin / BYTE_BITS, (bits.begin % BYTE_BITS + bits.run - 1) / BYTE_BITS + 1);
    bytes.levels = levels;
    for (uint32_t i = 0; i < bits.level_count; i++)
        repeat_region(&bytes, levels, strides[i].stride, strides[i].count);
    return bytes;
}

static bool take_bytes_of_bits(struct region bits, uint64_t base, void (*take)(struct region, void *), void *context)
{
    uint64_t phases = 1;
    for (uint32_t i = 0; i < bits.level_count; i++)
        phases *= LESSER(bit_period(bits.levels[i].stride), bits.levels[i].count);
    for (uint64_t phase = 0; phase < phases && phases <= MAX_PHASES; phase++) {
        struct level levels[MAX_DIMS];
        struct region bytes = bytes_of_phase(bits, phase, levels);
        bytes.begin += base;
        take(bytes, context);
    }
    return phases <= MAX_PHASES;
}

bool box_regions(const struct box *box, void (*take)(struct region region, void *context), void *context)
{
    struct level levels[MAX_DIMS];
    uint64_t stride = box->element_bytes ? box->element_bytes : box->element_bits, reached;
    struct region region = one_run(0, stride);
    region.levels = levels;
    for (size_t d = box->rank; d-- > 0;) {
        __int128_t first = GREATER(box->offset[d], 0);
        __int128_t end = LESSER((__int128_t)box->offset[d] + box->shape[d], box->raw_shape[d]);
        if (end <= first)
            return true;
        /* The outermost extent is not needed, and may be unknown. */
        if (__builtin_mul_overflow(stride, (uint64_t)(d > 0 ? box->raw_shape[d] : end), &reached))
            return false;
        region.begin += (uint64_t)first * stride;
        repeat_region(&region, levels, stride, (uint64_t)(end - first));
        stride = reached;
    }
    if (!box->element_bytes)
        return stride < UINT64_MAX - BYTE_BITS && take_bytes_of_bits(region, box->base, take, context);
    if (region.begin + region.span > UINT64_MAX - box->base)
        return false;
    region.begin += box->base;
    take(region, context);
    return true;
}
