#include "opencl/infer/guards.h"

#include "base/text.h"
#include "opencl/effects.h"
#include "opencl/steps.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

/* For a block's label. A loop is followed through its first round, and then to wherever it may end. */
struct block {
    size_t branch, *targets, *sources;
    size_t *latches; /* the sources that go back to it, if it heads a loop */
    bool *is_in_loop;
    bool is_seen, is_open;
};

/* A step that was made for `user`: a value's for the branch of a block, and a block's for a call of guard_of(). */
struct memo {
    size_t user, step;
};

struct guards {
    const struct function *kernel;
    struct block *blocks;
    struct step *steps;
    struct memo *results, *loop_ends;
    const bool *is_marked;
    size_t call_count;
};

static size_t add_step(struct guards *guards, struct step step)
{
    size_t count = arrlenu(guards->steps);
    for (size_t i = 0; i < count; i++)
        if (!memcmp(&guards->steps[i], &step, sizeof step))
            return i;
    if (count == MOST_STEPS)
        return STEP_UNKNOWN;
    arrput(guards->steps, step);
    return count;
}

static size_t choice(struct guards *guards, size_t condition, size_t yes, size_t no)
{
    if (yes == no)
        return yes;
    if (condition == STEP_UNKNOWN && (yes == STEP_NEVER || no == STEP_NEVER))
        return STEP_NEVER;
    return add_step(guards, (struct step){OP_SELECT, 1, {condition, yes, no}});
}

/* Of an operand such as " nsw i32 %n"; 0 unless it is one integer. */
static unsigned bits_of(const char *text)
{
    if (strpbrk(text, "<*"))
        return 0;
    while ((text = strstr(text, " i")) && !isdigit((unsigned char)text[2]))
        text++;
    unsigned long bits = text ? strtoul(text + 2, NULL, 10) : 0;
    return bits <= 64 ? (unsigned)bits : 0;
}

static enum operation operation_of(const struct value *value)
{
#define NAME(name, text) [OP_##name] = (text),
    static const char *const names[] = {WORK_ITEM_FUNCTIONS(NAME) INSTRUCTIONS(NAME)};
    for (enum operation operation = OP_GLOBAL_ID; operation < COUNT_OF(names); operation++) {
        const char *name = names[operation], *word = value->texts ? strstr(value->texts[0], name) : NULL;
        if (operation < OP_SELECT ? value->callee && !value->is_own_call && !strcmp(value->callee, name)
            : operation < OP_EQ   ? is(value, name)
                                  : is(value, "icmp") && word && word[-1] == ' ' && word[strlen(name)] == ' ')
            return operation;
    }
    return OP_UNKNOWN;
}

static size_t literal(struct guards *guards, const char *word)
{
    if (has_prefix(word, "true") || has_prefix(word, "false"))
        return *word == 't' ? STEP_ALWAYS : STEP_NEVER;
    char *end;
    uint64_t number = (uint64_t)strtoll(word, &end, 10);
    bool is_integer = end > word && (!*end || *end == ',');
    return is_integer ? add_step(guards, (struct step){OP_CONSTANT, 64, {number}}) : STEP_UNKNOWN;
}

static bool holds(const size_t *places, size_t wanted)
{
    FOR_EACH (place, places)
        if (*place == wanted)
            return true;
    return false;
}

/* NOLINTBEGIN(misc-no-recursion): as deep as the kernel's longest chain of blocks or values */

static void add_to_loop(const struct block *blocks, bool *is_in_loop, size_t block)
{
    if (is_in_loop[block])
        return;
    is_in_loop[block] = true;
    FOR_EACH (source, blocks[block].sources)
        add_to_loop(blocks, is_in_loop, *source);
}

static const bool *loop_of(struct guards *guards, size_t header)
{
    struct block *block = &guards->blocks[header];
    if (!block->is_in_loop) {
        block->is_in_loop = NEW_ZEROED(bool, arrlenu(guards->kernel->values));
        block->is_in_loop[header] = true;
        FOR_EACH (latch, block->latches)
            add_to_loop(guards->blocks, block->is_in_loop, *latch);
    }
    return block->is_in_loop;
}

