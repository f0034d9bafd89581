/* static_topo.csv: what PyPTO's compiler fixed, and the rules that hold a run to it. */
#include "base/text.h"
#include "load/pypto/pypto.h"
#include "trace/names.h"

#include <inttypes.h>

enum { SHOWN_SUCCESSORS = 32 };

struct operation {
    uint64_t op_idx;
    uint32_t first_successor, successor_count;
};

struct function {
    int32_t key;
    struct operation *operations; /* sorted */
    uint64_t *successors;         /* sorted within each operation */
    struct key_index slots, outcasts;
    UT_hash_handle hh;
};

struct bad_stitch {
    struct stitch {
        int32_t slot, from_key, from_op, to_key, to_op;
    } stitch;
    uint32_t line;
    const char *fault;
    int32_t blamed_key;
    UT_hash_handle hh;
};

static struct function *find_function(const struct pypto *pypto, int32_t key)
{
    struct function *function;
    HASH_FIND_BYHASHVALUE(hh, pypto->functions, &key, sizeof key, hash_of_id(key), function);
    return function;
}

static const struct operation *find_operation(const struct function *function, uint64_t op_idx)
{
    size_t count = function ? arrlenu(function->operations) : 0;
    if (op_idx < count && function->operations[op_idx].op_idx == op_idx)
        return &function->operations[op_idx];
    size_t place = count ? lower_bound(function->operations, count, sizeof(struct operation), op_idx) : 0;
    return place < count && function->operations[place].op_idx == op_idx ? &function->operations[place] : NULL;
}

static void take_static_row(struct csv_row *row)
{
    struct pypto *pypto = row->context;
    const struct csv_value *values = row->values;
    int32_t key = (int32_t)values[STATIC_KEY].number;
    struct function *function = find_function(pypto, key);
    if (!function) {
        function = NEW_ZEROED(struct function, 1);
        function->key = key;
        HASH_ADD_BYHASHVALUE(hh, pypto->functions, key, sizeof key, hash_of_id(key), function);
    }
    pypto->last_static_key = key;
    pypto->last_static_op = (int32_t)values[STATIC_OP].number;
    name_function(pypto->loader.trace, key, values[STATIC_NAME].text);
    for (int column = STATIC_INCASTS; column <= STATIC_OUTCASTS; column++)
        FOR_EACH (slot, values[column].items)
            key_index_add(&function->slots, (uint64_t)*slot);

    FOR_EACH (slot, values[STATIC_OUTCASTS].items)
        key_index_add(&function->outcasts, (uint64_t)*slot);

    struct operation operation = {values[STATIC_OP].bits, (uint32_t)arrlenu(function->successors),
                                  (uint32_t)arrlenu(values[STATIC_SUCCESSORS].items)};
    FOR_EACH (successor, values[STATIC_SUCCESSORS].items)
        arrput(function->successors, (uint64_t)*successor);
    if (operation.successor_count)
        sort_keys(function->successors + operation.first_successor, operation.successor_count);
    arrput(function->operations, operation);
}

void read_pypto_functions(struct pypto *pypto)
{
    static const struct column columns[] = {
        [STATIC_KEY] = KEY_COLUMN(false),
        [STATIC_NAME] = OPTIONAL_TEXT,
        [STATIC_OP] = OP_COLUMN,
        [STATIC_INCASTS] = {COLUMN_LIST, .min = INT32_MIN, .max = INT32_MAX},
        [STATIC_OUTCASTS] = {COLUMN_LIST, .min = INT32_MIN, .max = INT32_MAX},
        [STATIC_SUCCESSORS] = {COLUMN_TAIL, .max = (1 << OP_BITS) - 1, .may_be_empty = true},
    };
    struct csv_outcome file = pypto->static_file =
        read_small_file(&pypto->loader, &dv_static_file, columns, take_static_row);
    pypto->has_static_topo = file.rows && !file.torn;
    for (struct function *function = pypto->functions; function; function = function->hh.next) {
        sort_records(function->operations, arrlenu(function->operations), sizeof(struct operation), leading_key, NULL);
        key_index_seal(&function->slots);
        key_index_seal(&function->outcasts);
    }
}

