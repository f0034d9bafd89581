/* static_topo.csv: what PyPTO's compiler fixed, and the rules that hold a run to it. */
#include "base/text.h"
#include "csv/csv_field.h"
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
    struct key_index slots;
    int64_t *cast_slots[SIDE_COUNT];
    UT_hash_handle hh;
};

struct bad_stitch {
    struct stitch {
        int32_t slot, from_key, from_op, to_key, to_op;
    } stitch;
    uint32_t line;
    bool blames_from, lacks_slot;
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
        arrappend(function->cast_slots[SIDE_IN], values[STATIC_INCASTS].items, arrlenu(values[STATIC_INCASTS].items));
        arrappend(function->cast_slots[SIDE_OUT], values[STATIC_OUTCASTS].items,
                  arrlenu(values[STATIC_OUTCASTS].items));
        HASH_ADD_BYHASHVALUE(hh, pypto->functions, key, sizeof key, hash_of_id(key), function);
    }
    pypto->last_static_key = key;
    pypto->last_static_op = (int32_t)values[STATIC_OP].number;
    name_function(pypto->loader.trace, key, values[STATIC_NAME].text);
    for (int column = STATIC_INCASTS; column <= STATIC_OUTCASTS; column++)
        FOR_EACH (slot, values[column].items)
            key_index_add(&function->slots, (uint64_t)*slot);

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
    }
}

