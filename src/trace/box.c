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

static uint64_t common_divisor(uint64_t a, uint64_t b)
{
    return b ? common_divisor(b, a % b) : a;
}

static bool set_element_size(struct box *box, uint64_t bytes, uint64_t elements)
{
    uint64_t divisor = elements == 1 ? 1 : common_divisor(bytes, elements);
    box->element_units = bytes / divisor;
    box->byte_units = elements / divisor;
    return bytes > 0;
}

static uint64_t whole_bits(uint64_t tensor_bytes, uint64_t elements)
{
    return (uint64_t)((__uint128_t)tensor_bytes * BYTE_BITS / elements);
}

bool size_padded_elements(struct box *box, uint64_t tensor_bytes)
{
    uint64_t elements = count_elements(box);
    if (!elements)
        return false;
    return tensor_bytes >= elements ? set_element_size(box, tensor_bytes / elements, 1)
                                    : set_element_size(box, whole_bits(tensor_bytes, elements), BYTE_BITS);
}

bool size_box_elements(struct box *box, uint64_t tensor_bytes)
{
    uint64_t elements = count_elements(box);
    if (!elements || !size_padded_elements(box, tensor_bytes))
        return false;
    __uint128_t units = (__uint128_t)elements * box->element_units;
    bool fills_them = units > (__uint128_t)(tensor_bytes - 1) * box->byte_units;
    return fills_them || set_element_size(box, tensor_bytes, elements);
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

/* After this many strides, a row starts at the same place within a byte again. */
static uint64_t period_of(uint64_t stride, uint64_t byte_units)
{
    return byte_units / common_divisor(stride, byte_units);
}

/* Rows that start at the same place within a byte are one region; `phase` chooses among them. */
static struct region bytes_of_phase(struct region units, uint64_t byte_units, uint64_t phase, struct level *levels)
{
    struct level strides[MAX_DIMS];
    for (uint32_t i = 0; i < units.level_count; i++) {
        struct level level = units.levels[i];
        uint64_t period = period_of(level.stride, byte_units), phases = LESSER(period, level.count);
        uint64_t first = phase % phases;
        phase /= phases;
        units.begin += first * level.stride;
        strides[i] = (struct level){level.stride / (byte_units / period), (level.count - first - 1) / period + 1};
    }
    struct region bytes =
        one_run(units.begin / byte_units, (units.begin % byte_units + units.run - 1) / byte_units + 1);
    bytes.levels = levels;
    for (uint32_t i = 0; i < units.level_count; i++)
        repeat_region(&bytes, levels, strides[i].stride, strides[i].count);
    return bytes;
}

static bool take_bytes_of_units(struct region units, const struct box *box, void (*take)(struct region, void *),
                                void *context)
{
    uint64_t phases = 1;
    for (uint32_t i = 0; i < units.level_count && phases <= MAX_PHASES; i++)
        phases *=
            LESSER(LESSER(period_of(units.levels[i].stride, box->byte_units), units.levels[i].count), MAX_PHASES + 1);
    for (uint64_t phase = 0; phase < phases && phases <= MAX_PHASES; phase++) {
        struct level levels[MAX_DIMS];
        struct region bytes = bytes_of_phase(units, box->byte_units, phase, levels);
        bytes.begin += box->base;
        take(bytes, context);
    }
    return phases <= MAX_PHASES;
}

bool box_regions(const struct box *box, void (*take)(struct region region, void *context), void *context)
{
    struct level levels[MAX_DIMS];
    uint64_t stride = box->element_units, reached;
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
    if (box->byte_units > 1)
        return take_bytes_of_units(region, box, take, context);
    if (region.begin + region.span > UINT64_MAX - box->base)
        return false;
    region.begin += box->base;
    take(region, context);
    return true;
}

/* Repeats that touch or overlap run together, as do those that continue the level below. */
static void overlay_region(struct region *region, struct level *levels, struct level level)
{
    struct level inner = outer_level(*region);
    uint64_t added = (level.count - 1) * level.stride;
    region->span += added;
    if (!region->level_count && level.stride <= region->run)
        region->run += added;
    else if (inner.stride && level.stride % inner.stride == 0 && level.stride / inner.stride <= inner.count)
        levels[region->level_count - 1].count += added / inner.stride;
    else
        levels[region->level_count++] = level;
}

bool strided_region(uint64_t base, uint64_t bytes, size_t rank, const int64_t *shape, const int64_t *strides,
                    struct level *levels, struct region *region, uint64_t *element_bytes)
{
    uint64_t elements = 1, reach;
    size_t count = 0;
    for (size_t d = 0; d < rank; d++) {
        struct level level = {(uint64_t)(strides[d] < 0 ? -strides[d] : strides[d]), (uint64_t)shape[d]};
        if (__builtin_mul_overflow(level.stride, level.count - 1, &reach) ||
            __builtin_add_overflow(elements, reach, &elements))
            return false;
        if (!reach)
            continue;
        size_t place = count++;
        for (; place > 0 && levels[place - 1].stride > level.stride; place--)
            levels[place] = levels[place - 1];
        levels[place] = level;
    }
    if (!bytes || bytes % elements != 0)
        return false;
    *element_bytes = bytes / elements;
    *region = one_run(base, *element_bytes);
    region->levels = levels;
    for (size_t i = 0; i < count; i++)
        overlay_region(region, levels, (struct level){levels[i].stride * *element_bytes, levels[i].count});
    return true;
}