static size_t step_of(struct guards *guards, size_t place, size_t user);

static size_t operand_step(struct guards *guards, const struct value *value, size_t operand, size_t user)
{
    const char *text = value->texts[operand];
    if (strchr(text, '('))
        return STEP_UNKNOWN;
    return value->operands[operand] ? step_of(guards, value->operands[operand][0], user)
                                    : literal(guards, strrchr(text, ' ') + 1);
}

/* Within its loop, a phi has the value that it starts with. */
static size_t phi_step(struct guards *guards, const struct value *phi, size_t user)
{
    const struct block *header = &guards->blocks[phi->block];
    if (!header->latches || arrlenu(header->sources) != arrlenu(header->latches) + 1 ||
        !loop_of(guards, phi->block)[user])
        return STEP_UNKNOWN;
    for (size_t i = 0; i < arrlenu(phi->operands); i++) {
        const size_t *named = phi->operands[i];
        if (named && !holds(header->latches, arrlast(named)))
            return arrlenu(named) > 1 ? step_of(guards, *named, user)
                                      : literal(guards, strrchr(phi->texts[i], '[') + strlen("[ "));
    }
    return STEP_UNKNOWN;
}

static size_t instruction_step(struct guards *guards, const struct value *value, size_t user)
{
    struct step step = {operation_of(value)};
    if (step.operation == OP_UNKNOWN)
        return STEP_UNKNOWN;
    if (step.operation < OP_SELECT) {
        size_t place = value->texts ? operand_step(guards, value, 0, user) : STEP_UNKNOWN;
        struct step dimension = guards->steps[place];
        step.operands[0] = dimension.operands[0];
        return dimension.operation == OP_CONSTANT ? add_step(guards, step) : STEP_UNKNOWN;
    }
    step.bits = bits_of(value->texts[0]);
    size_t count = step.operation == OP_SELECT ? STEP_OPERANDS : step.operation < OP_ADD ? 1 : 2;
    for (size_t i = 0; step.bits && i < count; i++) {
        step.operands[i] = operand_step(guards, value, i, user);
        if (step.operands[i] == STEP_UNKNOWN && step.operation != OP_SELECT)
            return STEP_UNKNOWN;
    }
    return step.bits ? add_step(guards, step) : STEP_UNKNOWN;
}

static size_t step_of(struct guards *guards, size_t place, size_t user)
{
    const struct value *value = &guards->kernel->values[place];
    struct memo *memo = &guards->results[place];
    if (memo->user != user) {
        *memo = (struct memo){user, STEP_UNKNOWN};
        if (is(value, "phi"))
            memo->step = phi_step(guards, value, user);
        else if (!is(value, "parameter"))
            memo->step = instruction_step(guards, value, user);
        else if (place != VARIABLES_VALUE)
            memo->step = add_step(guards, (struct step){OP_ARGUMENT, 64, {place - FIRST_PARAMETER}});
    }
    return memo->step;
}

static size_t guard_from(struct guards *guards, size_t place);
static size_t guard_after_loop(struct guards *guards, size_t header);

static size_t guard_along(struct guards *guards, size_t source, size_t target)
{
    return holds(guards->blocks[target].latches, source) ? guard_after_loop(guards, target)
                                                         : guard_from(guards, target);
}

/* For the ways out of a block or a loop, of which any may be taken. `all` starts as SIZE_MAX. */
static size_t and_also(struct guards *guards, size_t all, size_t step)
{
    return all == SIZE_MAX ? step : choice(guards, STEP_UNKNOWN, all, step);
}

