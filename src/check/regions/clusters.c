#include "check/regions/clusters.h"

#include "base/parallel.h"
#include "base/thresholds.h"

enum {
    SAMPLES_PER_PIECE = 64,
    MOST_PIECES = 1 << 11,
    PIECES_PER_CHUNK = 16, /* threads deal accesses into pieces in chunks of this size */
    MEMBERS_PER_COPY = 8,  /* a cut is made only where few accesses cross it */
    LOOK_AHEAD = 16,
};

struct cut {
    uint64_t address;
    uint32_t space;
};

struct sample {
    uint64_t address;
    uint32_t space;
    bool is_end;
};

static bool takes_part(const struct access_list *list, uint32_t access)
{
    return list->positions[access] != NO_POSITION && certainty_of(&list->accesses[access]) & list->certainties;
}

static uint32_t space_of(const struct access_list *list, uint32_t access)
{
    return list->spaces ? list->spaces[access] : 0;
}

static uint64_t last_of(const struct access_list *list, uint32_t access)
{
    return list->accesses[access].begin + (listed_region(list, access).span - 1);
}

static uint64_t sample_space(const void *sample, const void *context)
{
    (void)context;
    return ((const struct sample *)sample)->space;
}

/* Where some of the accesses begin and end, in order. */
static struct sample *take_samples(const struct access_list *list, uint32_t one_in)
{
    struct sample *samples = NULL;
    uint64_t chance = UINT64_MAX / one_in;
    for (uint32_t i = 0; i < list->count; i++) {
        uint64_t hash = (list->accesses[i].begin ^ list->positions[i] * HASH_FACTOR) * HASH_FACTOR;
        if ((hash ^ hash >> 32) * HASH_FACTOR <= chance && takes_part(list, i)) {
            arrput(samples, ((struct sample){list->accesses[i].begin, space_of(list, i), false}));
            arrput(samples, ((struct sample){last_of(list, i), space_of(list, i), true}));
        }
    }
    sort_records(samples, arrlenu(samples), sizeof *samples, leading_key, NULL);
    sort_records(samples, arrlenu(samples), sizeof *samples, sample_space, NULL);
    return samples;
}

static void choose_cuts(struct pieces *pieces, uint32_t piece_size)
{
    uint32_t one_in = GREATER(piece_size / SAMPLES_PER_PIECE, 1), begun = 0, crossing = 0;
    struct sample *samples = take_samples(pieces->list, one_in);
    FOR_EACH (sample, samples) {
        bool has_moved_on =
            sample != samples && (sample->address != sample[-1].address || sample->space != sample[-1].space);
        if (has_moved_on && begun >= piece_size / one_in &&
            begun >= LESSER(piece_size, MEMBERS_PER_COPY) / 2 * crossing) {
            arrput(pieces->cuts, ((struct cut){sample->address, sample->space}));
            begun = 0;
        }
        begun += !sample->is_end;
        crossing += sample->is_end ? -1U : 1;
    }
    arrfree(samples);
}

static bool is_past(const struct cut *cut, uint32_t space, uint64_t address)
{
    return (cut->space < space) | ((cut->space == space) & (cut->address <= address));
}

static uint32_t piece_at(const struct pieces *pieces, uint32_t space, uint64_t address)
{
    uint32_t piece = 0;
    for (uint32_t count = pieces->count - 1; count > 0; count /= 2)
        piece += is_past(&pieces->cuts[piece + count / 2], space, address) ? count - count / 2 : 0;
    return piece;
}

/* Each chunk has its own list in each piece. This counts their members or, once there is room for them, fills them. */
static void deal_chunk(void *context, size_t chunk, unsigned worker)
{
    (void)worker;
    struct pieces *pieces = context;
    const struct access_list *list = pieces->list;
    bool fills = arrlenu(pieces->members) > 0;
    uint32_t *shared = pieces->starts + chunk + (fills ? 1 : 2), places[2 * MOST_PIECES];
    for (uint32_t piece = 0; piece < pieces->count; piece++)
        places[piece] = shared[piece * pieces->chunk_count];
    uint32_t end = (uint32_t)((chunk + 1) * list->count / pieces->chunk_count);
    for (uint32_t i = (uint32_t)(chunk * list->count / pieces->chunk_count); i < end; i++) {
        if (!takes_part(list, i))
            continue;
        uint32_t space = space_of(list, i), piece = piece_at(pieces, space, list->accesses[i].begin);
        do {
            if (fills)
                pieces->members[places[piece]] = i;
            places[piece]++;
        } while (piece + 1 < pieces->count && is_past(&pieces->cuts[piece++], space, last_of(list, i)));
    }
    for (uint32_t piece = 0; piece < pieces->count; piece++)
        shared[piece * pieces->chunk_count] = places[piece];
}

