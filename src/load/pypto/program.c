/* A task's operands are described in three functions. Its root has their names, its leaf what is done with them, and
 * the loop's body their lines and slots. Each is boiled down as it is read, and they are joined at the end. */
#include "load/pypto/program.h"

#define ROOT_SUFFIX "_root"

struct leaf {
    uint64_t hash;
    struct use *uses[SIDE_COUNT];
    bool fetches_values;
};

struct keyed_line {
    uint64_t key;
    struct source_line line;
    size_t taken; /* in the first of those with its key: how many of them operands have taken */
};

struct body {
    int64_t root_magic;
    struct body *namesake; /* of another loop over a variable of the same name */
    struct source_line line;
    struct keyed_line *lines[SIDE_COUNT]; /* sorted, by the task (its subgraph) and the raw tensor */
    struct cast_slot *cast_slots;
    UT_hash_handle hh; /* by name */
};

struct unjoined_root {
    struct root root;
    const char *name;
    int64_t magic;
    int64_t *subgraphs; /* by call */
};

struct named_function {
    uint64_t hash;
    const char *name;
};

struct compilation {
    struct leaf *leaves;
    struct body *bodies;
    struct unjoined_root *roots;
    struct named_function *others;
};

/* These are for arrays of records that start with a uint64_t key. */
#define SORT_BY_KEY(array) sort_records(array, arrlenu(array), sizeof *(array), leading_key, NULL)
#define FIND_BY_KEY(array, key) ((__typeof__(array))find_by_key(array, arrlenu(array), sizeof *(array), key))

static void *find_by_key(void *records, size_t count, size_t size, uint64_t key)
{
    size_t place = lower_bound(records, count, size, key);
    return place < count && *(uint64_t *)((char *)records + place * size) == key ? (char *)records + place * size
                                                                                 : NULL;
}

static uint64_t raw_magic_of(const struct json_function *function, int64_t tensor)
{
    const struct json_tensor *found = FIND_BY_KEY(function->tensors, (uint64_t)tensor);
    return found ? found->raw_magic : UINT64_MAX;
}

/* An operation that the compiler added has a line of the compiler's own source, or none. */
static bool is_authors(struct source_line line)
{
    const char *extension = line.file ? strrchr(line.file, '.') : NULL;
    return line.file && line.line > 0 && !(extension && (!strcmp(extension, ".cpp") || !strcmp(extension, ".h")));
}

static bool is_made_up(const char *symbol)
{
    static const char *const prefixes[] = {"INCAST_", "OUTCAST_", "TENSOR_"};
    bool made_up = !*symbol;
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        made_up |= !strncmp(symbol, prefixes[i], strlen(prefixes[i]));
    return made_up;
}

static struct use use_of(const struct json_function *function, enum side side, size_t place)
{
    const struct json_operand *operand = &function->operands[side][place];
    const struct json_operation *operation = &function->operations[operand->operation];
    bool is_first_operand = place == 0 || operand[-1].operation != operand->operation;
    const char *opcode = operation->opcode;
    bool scatters = strstr(opcode, "INDEX_") || strstr(opcode, "SCATTER") || strstr(opcode, "SHMEM_");
    /* index_add_, and index_put_ when it accumulates, store with the hardware's atomic add. */
    bool adds = !strcmp(opcode, "INDEX_ADD") || (operation->accumulates && !strcmp(opcode, "INDEX_PUT"));
    struct use use = {.atomic = NOT_ATOMIC, .is_made = true, .is_placed_on_core = operation->is_placed_on_core};
    if (is_authors(operation->line))
        use.line = operation->line;
    if (side == SIDE_OUT) {
        use.atomic = adds ? ATOMIC_ADD : operation->atomic;
        use.is_indexed = scatters;
    } else {
        use.is_indexed = is_first_operand && strstr(opcode, "GATHER");
        use.is_destination = scatters || strstr(opcode, "COPY_OUT");
    }
    return use;
}

static void add_use(struct use *all, struct use one)
{
    if (!all->is_made) {
        *all = one;
        return;
    }
    all->line = all->line.file ? all->line : one.line;
    all->atomic = all->atomic == one.atomic ? one.atomic : NOT_ATOMIC;
    all->is_placed_on_core |= one.is_placed_on_core;
    all->is_indexed &= one.is_indexed;
    all->is_destination &= one.is_destination;
}

