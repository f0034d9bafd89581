#include "load/native/sync_rows.h"

#include "trace/sync.h"

#include <inttypes.h>

static const struct {
    uint8_t operation, kind;
} meanings[] = {
    [WORD_ADD] = {SIGNAL_ADD, SYNC_SIGNAL},
    [WORD_RAISE] = {SIGNAL_RAISE, SYNC_SIGNAL},
    [WORD_WAIT] = {SIGNAL_WAIT, SYNC_SIGNAL},
    [WORD_SET] = {FLAG_SET, SYNC_FLAG},
    [WORD_TAKE] = {FLAG_TAKE, SYNC_FLAG},
    [WORD_RENDEZVOUS] = {RENDEZVOUS, SYNC_RENDEZVOUS},
    [WORD_HOLD] = {0, SYNC_LOCK},
};

/* While the file is read, a use has its kind as its object, and an exclusion has its lock's id as its key. */
struct sync_part {
    struct part part;
    uint64_t *ids; /* by use */
};

static void take_sync_row(struct csv_row *row)
{
    struct sync_part *part = row->part;
    const struct csv_value *values = row->values;
    uint32_t seq = (uint32_t)values[SYNC_SEQ].number;
    uint8_t kind = meanings[values[SYNC_OPERATION].number].kind;
    uint64_t value = values[SYNC_VALUE].bits,
             turn = csv_given(row, SYNC_ORDINAL) ? values[SYNC_ORDINAL].bits : row->line;
    if ((kind == SYNC_SIGNAL || kind == SYNC_RENDEZVOUS) && !require_field(row, SYNC_VALUE))
        return;
    if (kind == SYNC_RENDEZVOUS && (value == 0 || value > UINT32_MAX)) {
        csv_reject(row, SYNC_VALUE, "a rendezvous has from 1 to %u parties", UINT32_MAX);
        return;
    }
    note_function(row, SYNC_SEQ, SYNC_TASK, SYNC_KEY);
    if (kind == SYNC_LOCK) {
        table_mark(&part->part.exclusions, seq, 0);
        TABLE_ADD(&part->part.exclusions, struct exclusion) =
            (struct exclusion){.task = values[SYNC_TASK].bits, .key = values[SYNC_OBJECT].bits};
        return;
    }
    table_mark(&part->part.signal_uses, seq, 0);
    TABLE_ADD(&part->part.signal_uses, struct signal_use) =
        (struct signal_use){.task = values[SYNC_TASK].bits,
                            .operation = meanings[values[SYNC_OPERATION].number].operation,
                            .value = kind == SYNC_SIGNAL ? value
                                     : kind == SYNC_FLAG ? turn
                                                         : turn << PARTIES_BITS | value,
                            .object = kind,
                            .line = row->line};
    arrput(part->ids, values[SYNC_OBJECT].bits);
}

static void merge_sync_rows(void *filled, void *context)
{
    struct sync_part *part = filled;
    struct native *native = context;
    arrappend(native->sync_ids, part->ids, arrlenu(part->ids));
    arrfree(part->ids);
    merge_into_trace(filled, context);
}

static void take_shared_id_row(struct csv_row *row)
{
    struct native *native = row->context;
    arrput(native->shared_ids,
           ((struct shared_id){row->values[SHARED_SYNC_OBJECT].bits, row->values[SHARED_SYNC_KEY].bits}));
}

static void add_object(struct native *native, enum sync_kind kind, uint64_t id)
{
    const struct shared_id *shared = native->shared_ids;
    size_t place = lower_bound(shared, arrlenu(shared), sizeof *shared, id);
    bool is_shared = kind != SYNC_RENDEZVOUS && place < arrlenu(shared) && shared[place].id == id;
    arrput(native->loader.trace->sync_objects,
           ((struct sync_object){
               .id = is_shared ? shared[place].key : id, .own_id = id, .kind = kind, .is_shared = is_shared}));
}

static void list_objects(struct native *native)
{
    struct trace *trace = native->loader.trace;
    struct key_index ids[SYNC_KIND_COUNT] = {0};
    uint32_t firsts[SYNC_KIND_COUNT];
    const uint64_t *id = native->sync_ids;
    FOR_ALL_ROWS (const struct signal_use, use, &trace->signal_uses)
        key_index_add(&ids[use->object], *id++);
    FOR_ALL_ROWS (const struct exclusion, exclusion, &trace->exclusions)
        key_index_add(&ids[SYNC_LOCK], exclusion->key);
    for (enum sync_kind kind = 0; kind < SYNC_KIND_COUNT; kind++) {
        key_index_seal(&ids[kind]);
        firsts[kind] = (uint32_t)arrlenu(trace->sync_objects);
        FOR_EACH (key, ids[kind].keys)
            add_object(native, kind, *key);
    }
    id = native->sync_ids;
    FOR_ALL_ROWS (struct signal_use, use, &trace->signal_uses)
        use->object = firsts[use->object] + key_index_rank(&ids[use->object], *id++);
    FOR_ALL_ROWS (struct exclusion, exclusion, &trace->exclusions)
        exclusion->key = firsts[SYNC_LOCK] + key_index_rank(&ids[SYNC_LOCK], exclusion->key);
    for (size_t kind = 0; kind < SYNC_KIND_COUNT; kind++)
        key_index_free(&ids[kind]);
}

static void refuse_two_keys(const struct native *native)
{
    const struct shared_id *shared = native->shared_ids;
    for (size_t i = 1; i < arrlenu(shared); i++)
        if (shared[i].id == shared[i - 1].id && shared[i].key != shared[i - 1].key)
            fail("%s/%s: column key: 0x%" PRIx64 " is shared under two keys, 0x%" PRIx64 " and 0x%" PRIx64
                 "; a share holds for the whole trace, so give each object an id of its own",
                 native->loader.trace->dump_dir, dv_shared_sync_file.name, shared[i].id, shared[i - 1].key,
                 shared[i].key);
}

void read_sync_rows(struct native *native)
{
    static const struct column uses[] = {
        [SYNC_SEQ] = SEQ_COLUMN,
        [SYNC_TASK] = TASK_COLUMN,
        [SYNC_KEY] = KEY_COLUMN(true),
        [SYNC_OPERATION] = {COLUMN_WORD, .words = dv_sync_words},
        [SYNC_OBJECT] = {COLUMN_UNSIGNED},
        [SYNC_VALUE] = {COLUMN_UNSIGNED, true},
        [SYNC_ORDINAL] = {COLUMN_INTEGER, true, .max = UINT32_MAX},
    };
    static const struct column shares[] = {
        [SHARED_SYNC_KEY] = {COLUMN_UNSIGNED}, [SHARED_SYNC_OBJECT] = {COLUMN_UNSIGNED}};
    struct loader *loader = &native->loader;
    struct csv_job job = large_file_job(loader, &dv_sync_file, uses, take_sync_row);
    job.part_size = sizeof(struct sync_part);
    job.merge = merge_sync_rows;
    *outcome_of(native, &dv_sync_file) = read_job(loader, &job);
    *outcome_of(native, &dv_shared_sync_file) =
        read_small_file(loader, &dv_shared_sync_file, shares, take_shared_id_row);
    sort_records(native->shared_ids, arrlenu(native->shared_ids), sizeof *native->shared_ids, leading_key, NULL);
    refuse_two_keys(native);
    list_objects(native);
    arrfree(native->sync_ids);
    arrfree(native->shared_ids);
}