void cut_into_pieces(struct pieces *pieces, const struct access_list *list, unsigned jobs)
{
    uint32_t piece_size = GREATER(thresholds.piece_accesses, list->count / MOST_PIECES + 1);
    pieces->list = list;
    arrclear(pieces->cuts);
    if (list->count > 2 * piece_size)
        choose_cuts(pieces, piece_size);
    pieces->count = (uint32_t)LESSER(arrlenu(pieces->cuts) + 1, 2 * MOST_PIECES);
    if (pieces->count == 1)
        return;
    pieces->chunk_count = pieces->count / PIECES_PER_CHUNK + 2;
    size_t list_count = (size_t)pieces->count * pieces->chunk_count;
    arrfill(pieces->starts, list_count + 2, 0);
    arrclear(pieces->members);
    parallel_for(jobs, pieces->chunk_count, deal_chunk, pieces);
    counts_to_starts(pieces->starts, list_count + 2);
    arrresize(pieces->members, pieces->starts[list_count + 1]);
    parallel_for(jobs, pieces->chunk_count, deal_chunk, pieces);
}

void pieces_release(struct pieces *pieces)
{
    arrrelease(pieces->members);
}

/* A task's reads come before its writes, so that a task that does both is named for the stale data that it reads. */
static uint32_t time_of(const struct access_list *list, uint32_t access)
{
    static const uint8_t ranks[] = {[ACCESS_READ] = 0, [ACCESS_ATOMIC] = 1, [ACCESS_WRITE] = 2};
    return list->positions[access] << TIME_BITS | ranks[list->accesses[access].kind];
}

static uint64_t leaf_space(const void *leaf, const void *list)
{
    return space_of(list, ((const struct leaf *)leaf)->access);
}

void start_clusters(struct clusters *clusters, const struct pieces *pieces, uint32_t piece)
{
    const struct access_list *list = clusters->list = pieces->list;
    const uint32_t *members = pieces->count > 1 ? pieces->members : NULL;
    uint32_t first = members ? pieces->starts[piece * pieces->chunk_count] : 0, count = 0;
    uint32_t end = members ? pieces->starts[(piece + 1) * pieces->chunk_count] : list->count;
    unsigned kinds = 0;
    arrresize(clusters->order, end - first);
    for (uint32_t i = first; i < end; i++) {
        uint32_t access = members ? members[i] : i;
        if (members && i + LOOK_AHEAD < end) {
            __builtin_prefetch(&list->accesses[members[i + LOOK_AHEAD]]);
            __builtin_prefetch(&list->positions[members[i + LOOK_AHEAD]]);
        }
        if (takes_part(list, access)) {
            clusters->order[count++] = (uint64_t)time_of(list, access) << 32 | access;
            kinds |= 1U << (4 * list->accesses[access].commuting_class + list->accesses[access].kind);
        }
    }
    /* Reads alone, or atomics of one class, are not worth sorting. */
    count = kinds == 1U << ACCESS_READ || kinds == 1U << ACCESS_ATOMIC ? 0 : count;
    sort_high_halves(clusters->order, count);
    arrresize(clusters->leaves, count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t access = (uint32_t)clusters->order[i], time = (uint32_t)(clusters->order[i] >> 32);
        clusters->leaves[i] = (struct leaf){list->accesses[access].begin, last_of(list, access), access, time, NEVER};
    }
    arrrelease(clusters->order);
    sort_wide(clusters->leaves, count);
    if (list->spaces)
        sort_records(clusters->leaves, count, sizeof(struct leaf), leaf_space, list);
    clusters->next = 0;
}

struct leaf *next_cluster(struct clusters *clusters, uint32_t *count)
{
    struct leaf *end = clusters->leaves + arrlenu(clusters->leaves);
    for (struct leaf *first = clusters->leaves + clusters->next, *leaf; first < end; first = leaf) {
        uint64_t last = first->last, space = leaf_space(first, clusters->list);
        for (leaf = first + 1; leaf < end && leaf->first <= last && leaf_space(leaf, clusters->list) == space; leaf++)
            last = GREATER(last, leaf->last);
        clusters->next = (uint32_t)(leaf - clusters->leaves);
        if ((*count = (uint32_t)(leaf - first)) > 1)
            return first;
    }
    arrrelease(clusters->leaves);
    return NULL;
}