const int64_t *static_slots(const struct pypto *pypto, int32_t root_index, enum side side)
{
    const struct function *function = find_function(pypto, root_index);
    return function ? function->cast_slots[side] : NULL;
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

/* A cut shows by what the file lacks. It is whole without its last line break if a spreadsheet saved it, and may be cut
 * between two rows, which are in the order of their operations. */
static bool cut_explains(struct pypto *pypto, int32_t key, uint64_t op_idx, bool has_run)
{
    uint64_t last_op = (uint64_t)pypto->last_static_op;
    bool was_last = key == pypto->last_static_key && op_idx == last_op;
    bool comes_later = key == pypto->last_static_key ? op_idx > last_op : key > pypto->last_static_key;
    bool is_lacking = !find_operation(find_function(pypto, key), op_idx);
    if (pypto->static_file.unterminated ? !was_last && !is_lacking
                                        : !(is_lacking && comes_later && (has_run || pypto->static_topo_is_cut)))
        return false;
    pypto->static_topo_is_cut = true;
    return true;
}

/* The first of a task's successors as they were compiled and as they ran, by their operation in its instance. */
struct mismatch {
    uint64_t op_idx, has_operation, compiled_count, run_count;
    int64_t compiled[SHOWN_SUCCESSORS], run[SHOWN_SUCCESSORS];
};

static void word_mismatch(const struct trace *trace, const struct flaw *flaw, const struct wording *wording)
{
    (void)trace;
    const struct mismatch *mismatch = flaw->detail;
    if (!mismatch->has_operation) {
        text_printf(wording->headline, "the task's operation is not in %s", dv_static_file.name);
        return;
    }
    text_printf(wording->headline, "the task's compile-time successors differ from those in %s, which are operations [",
                dv_static_file.name);
    for (size_t i = 0; i < LESSER(mismatch->compiled_count, SHOWN_SUCCESSORS); i++)
        text_printf(wording->headline, "%s%" PRId64, i ? ";" : "", mismatch->compiled[i]);
    text_add(wording->headline, mismatch->compiled_count > SHOWN_SUCCESSORS ? ";...]" : "]");
}

/* Each compiled successor uses up one that ran. If either list was cut short, what seems lacking may be in the rest. */
static void sketch_mismatch(const struct flaw *flaw, struct sketched_edge **edges)
{
    struct mismatch left = *(const struct mismatch *)flaw->detail;
    const char *from = mem_printf("op %" PRIu64 "%s", left.op_idx, left.has_operation ? "" : "\nwas not compiled");
    if (!left.has_operation)
        arrput(*edges, ((struct sketched_edge){from, "its successors", "", EDGE_IS_WRONG}));
    if (!left.has_operation || GREATER(left.compiled_count, left.run_count) > SHOWN_SUCCESSORS)
        return;
    for (size_t i = 0; i < left.compiled_count; i++) {
        size_t place = 0;
        while (place < left.run_count && left.run[place] != left.compiled[i])
            place++;
        bool ran = place < left.run_count;
        if (ran)
            left.run[place] = left.run[--left.run_count];
        arrput(*edges,
               ((struct sketched_edge){from, mem_printf("op %" PRId64, left.compiled[i]),
                                       ran ? "as compiled" : "missing", ran ? EDGE_IS_SOUND : EDGE_IS_MISSING}));
    }
    for (size_t i = 0; i < left.run_count; i++) {
        const char *to = left.run[i] >> OP_BITS ? "another instance" : mem_printf("op %" PRId64, left.run[i]);
        arrput(*edges, ((struct sketched_edge){from, to, "not compiled", EDGE_IS_WRONG}));
    }
}

static struct mismatch mismatch_of(const struct function *function, const struct operation *operation,
                                   const struct csv_row *row, uint64_t op_idx)
{
    struct mismatch mismatch = {op_idx, operation != NULL, operation ? operation->successor_count : 0};
    for (size_t i = 0; i < LESSER(mismatch.compiled_count, SHOWN_SUCCESSORS); i++)
        mismatch.compiled[i] = (int64_t)function->successors[operation->first_successor + i];
    const int64_t *successors = row->values[TOPO_SUCCESSORS].items;
    bool is_counted = csv_given(row, TOPO_STATIC_COUNT) && !row->tail_is_shuffled;
    for (size_t i = 0; i < arrlenu(successors); i++) {
        int64_t to = (int64_t)((uint64_t)successors[i] - (row->values[TOPO_TASK].bits - op_idx));
        bool is_static = is_counted ? i < row->values[TOPO_STATIC_COUNT].bits : to >> OP_BITS == 0;
        if (is_static && mismatch.run_count++ < SHOWN_SUCCESSORS)
            mismatch.run[mismatch.run_count - 1] = to;
    }
    return mismatch;
}

void check_static_successors(const struct csv_row *row)
{
    const struct pypto *pypto = row->context;
    struct pypto_part *part = row->part;
    uint64_t op_idx = row->values[TOPO_TASK].bits & ((1 << OP_BITS) - 1);
    const struct function *function = find_function(pypto, (int32_t)row->values[TOPO_KEY].number);
    const struct operation *operation = find_operation(function, op_idx);
    if ((operation && successors_match(function, operation, row, &part->seen_successors)) ||
        cut_explains(row->context, (int32_t)row->values[TOPO_KEY].number, op_idx, true))
        return;

    struct mismatch mismatch = mismatch_of(function, operation, row, op_idx);
    static const struct flaw_kind kind = {
        DEPV_RULE_STATIC_INTEGRITY, .file = &dv_topo_file, .word = word_mismatch, .sketch = sketch_mismatch,
        .advice = "the runtime changed the compiled graph, or the two files are from different compilations"};
    struct flaw flaw = flaw_of(&kind, NO_BATCH);
    flaw.second = row->values[TOPO_TASK].number;
    flaw.line = row->line;
    flaw.detail = pool_keep(&part->part.pool, &mismatch, sizeof mismatch);
    add_row_flaw(&part->part, flaw);
}

static bool is_bad_end(struct pypto *pypto, int32_t key, int32_t op_idx, bool needs_slot, struct bad_stitch *bad)
{
    const struct function *function = find_function(pypto, key);
    if (!find_operation(function, (uint64_t)op_idx))
        return !cut_explains(pypto, key, (uint64_t)op_idx, false);
    bad->lacks_slot = needs_slot && key_index_rank(&function->slots, (uint64_t)bad->stitch.slot) == NO_RANK;
    return bad->lacks_slot;
}

static void take_stitch_row(struct csv_row *row)
{
    struct pypto *pypto = row->context;
    const struct csv_value *values = row->values;
    struct stitch stitch = {(int32_t)values[EDGE_SLOT].number, (int32_t)values[EDGE_FROM_KEY].number,
                            (int32_t)values[EDGE_FROM_OP].number, (int32_t)values[EDGE_TO_KEY].number,
                            (int32_t)values[EDGE_TO_OP].number};
    bool needs_slot = stitch.slot != NO_SLOT && strcasecmp(values[EDGE_KIND].text, dv_edge_words[KIND_REUSE]) != 0;
    struct bad_stitch bad = {stitch, row->line};
    bad.blames_from = is_bad_end(pypto, stitch.from_key, stitch.from_op, needs_slot, &bad);
    if (!(bad.blames_from || is_bad_end(pypto, stitch.to_key, stitch.to_op, needs_slot, &bad)) ||
        !pypto->has_static_topo)
        return;
    if (is_summary_label(values[EDGE_KIND].text))
        csv_reject(row, EDGE_KIND, "'%.40s' starts a row that sums up the table, and is no edge; delete that row",
                   values[EDGE_KIND].text);
    else
        arrput(((struct pypto_part *)row->part)->bad_stitches, bad);
}

static int32_t blamed_key(const struct bad_stitch *bad)
{
    return bad->blames_from ? bad->stitch.from_key : bad->stitch.to_key;
}

static struct flaw_subject subject_of_stitch(const struct trace *trace, const struct flaw *flaw)
{
    return (struct flaw_subject){.function = function_name(trace, blamed_key(flaw->detail))};
}

static void word_stitch(const struct trace *trace, const struct flaw *flaw, const struct wording *wording)
{
    (void)trace;
    const struct bad_stitch *bad = flaw->detail;
    const struct stitch *stitch = &bad->stitch;
    text_printf(wording->headline,
                "an edge joins function %d op %d to function %d op %d over slot %d (%s:%u), but in %s function %d %s",
                stitch->from_key, stitch->from_op, stitch->to_key, stitch->to_op, stitch->slot, dv_edge_file.name,
                bad->line, dv_static_file.name, blamed_key(bad),
                bad->lacks_slot ? "lists that slot neither as incast nor as outcast" : "has no such operation");
}

static void sketch_stitch(const struct flaw *flaw, struct sketched_edge **edges)
{
    const struct bad_stitch *bad = flaw->detail;
    const struct stitch *stitch = &bad->stitch;
    const char *fault = bad->lacks_slot ? mem_printf("\nlacks slot %d", stitch->slot) : "\nwas not compiled";
    arrput(*edges,
           ((struct sketched_edge){
               mem_printf("function %d op %d%s", stitch->from_key, stitch->from_op, bad->blames_from ? fault : ""),
               mem_printf("function %d op %d%s", stitch->to_key, stitch->to_op, bad->blames_from ? "" : fault),
               stitch->slot == NO_SLOT ? "stitched" : mem_printf("slot %d", stitch->slot), EDGE_IS_WRONG}));
}

/* A loop repeats an edge many times, and the file cannot say in which batch, so each is reported once. */
static void merge_bad_stitches(void *filled, void *context)
{
    static const struct flaw_kind kind = {
        DEPV_RULE_STITCH_LEGALITY, .subject = subject_of_stitch, .word = word_stitch, .sketch = sketch_stitch,
        .advice = "the runtime stitched the wrong operations, or the two files are from different compilations"};
    struct pypto_part *part = filled;
    struct pypto *pypto = context;
    FOR_EACH (bad, part->bad_stitches) {
        if (!is_new_key(&pypto->reported_stitches, &bad->stitch, sizeof bad->stitch))
            continue;
        struct bad_stitch *kept = NEW_ARRAY(struct bad_stitch, 1);
        *kept = *bad;
        struct flaw flaw = flaw_of(&kind, NO_BATCH);
        flaw.slot = bad->stitch.slot;
        flaw.line = bad->line;
        flaw.detail = kept;
        arrput(pypto->loader.trace->flaws, flaw);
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