static size_t guard_after_loop(struct guards *guards, size_t header)
{
    struct memo *memo = &guards->loop_ends[header];
    if (memo->user == guards->call_count)
        return memo->step;
    *memo = (struct memo){guards->call_count, STEP_NEVER};
    const bool *is_in_loop = loop_of(guards, header);
    size_t all = SIZE_MAX;
    for (size_t block = 0; block < arrlenu(guards->kernel->values); block++)
        if (is_in_loop[block])
            FOR_EACH (target, guards->blocks[block].targets)
                if (!is_in_loop[*target])
                    all = and_also(guards, all, guard_along(guards, block, *target));
    return memo->step = all == SIZE_MAX ? STEP_NEVER : all;
}

static size_t guard_from(struct guards *guards, size_t place)
{
    const struct block *block = &guards->blocks[place];
    struct memo *memo = &guards->results[place];
    if (guards->is_marked[place])
        return STEP_ALWAYS;
    if (!block->targets)
        return STEP_NEVER;
    if (memo->user == guards->call_count)
        return memo->step;
    *memo = (struct memo){guards->call_count, STEP_NEVER};
    const struct value *branch = &guards->kernel->values[block->branch];
    if (is(branch, "br") && arrlenu(block->targets) == 2) {
        size_t yes = guard_along(guards, place, block->targets[0]), no = guard_along(guards, place, block->targets[1]);
        return memo->step = choice(guards, yes == no ? STEP_UNKNOWN : operand_step(guards, branch, 0, place), yes, no);
    }
    size_t all = SIZE_MAX;
    FOR_EACH (target, block->targets)
        all = and_also(guards, all, guard_along(guards, place, *target));
    return memo->step = all;
}

static void find_loops(struct block *blocks, size_t place)
{
    blocks[place].is_seen = blocks[place].is_open = true;
    FOR_EACH (target, blocks[place].targets) {
        arrput(blocks[*target].sources, place);
        if (blocks[*target].is_open)
            arrput(blocks[*target].latches, place);
        else if (!blocks[*target].is_seen)
            find_loops(blocks, *target);
    }
    blocks[place].is_open = false;
}

/* NOLINTEND(misc-no-recursion) */

static size_t entry_of(const struct function *kernel)
{
    return kernel->values[FIRST_PARAMETER + kernel->parameter_count].block;
}

struct guards *new_guards(const struct function *kernel)
{
    size_t count = arrlenu(kernel->values);
    struct guards *guards = NEW_ZEROED(struct guards, 1);
    *guards = (struct guards){kernel, NEW_ZEROED(struct block, count), NULL, NEW_ZEROED(struct memo, count),
                              NEW_ZEROED(struct memo, count)};
    const struct step first[] = {
        [STEP_NEVER] = {OP_CONSTANT, 64, {0}}, [STEP_ALWAYS] = {OP_CONSTANT, 64, {1}}, [STEP_UNKNOWN] = {OP_UNKNOWN}};
    arrappend(guards->steps, first, COUNT_OF(first));
    for (size_t i = 0; i < count; i++) {
        const struct value *value = &kernel->values[i];
        if (!is(value, "br") && !is(value, "switch"))
            continue;
        guards->blocks[value->block].branch = i;
        FOR_EACH (operand, value->operands)
            FOR_EACH (used, *operand)
                if (is(&kernel->values[*used], "label"))
                    arrput(guards->blocks[value->block].targets, *used);
    }
    find_loops(guards->blocks, entry_of(kernel));
    return guards;
}

size_t guard_of(struct guards *guards, const bool *is_marked)
{
    guards->is_marked = is_marked;
    guards->call_count++;
    return guard_from(guards, entry_of(guards->kernel));
}

void add_step_lines(char **lines, const struct guards *guards)
{
    FOR_EACH (step, guards->steps)
        text_printf(lines, "%s %d %" PRIu32 " %" PRIu32 " %" PRIu64 " %" PRIu64 " %" PRIu64 "\n", guards->kernel->name,
                    STEP_LINE, step->operation, step->bits, step->operands[0], step->operands[1], step->operands[2]);
}
