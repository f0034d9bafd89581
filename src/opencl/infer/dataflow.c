#include "opencl/infer/dataflow.h"

#include "base/text.h"
#include "opencl/effects.h"
#include "opencl/infer/guards.h"
#include "opencl/steps.h"

/* The pointer goes where it cannot be followed, so anything may happen to its memory. */
enum { ESCAPE = EFFECT_ANY + 1 };

/* What built-in functions do with a pointer: with their first argument, and with any other. The first match holds. */
static const struct builtin {
    const char *prefix;
    unsigned first, other;
} builtins[] = {
    {"vload", EFFECT_READ, EFFECT_READ},
    {"vstore", EFFECT_WRITE, EFFECT_WRITE},
    {"read_image", EFFECT_READ, 0},
    {"write_image", EFFECT_WRITE, 0},
    {"atomic_init", EFFECT_WRITE, ESCAPE},
    {"atom", EFFECT_ATOMIC, ESCAPE},
    {"async_work_group_", EFFECT_WRITE, EFFECT_READ},
    {"llvm.memcpy", EFFECT_WRITE, EFFECT_READ},
    {"llvm.memmove", EFFECT_WRITE, EFFECT_READ},
    {"llvm.memset", EFFECT_WRITE, ESCAPE},
    {"llvm.lifetime", 0, 0},
    {"llvm.assume", 0, 0},
    {"get_", 0, 0},
    {"prefetch", 0, 0},
    {"printf", 0, 0},
};

static const struct builtin *builtin_of(const struct value *value)
{
    for (size_t i = 0; i < COUNT_OF(builtins) && value->callee && !value->is_own_call; i++)
        if (has_prefix(value->callee, builtins[i].prefix))
            return &builtins[i];
    return NULL;
}

static unsigned effect_on_operand(const struct value *value, size_t operand)
{
    if (is(value, "load"))
        return EFFECT_READ;
    if (is(value, "store"))
        return operand == 1 ? EFFECT_WRITE : ESCAPE;
    if (is(value, "atomicrmw") || is(value, "cmpxchg"))
        return operand == 0 ? EFFECT_ATOMIC : ESCAPE;
    if (!value->callee)
        return 0;
    const struct builtin *builtin = builtin_of(value);
    return !builtin ? ESCAPE : operand == 0 ? builtin->first : builtin->other;
}

static bool passes_pointers_on(const struct value *value)
{
    return !effect_on_operand(value, 0) && !value->callee && !is(value, "icmp");
}

/* Marks the pointers that are computed from those that are marked. */
static void spread(const struct function *kernel, bool *is_marked)
{
    size_t *work = NULL;
    for (size_t i = 0; i < arrlenu(kernel->values); i++)
        if (is_marked[i])
            arrput(work, i);
    while (arrlenu(work)) {
        size_t *users = kernel->values[arrpop(work)].users;
        FOR_EACH (user, users)
            if (!is_marked[*user] && passes_pointers_on(&kernel->values[*user])) {
                is_marked[*user] = true;
                arrput(work, *user);
            }
    }
    arrfree(work);
}

static bool *no_marks(const struct function *kernel)
{
    return NEW_ZEROED(bool, arrlenu(kernel->values));
}

static bool *marks_where(const struct function *kernel, bool (*holds)(const struct value *))
{
    bool *is_marked = no_marks(kernel);
    for (size_t i = 0; i < arrlenu(kernel->values); i++)
        is_marked[i] = holds(&kernel->values[i]);
    return is_marked;
}

static bool is_stray_pointer(const struct value *value)
{
    return is(value, "inttoptr") ||
           (value->is_global_pointer && (is(value, "load") || (value->callee && !builtin_of(value))));
}

struct facts {
    const struct function *kernel;
    struct guards *guards;
    unsigned *origins; /* how many arguments a value may point into, with a stray pointer as one more */
};

struct effects {
    unsigned possible;
    size_t guards[DEPV_ATOMIC + 1];
};

static struct effects effects_through(const struct facts *facts, const bool *is_pointer)
{
    const struct function *kernel = facts->kernel;
    struct effects effects = {0};
    for (depv_access access = DEPV_READ; access <= DEPV_ATOMIC; access++) {
        bool *has_effect = no_marks(kernel);
        FOR_EACH (value, kernel->values)
            for (size_t i = 0; i < arrlenu(value->operands); i++)
                FOR_EACH (used, value->operands[i]) {
                    unsigned found = is_pointer[*used] ? effect_on_operand(value, i) : 0;
                    effects.possible |= found == ESCAPE ? EFFECT_ANY : found;
                    has_effect[value->block] |= found == 1U << access && facts->origins[*used] == 1;
                }
        effects.guards[access] = guard_of(facts->guards, has_effect);
        mem_free(has_effect);
    }
    /* Beside atomics, a read may be only the guess that starts a compare-and-swap loop. */
    if (effects.possible & EFFECT_ATOMIC)
        effects.guards[DEPV_READ] = STEP_NEVER;
    return effects;
}

/* Such a function may use the program's variables without being given them. */
static bool calls_own_function(const struct function *kernel)
{
    FOR_EACH (value, kernel->values)
        if (value->is_own_call)
            return true;
    return false;
}

static void add_kernel(char **lines, const struct function *kernel, bool is_trusted)
{
    size_t root_count = FIRST_PARAMETER + kernel->parameter_count, count = arrlenu(kernel->values);
    struct facts facts = {kernel, new_guards(kernel), NEW_ZEROED(unsigned, count)};
    /* What is derived from each root and, last, from the pointers that were read from memory or made from numbers. */
    bool **pointers = NEW_ZEROED(bool *, root_count + 1);
    for (size_t root = 0; root <= root_count; root++) {
        pointers[root] = root < root_count ? no_marks(kernel) : marks_where(kernel, is_stray_pointer);
        if (root < root_count)
            pointers[root][root] = kernel->values[root].is_global_pointer;
        spread(kernel, pointers[root]);
        for (size_t i = 0; i < count; i++)
            facts.origins[i] += pointers[root][i];
    }
    unsigned anywhere = is_trusted ? effects_through(&facts, pointers[root_count]).possible : EFFECT_ANY;
    for (size_t root = 0; root < root_count; root++) {
        const struct value *parameter = &kernel->values[root];
        if (!parameter->is_global_pointer)
            continue;
        struct effects effects = effects_through(&facts, pointers[root]);
        effects.possible |= anywhere;
        if (root == VARIABLES_VALUE && !kernel->has_variables)
            effects.possible = 0;
        else if (root == VARIABLES_VALUE && calls_own_function(kernel))
            effects.possible = EFFECT_ANY;
        text_printf(lines, "%s %d %s %u", kernel->name, (int)root - FIRST_PARAMETER,
                    parameter->name ? parameter->name + 1 : "-", effects.possible);
        for (size_t i = 0; i < COUNT_OF(effects.guards); i++)
            text_printf(lines, " %zu", is_trusted ? effects.guards[i] : STEP_NEVER);
        text_add(lines, "\n");
    }
    add_step_lines(lines, facts.guards);
}

char *infer_effects(char *ir, bool is_trusted)
{
    char *lines = NULL;
    text_reset(&lines);
    struct function *kernels = parse_kernels(ir);
    FOR_EACH (kernel, kernels)
        add_kernel(&lines, kernel, is_trusted);
    return lines;
}