/* Places in the function's operands, in the order in which a task lists what they touch. */
static struct keyed *in_order_of_parameters(const struct json_function *function, enum side side)
{
    struct keyed *places = NULL;
    FOR_EACH (operand, function->operands[side])
        arrput(places, ((struct keyed){(uint64_t)function->operations[operand->operation].parameters[side],
                                       (uint32_t)(operand - function->operands[side]), 0}));
    sort_keyed(places, arrlenu(places));
    return places;
}

static size_t end_of_key(const struct keyed *sorted, uint64_t key)
{
    return lower_bound(sorted, arrlenu(sorted), sizeof *sorted, key + 1);
}

/* A leaf lists a tensor once for each tile that it touches. If as many operations have it, each makes one of these
 * accesses, and otherwise any of them may. */
static struct use *list_uses(const struct json_function *function, enum side side)
{
    const struct json_operand *operands = function->operands[side];
    struct keyed *by_tensor = in_order_of_parameters(function, side), *casts = NULL;
    FOR_EACH (place, by_tensor)
        place->key = (uint32_t)operands[place->index].tensor;
    sort_keyed(by_tensor, arrlenu(by_tensor));
    FOR_EACH (cast, function->casts[side])
        arrput(casts, ((struct keyed){(uint32_t)cast->tensor, (uint32_t)(cast - function->casts[side]), 0}));
    sort_keyed(casts, arrlenu(casts));

    struct use *uses = NULL;
    arrresize(uses, arrlenu(casts));
    for (size_t first_cast = 0, cast_end; first_cast < arrlenu(casts); first_cast = cast_end) {
        uint64_t tensor = casts[first_cast].key;
        size_t first = lower_bound(by_tensor, arrlenu(by_tensor), sizeof *by_tensor, tensor);
        size_t count = end_of_key(by_tensor, tensor) - first;
        cast_end = end_of_key(casts, tensor);
        struct use all = {.atomic = NOT_ATOMIC};
        for (size_t i = 0; i < count; i++)
            add_use(&all, use_of(function, side, by_tensor[first + i].index));
        for (size_t i = 0; first_cast + i < cast_end; i++)
            uses[casts[first_cast + i].index] =
                count == cast_end - first_cast ? use_of(function, side, by_tensor[first + i].index) : all;
    }
    arrfree(by_tensor);
    arrfree(casts);
    return uses;
}

static void take_leaf(struct compilation *compilation, const struct json_function *function)
{
    struct leaf leaf = {function->hash, {list_uses(function, SIDE_IN), list_uses(function, SIDE_OUT)}, false};
    FOR_EACH (operation, function->operations)
        leaf.fetches_values |= operation->is_placed_on_core;
    arrput(compilation->leaves, leaf);
}

static uint64_t line_key(int64_t subgraph, uint64_t raw_magic)
{
    return (uint64_t)subgraph << 32 | (uint32_t)raw_magic;
}

static void take_body(struct compilation *compilation, const struct json_function *function)
{
    struct body *body = NEW_ZEROED(struct body, 1);
    if (is_authors(function->line))
        body->line = function->line;
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        struct keyed *places = in_order_of_parameters(function, side);
        FOR_EACH (place, places) {
            const struct json_operand *operand = &function->operands[side][place->index];
            const struct json_operation *operation = &function->operations[operand->operation];
            uint64_t key = line_key(operation->subgraph, raw_magic_of(function, operand->tensor));
            if (is_authors(operation->line))
                arrput(body->lines[side], ((struct keyed_line){key, operation->line, 0}));
        }
        arrfree(places);
        SORT_BY_KEY(body->lines[side]);
        FOR_EACH (cast, function->casts[side])
            for (uint32_t i = cast->first_slot; i < cast->first_slot + cast->slot_count; i++)
                arrput(body->cast_slots,
                       ((struct cast_slot){raw_magic_of(function, cast->tensor), function->cast_slots[i], side}));
    }
    SORT_BY_KEY(body->cast_slots);
    body->root_magic = function->root_magic;
    HASH_FIND_STR(compilation->bodies, function->name, body->namesake);
    if (body->namesake)
        HASH_DEL(compilation->bodies, body->namesake);
    HASH_ADD_KEYPTR(hh, compilation->bodies, function->name, strlen(function->name), body);
}