int32_t only_outcast(const struct pypto *pypto, int32_t key)
{
    const struct function *function = find_function(pypto, key);
    return function && arrlenu(function->outcasts.keys) == 1 ? (int32_t)function->outcasts.keys[0] : NO_SLOT;
}

/* True if each of the operation's successors is among the first `listed` of the task's, which then hold no other. */
static bool successors_match(const struct function *function, const struct operation *operation,
                             const struct csv_row *row, uint32_t **seen)
{
    const int64_t *successors = row->values[TOPO_SUCCESSORS].items;
    size_t count = operation->successor_count, listed = arrlenu(successors), found = 0;
    bool is_counted = csv_given(row, TOPO_STATIC_COUNT);
    if (listed < count || (is_counted && row->values[TOPO_STATIC_COUNT].bits != count))
        return false;
    if (is_counted && !row->tail_is_shuffled)
        listed = count;
    if (count == 0)
        return true;
    const uint64_t *expected = function->successors + operation->first_successor;
    uint64_t instance_start = row->values[TOPO_TASK].bits - operation->op_idx;
    arrfill(*seen, count, 0);
    for (size_t i = 0; i < listed; i++) {
        uint64_t op_idx = (uint64_t)successors[i] - instance_start;
        size_t first = lower_bound(expected, count, sizeof *expected, op_idx);
        size_t place = first < count ? first + (*seen)[first] : count;
        if (place < count && expected[place] == op_idx) {
            (*seen)[first]++;
            found++;
        }
    }
    return found == count;
}

/* A file without its last line break is whole if a spreadsheet saved it, and shows a cut by what it lacks. */
static bool cut_explains(struct pypto *pypto, int32_t key, uint64_t op_idx)
{
    bool was_last = key == pypto->last_static_key && op_idx == (uint64_t)pypto->last_static_op;
    if (!pypto->static_file.unterminated || (!was_last && find_operation(find_function(pypto, key), op_idx)))
        return false;
    pypto->static_topo_is_cut = true;
    return true;
}

static void word_from_detail(const struct trace *trace, const struct flaw *flaw, const struct wording *wording)
{
    (void)trace;
    text_add(wording->headline, flaw->detail);
}

void check_static_successors(const struct csv_row *row)
{
    const struct pypto *pypto = row->context;
    struct pypto_part *part = row->part;
    uint64_t op_idx = row->values[TOPO_TASK].bits & ((1 << OP_BITS) - 1);
    const struct function *function = find_function(pypto, (int32_t)row->values[TOPO_KEY].number);
    const struct operation *operation = find_operation(function, op_idx);
    if ((operation && successors_match(function, operation, row, &part->seen_successors)) ||
        cut_explains(row->context, (int32_t)row->values[TOPO_KEY].number, op_idx))
        return;

    char *headline = NULL;
    if (operation) {
        text_printf(&headline, "the task's compile-time successors differ from those in %s, which are operations [",
                    dv_static_file.name);
        for (uint32_t i = 0; i < LESSER(operation->successor_count, SHOWN_SUCCESSORS); i++)
            text_printf(&headline, "%s%" PRIu64, i ? ";" : "", function->successors[operation->first_successor + i]);
        text_add(&headline, operation->successor_count > SHOWN_SUCCESSORS ? ";...]" : "]");
    } else {
        text_printf(&headline, "the task's operation is not in %s", dv_static_file.name);
    }
    static const struct flaw_kind kind = {
        DEPV_RULE_STATIC_INTEGRITY, .file = &dv_topo_file, .word = word_from_detail,
        .advice = "the runtime changed the compiled graph, or the two files are from different compilations"};
    struct flaw flaw = flaw_of(&kind, NO_BATCH);
    flaw.second = row->values[TOPO_TASK].number;
    flaw.line = row->line;
    flaw.detail = pool_keep_text(&part->part.pool, headline);
    add_row_flaw(&part->part, flaw);
    arrfree(headline);
}

