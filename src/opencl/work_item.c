#include "opencl/work_item.h"

#include <string.h>

struct number {
    uint64_t value; /* whoever uses it cuts it to its width */
    bool is_known;
};

static const struct number unknown;

static struct number known(uint64_t value)
{
    return (struct number){value, true};
}

/* The second is for tests such as `i > 0 && i < n - 1`. */
enum sample { FIRST, SECOND, MIDDLE, LAST, SAMPLE_COUNT };

static struct number ask_range(const struct launch_range *range, enum sample sample, const struct step *step)
{
    uint64_t dimension = step->operands[0], size = 1, offset = 0, group_size = 1;
    if (dimension < range->rank) {
        size = range->size[dimension];
        offset = range->offset ? range->offset[dimension] : 0;
        group_size = range->group_size ? range->group_size[dimension] : 0;
    }
    uint64_t place = (const uint64_t[]){0, size > 1, size / 2, size - 1}[sample];
    switch (step->operation) {
    case OP_GLOBAL_ID:
        return known(offset + place);
    case OP_GLOBAL_SIZE:
        return known(size);
    case OP_GLOBAL_OFFSET:
        return known(offset);
    default:
        break;
    }
    /* The driver picks the groups, so only the first work-item's place in them is known. */
    if (!group_size)
        return !place && (step->operation == OP_LOCAL_ID || step->operation == OP_GROUP_ID) ? known(0) : unknown;
    uint64_t group = place / group_size, rest = size - group * group_size;
    switch (step->operation) {
    case OP_LOCAL_ID:
        return known(place % group_size);
    case OP_LOCAL_SIZE:
        return known(rest < group_size ? rest : group_size);
    case OP_GROUP_ID:
        return known(group);
    default:
        return known((size - 1) / group_size + 1);
    }
}

static struct number calculate(const struct step *step, uint64_t left, uint64_t right)
{
    unsigned spare = 64 - step->bits;
    uint64_t a = left << spare >> spare, b = right << spare >> spare;
    int64_t x = (int64_t)(a << spare) >> spare, y = (int64_t)(b << spare) >> spare;
    switch (step->operation) {
    case OP_SEXT:
        return known((uint64_t)x);
    case OP_ADD:
        return known(a + b);
    case OP_SUB:
        return known(a - b);
    case OP_MUL:
        return known(a * b);
    case OP_UDIV:
    case OP_UREM:
        return b ? known(step->operation == OP_UDIV ? a / b : a % b) : unknown;
    case OP_SDIV:
    case OP_SREM:
        return y > 0 ? known((uint64_t)(step->operation == OP_SDIV ? x / y : x % y)) : unknown;
    case OP_SHL:
        return known(a << b % step->bits);
    case OP_LSHR:
        return known(a >> b % step->bits);
    case OP_ASHR:
        return known((uint64_t)(x >> b % step->bits));
    case OP_AND:
        return known(a & b);
    case OP_OR:
        return known(a | b);
    case OP_XOR:
        return known(a ^ b);
    case OP_EQ:
    case OP_NE:
        return known((a == b) == (step->operation == OP_EQ));
    case OP_ULT:
    case OP_UGE:
        return known((a < b) == (step->operation == OP_ULT));
    case OP_UGT:
    case OP_ULE:
        return known((a > b) == (step->operation == OP_UGT));
    case OP_SLT:
    case OP_SGE:
        return known((x < y) == (step->operation == OP_SLT));
    case OP_SGT:
    case OP_SLE:
        return known((x > y) == (step->operation == OP_SGT));
    default:
        return known(a);
    }
}

static struct number choose(struct number condition, struct number yes, struct number no)
{
    if (condition.is_known)
        return condition.value & 1 ? yes : no;
    return no.is_known && no.value == yes.value ? yes : unknown;
}

static struct number take_step(const struct step *step, const struct number *earlier, const struct launch_range *range,
                               enum sample sample)
{
    const uint64_t *operands = step->operands;
    if (step->operation == OP_UNKNOWN)
        return unknown;
    if (step->operation == OP_CONSTANT || step->operation == OP_ARGUMENT)
        return known(operands[step->operation == OP_ARGUMENT]);
    if (step->operation < OP_SELECT)
        return ask_range(range, sample, step);
    struct number a = earlier[operands[0]], b = earlier[operands[1]];
    if (step->operation == OP_SELECT)
        return choose(a, b, earlier[operands[2]]);
    /* The first group starts at 0, whatever its size. */
    if (step->operation == OP_MUL && ((a.is_known && !a.value) || (b.is_known && !b.value)))
        return known(0);
    return a.is_known && b.is_known ? calculate(step, a.value, b.value) : unknown;
}

void try_work_items(const struct step *steps, size_t count, const struct launch_range *range, bool *is_met)
{
    struct number numbers[MOST_STEPS];
    memset(is_met, 0, count * sizeof *is_met);
    for (enum sample sample = FIRST; sample < SAMPLE_COUNT; sample++)
        for (size_t i = 0; i < count; i++) {
            numbers[i] = take_step(&steps[i], numbers, range, sample);
            is_met[i] |= numbers[i].is_known && numbers[i].value & 1;
        }
}
