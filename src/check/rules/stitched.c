#include "check/rules/stitched.h"

#include "check/order/reach.h"
#include "trace/names.h"

/* The writers of a piece of a slot, newest first, as a linked list. Place 0 ends it. */
struct writer {
    uint32_t access, older;
};

struct demand {
    uint32_t read, writer; /* accesses */
    uint32_t question_count;
};

struct stitching {
    struct reach *reach;
    const struct access *accesses;
    const uint32_t *positions;
    struct key_index edges; /* of the pieces */
    uint32_t *latest;       /* by piece */
    struct writer *writers;
    struct demand *demands;
};

static uint64_t instance_of(const struct stitching *stitching, uint32_t access)
{
    return task_func_idx(stitching->reach->graph->trace, (int64_t)stitching->accesses[access].task);
}

static void add_writer(struct stitching *stitching, uint32_t piece, uint32_t write)
{
    uint32_t newest = stitching->latest[piece];
    bool same_instance =
        newest && instance_of(stitching, stitching->writers[newest].access) == instance_of(stitching, write);
    stitching->latest[piece] = (uint32_t)arrlenu(stitching->writers);
    arrput(stitching->writers, ((struct writer){write, same_instance ? newest : 0}));
}

static void demand_order(struct stitching *stitching, uint32_t piece, uint32_t read)
{
    const struct writer *writers = stitching->writers;
    uint32_t newest = stitching->latest[piece], reader = stitching->positions[read];
    for (uint32_t i = newest; i; i = writers[i].older) {
        uint32_t writer = stitching->positions[writers[i].access];
        if (stitching->accesses[writers[i].access].unknown ||
            reach_is_plain(stitching->reach, LESSER(writer, reader), GREATER(writer, reader)))
            return;
    }
    struct demand demand = {read, writers[newest].access, 0};
    for (uint32_t i = newest; i; i = writers[i].older, demand.question_count++) {
        uint32_t writer = stitching->positions[writers[i].access];
        reach_ask(stitching->reach, LESSER(writer, reader), GREATER(writer, reader));
    }
    if (newest)
        arrput(stitching->demands, demand);
}

static void replay_instances(struct stitching *stitching, size_t count)
{
    struct keyed *order = NULL;
    for (uint32_t i = 0; i < count; i++) {
        const struct access *access = &stitching->accesses[i];
        if (stitching->positions[i] == NO_POSITION || (access->unknown && access->kind == ACCESS_READ))
            continue;
        uint64_t op_idx = access->task & ((1 << OP_BITS) - 1);
        arrput(order, ((struct keyed){
                          (instance_of(stitching, i) << 1 | (access->kind != ACCESS_READ)) << OP_BITS | op_idx, i, 0}));
        key_index_add(&stitching->edges, access->begin);
        key_index_add(&stitching->edges, access->begin + access->extent + 1);
    }
    sort_keyed(order, arrlenu(order));
    key_index_seal(&stitching->edges);
    arrfill(stitching->latest, arrlenu(stitching->edges.keys), 0);
    arrput(stitching->writers, (struct writer){0});

    FOR_EACH (step, order) {
        const struct access *access = &stitching->accesses[step->index];
        uint32_t end = key_index_rank(&stitching->edges, access->begin + access->extent + 1);
        for (uint32_t piece = key_index_rank(&stitching->edges, access->begin); piece < end; piece++)
            (access->kind == ACCESS_READ ? demand_order : add_writer)(stitching, piece, step->index);
    }
    arrfree(order);
}

static void check_batch(struct reach *reach, size_t batch, const uint32_t *timeline, struct finding **findings)
{
    const struct table *cells = &reach->graph->trace->cells;
    struct stitching stitching = {.reach = reach,
                                  .accesses = table_rows(cells, batch),
                                  .positions = timeline + table_start(cells, batch),
                                  .edges.low_bits = CELL_BITS};
    replay_instances(&stitching, table_count(cells, batch));

    const bool *ordered = reach_answer(reach);
    FOR_EACH (demand, stitching.demands) {
        bool is_met = memchr(ordered, true, demand->question_count);
        ordered += demand->question_count;
        bool writer_first = stitching.positions[demand->writer] < stitching.positions[demand->read];
        const struct access *first = &stitching.accesses[writer_first ? demand->writer : demand->read];
        const struct access *second = &stitching.accesses[writer_first ? demand->read : demand->writer];
        if (!is_met)
            arrput(*findings, hazard_between(first, second, (uint32_t)batch, (uint32_t)batch, DOUBT_NONE));
    }
    key_index_free(&stitching.edges);
    arrfree(stitching.latest);
    arrfree(stitching.writers);
    arrfree(stitching.demands);
}

void find_unstitched_reads(const struct stretch_facts *facts, struct found *found)
{
    struct stretch stretch = facts->graph->stretch;
    for (size_t i = 0; facts->trace->cells_are_by_instance && !facts->is_doubtful && i < stretch.batch_count; i++)
        check_batch(facts->reach, stretch.first_batch + i, facts->timeline.cells, &found->findings);
}
