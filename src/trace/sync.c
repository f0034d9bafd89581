#include "trace/sync.h"

#include "trace/build.h"

#include <inttypes.h>

static void merge_shared_objects(struct trace *trace)
{
    struct sync_object *objects = trace->sync_objects;
    struct key_index keys[SYNC_KIND_COUNT] = {0};
    FOR_EACH (object, objects)
        if (object->is_shared)
            key_index_add(&keys[object->kind], object->id);
    uint32_t *merged[SYNC_KIND_COUNT] = {0}, *places = NEW_ARRAY(uint32_t, arrlenu(objects)), kept = 0;
    for (size_t kind = 0; kind < SYNC_KIND_COUNT; kind++) {
        key_index_seal(&keys[kind]);
        arrfill(merged[kind], arrlenu(keys[kind].keys), 0xFF);
    }
    FOR_EACH (object, objects) {
        uint32_t own = NO_RANK;
        uint32_t *place =
            object->is_shared ? &merged[object->kind][key_index_rank(&keys[object->kind], object->id)] : &own;
        if (*place == NO_RANK) {
            *place = kept;
            objects[kept++] = *object;
        }
        places[object - objects] = *place;
    }
    arrtruncate(objects, kept);
    FOR_ALL_ROWS (struct signal_use, use, &trace->signal_uses)
        use->object = places[use->object];
    FOR_ALL_ROWS (struct exclusion, exclusion, &trace->exclusions)
        exclusion->key = places[exclusion->key];
    mem_free(places);
    for (size_t kind = 0; kind < SYNC_KIND_COUNT; kind++) {
        key_index_free(&keys[kind]);
        arrfree(merged[kind]);
    }
}

/* The uses that count their turns, by object and operation, then rank, then turn. `extra` is the rank. */
static struct keyed *list_turns(const struct trace *trace)
{
    const struct signal_use *uses = table_rows(&trace->signal_uses, 0);
    struct keyed *turns = NULL;
    for (size_t batch = 0; batch < arrlenu(trace->batches); batch++)
        FOR_EACH_ROW (const struct signal_use, use, &trace->signal_uses, batch) {
            uint32_t rank = trace->batches[batch].rank;
            uint64_t turn = use->operation == RENDEZVOUS ? use->value >> PARTIES_BITS : use->value;
            if (use->operation >= FLAG_SET)
                arrput(turns, ((struct keyed){(uint64_t)rank << 32 | turn, (uint32_t)(use - uses), rank}));
        }
    sort_keyed(turns, arrlenu(turns));
    FOR_EACH (turn, turns)
        turn->key = (uint64_t)uses[turn->index].object << 1 | (uses[turn->index].operation == FLAG_TAKE);
    sort_keyed(turns, arrlenu(turns));
    return turns;
}

static struct signal_use *use_of(const struct trace *trace, const struct keyed *turn)
{
    return (struct signal_use *)trace->signal_uses.bytes + turn->index;
}

static size_t count_ranks(const struct keyed *turns, size_t count)
{
    size_t ranks = 1;
    for (size_t i = 1; i < count; i++)
        ranks += turns[i].extra != turns[i - 1].extra;
    return ranks;
}

/* Returns whether the trace tells which set each take follows. */
static bool number_flag_uses(struct trace *trace, const struct keyed *turns, size_t count)
{
    for (size_t i = 0; i < count; i++)
        use_of(trace, &turns[i])->value = i;
    return turns[0].extra == turns[count - 1].extra;
}

/* A key that is used again names one rendezvous after another, as a communicator does: each rank's first uses meet,
 * then its next ones. Returns whether the trace tells who meets whom. */
static bool split_into_rounds(struct trace *trace, const struct keyed *turns, size_t count)
{
    size_t parties = 0, fewest = SIZE_MAX, ranks = count_ranks(turns, count);
    for (size_t i = 0; i < count; i++) {
        size_t stated = use_of(trace, &turns[i])->value &= UINT32_MAX;
        parties = GREATER(parties, stated);
        fewest = LESSER(fewest, stated);
    }
    /* A rank that never arrived is one of the parties too. */
    bool lacks_ranks = ranks < parties && parties <= arrlenu(trace->ranks);
    if (count <= parties && !(lacks_ranks && ranks > 1 && trace->is_unclosed))
        return true;
    size_t each = lacks_ranks ? 1 : GREATER(parties / ranks, 1);
    uint32_t first = use_of(trace, turns)->object, second = (uint32_t)arrlenu(trace->sync_objects);
    struct sync_object object = trace->sync_objects[first];
    for (size_t i = 0, turn = 0; i < count; i++, turn++) {
        turn = i > 0 && turns[i].extra == turns[i - 1].extra ? turn : 0;
        uint32_t round = (uint32_t)(turn / each);
        if (second + round > arrlenu(trace->sync_objects))
            arrput(trace->sync_objects, object);
        use_of(trace, &turns[i])->object = round ? second + round - 1 : first;
    }
    return (fewest == parties || count <= ranks) && (each == 1 ? ranks <= parties : parties % ranks == 0);
}

static void report_unclear(struct trace *trace, const char *headline, const char *advice)
{
    add_incomplete(trace, headline, advice);
    doubt_all_batches(trace, add_source_doubt(trace, headline, advice));
}

void settle_sync_objects(struct trace *trace)
{
    if (!arrlenu(trace->sync_objects))
        return;
    merge_shared_objects(trace);
    struct keyed *turns = list_turns(trace);
    uint32_t unclear[SYNC_KIND_COUNT] = {0}; /* an object of each kind, plus 1 */
    for (size_t first = 0, end; first < arrlenu(turns); first = end) {
        for (end = first + 1; end < arrlenu(turns) && turns[end].key == turns[first].key;)
            end++;
        uint32_t object = use_of(trace, &turns[first])->object;
        uint8_t kind = use_of(trace, &turns[first])->operation == RENDEZVOUS ? SYNC_RENDEZVOUS : SYNC_FLAG;
        if ((kind == SYNC_FLAG ? number_flag_uses : split_into_rounds)(trace, turns + first, end - first))
            continue;
        unclear[kind] = object + 1;
        for (size_t i = first; i < end; i++)
            trace->sync_objects[use_of(trace, &turns[i])->object].kind = SYNC_SIGNAL;
    }
    /* A guess might invent a deadlock, so the uses of an unclear object become waits for nothing. */
    FOR_EACH (turn, turns) {
        struct signal_use *use = use_of(trace, turn);
        if (trace->sync_objects[use->object].kind == SYNC_SIGNAL)
            *use = (struct signal_use){use->task, SIGNAL_WAIT, 0, use->object, use->line};
    }
    arrfree(turns);
    if (unclear[SYNC_FLAG])
        report_unclear(trace,
                       mem_printf("several ranks set, or several take, the flag shared as 0x%" PRIx64
                                  ", and no trace says in which order",
                                  trace->sync_objects[unclear[SYNC_FLAG] - 1].id),
                       "use a flag for each pair of ranks and direction, or record a counter");
    if (unclear[SYNC_RENDEZVOUS])
        report_unclear(trace,
                       mem_printf("rendezvous 0x%" PRIx64 " is used by more tasks than it has parties, and the trace "
                                  "does not say who meets whom",
                                  trace->sync_objects[unclear[SYNC_RENDEZVOUS] - 1].id),
                       "give each meeting a key of its own");
}