static const char *fault_of_end(struct pypto *pypto, int32_t key, int32_t op_idx, int32_t slot, bool needs_slot)
{
    const struct function *function = find_function(pypto, key);
    if (!find_operation(function, (uint64_t)op_idx))
        return cut_explains(pypto, key, (uint64_t)op_idx) ? NULL : "has no such operation";
    if (needs_slot && key_index_rank(&function->slots, (uint64_t)slot) == NO_RANK)
        return "lists that slot neither as incast nor as outcast";
    return NULL;
}

static void take_stitch_row(struct csv_row *row)
{
    struct pypto *pypto = row->context;
    const struct csv_value *values = row->values;
    struct stitch stitch = {(int32_t)values[EDGE_SLOT].number, (int32_t)values[EDGE_FROM_KEY].number,
                            (int32_t)values[EDGE_FROM_OP].number, (int32_t)values[EDGE_TO_KEY].number,
                            (int32_t)values[EDGE_TO_OP].number};
    bool needs_slot = stitch.slot != NO_SLOT && strcasecmp(values[EDGE_KIND].text, dv_edge_words[KIND_REUSE]) != 0;
    const char *from_fault = fault_of_end(pypto, stitch.from_key, stitch.from_op, stitch.slot, needs_slot);
    const char *fault =
        from_fault ? from_fault : fault_of_end(pypto, stitch.to_key, stitch.to_op, stitch.slot, needs_slot);
    if (!fault || !pypto->has_static_topo)
        return;
    struct bad_stitch bad = {stitch, row->line, fault, from_fault ? stitch.from_key : stitch.to_key, {0}};
    arrput(((struct pypto_part *)row->part)->bad_stitches, bad);
}

/* A loop repeats an edge many times, and the file cannot say in which batch, so each is reported once. */
static void merge_bad_stitches(void *filled, void *context)
{
    struct pypto_part *part = filled;
    struct pypto *pypto = context;
    FOR_EACH (bad, part->bad_stitches) {
        struct bad_stitch *known;
        const struct stitch *stitch = &bad->stitch;
        HASH_FIND(hh, pypto->bad_stitches, stitch, sizeof *stitch, known);
        if (known)
            continue;
        known = NEW_ARRAY(struct bad_stitch, 1);
        *known = *bad;
        HASH_ADD(hh, pypto->bad_stitches, stitch, sizeof *stitch, known);
        struct remark remark = remark_of(
            DEPV_RULE_STITCH_LEGALITY, NO_BATCH,
            mem_printf(
                "an edge joins function %d op %d to function %d op %d over slot %d (%s:%u), but in %s function %d %s",
                stitch->from_key, stitch->from_op, stitch->to_key, stitch->to_op, stitch->slot, dv_edge_file.name,
                bad->line, dv_static_file.name, bad->blamed_key, bad->fault),
            "the runtime stitched the wrong operations, or the two files are from different compilations");
        remark.slot = stitch->slot;
        remark.has_function = true;
        remark.function_key = bad->blamed_key;
        arrput(pypto->loader.trace->remarks, remark);
    }
    arrclear(part->bad_stitches);
}

/* Its task ids are wrong whenever a loop body repeats, so this file is no part of the graph. */
void read_pypto_stitches(struct pypto *pypto)
{
    static const struct column columns[] = {
        [EDGE_KIND] = {COLUMN_TEXT},        [EDGE_SLOT] = KEY_COLUMN(false),   [EDGE_FROM_KEY] = KEY_COLUMN(false),
        [EDGE_FROM_OP] = KEY_COLUMN(false), [EDGE_TO_KEY] = KEY_COLUMN(false), [EDGE_TO_OP] = KEY_COLUMN(false),
        [EDGE_SEQ] = {COLUMN_UNUSED},
    };
    struct csv_job job = large_file_job(&pypto->loader, &dv_edge_file, columns, take_stitch_row);
    job.part_size = sizeof(struct pypto_part);
    job.merge = merge_bad_stitches;
    read_job(&pypto->loader, &job);
}