static void take_root(struct compilation *compilation, const struct json_function *function)
{
    struct unjoined_root root = {.root.hash = function->hash, .name = function->name, .magic = function->magic};
    FOR_EACH (operation, function->operations) {
        arrput(root.root.calls, ((struct call){(uint64_t)operation->magic, operation->callee_hash}));
        arrput(root.subgraphs, operation->subgraph);
    }
    for (enum side side = 0; root.root.calls && side < SIDE_COUNT; side++)
        FOR_EACH (listed, function->operands[side]) {
            struct call_operand operand = {.raw_magic = raw_magic_of(function, listed->tensor)};
            const struct json_raw_tensor *raw = FIND_BY_KEY(function->raw_tensors, operand.raw_magic);
            operand.symbol = raw && raw->symbol && !is_made_up(raw->symbol) ? raw->symbol : NULL;
            arrput(root.root.calls[listed->operation].operands[side], operand);
        }
    arrput(compilation->roots, root);
}

static void take_function(void *context, struct json_function *function)
{
    struct compilation *compilation = context;
    SORT_BY_KEY(function->tensors);
    SORT_BY_KEY(function->raw_tensors);
    if (function->graph_type == GRAPH_LEAF)
        take_leaf(compilation, function);
    else if (function->graph_type == GRAPH_BODY)
        take_body(compilation, function);
    else if (function->graph_type == GRAPH_ROOT)
        take_root(compilation, function);
    else
        arrput(compilation->others, ((struct named_function){function->hash, function->name}));
}

/* A task's operands that are tiles of one tensor take its lines in turn. */
static const struct keyed_line *take_line(struct keyed_line *lines, uint64_t key)
{
    struct keyed_line *first = FIND_BY_KEY(lines, key);
    if (!first)
        return NULL;
    const struct keyed_line *own = first + first->taken;
    first->taken += own < &arrlast(lines) && own[1].key == key;
    return own;
}

/* Equal leaves are shared between loops, and have the lines of the first, so the body's come before the leaf's. */
static bool join_call(struct call *call, int64_t subgraph, const struct leaf *leaf, const struct body *body)
{
    call->line = body->line;
    call->fetches_values = leaf->fetches_values;
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        if (arrlenu(call->operands[side]) != arrlenu(leaf->uses[side]))
            return false;
        FOR_EACH (operand, call->operands[side]) {
            const struct keyed_line *own = take_line(body->lines[side], line_key(subgraph, operand->raw_magic));
            operand->use = leaf->uses[side][operand - call->operands[side]];
            operand->use.line = own ? own->line : operand->use.line.file ? operand->use.line : body->line;
        }
    }
    return true;
}

/* A call that its leaf does not fit is left out. */
static struct root join_root(const struct compilation *compilation, const struct unjoined_root *unjoined)
{
    static const struct body no_body;
    const struct body *body = NULL;
    size_t length = strlen(unjoined->name);
    if (length > strlen(ROOT_SUFFIX))
        HASH_FIND(hh, compilation->bodies, unjoined->name, length - strlen(ROOT_SUFFIX), body);
    while (body && body->namesake && body->root_magic != unjoined->magic)
        body = body->namesake;
    body = body ? body : &no_body;

    struct root root = {unjoined->root.hash, NULL, body->cast_slots};
    FOR_EACH (call, unjoined->root.calls) {
        const struct leaf *leaf = FIND_BY_KEY(compilation->leaves, call->leaf_hash);
        if (leaf && join_call(call, unjoined->subgraphs[call - unjoined->root.calls], leaf, body))
            arrput(root.calls, *call);
    }
    SORT_BY_KEY(root.calls);
    return root;
}

struct program *read_program(const char *path)
{
    struct compilation compilation = {0};
    uint64_t entry_hash = read_program_json(path, take_function, &compilation);
    struct program *program = NEW_ZEROED(struct program, 1);
    FOR_EACH (function, compilation.others)
        program->kernel = function->hash == entry_hash ? function->name : program->kernel;
    SORT_BY_KEY(compilation.leaves);
    FOR_EACH (root, compilation.roots)
        arrput(program->roots, join_root(&compilation, root));
    SORT_BY_KEY(program->roots);
    return program;
}

const struct root *find_root(const struct program *program, uint64_t hash)
{
    return program ? FIND_BY_KEY(program->roots, hash) : NULL;
}

const struct call *find_call(const struct root *root, uint64_t magic)
{
    return root ? FIND_BY_KEY(root->calls, magic) : NULL;
}
