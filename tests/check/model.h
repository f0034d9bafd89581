/* Random traces, and a brute-force reading of the rules that shares no code with the checker. */
#ifndef DEPVERIFY_TESTS_CHECK_MODEL_H
#define DEPVERIFY_TESTS_CHECK_MODEL_H

#include <stdbool.h>
#include <stdint.h>

enum {
    MODEL_TASKS = 3000,
    MODEL_ACCESSES = 6000,
    MODEL_EDGES = 30000,
    MODEL_PLACES = 512,
    MODEL_SLOTS = 3,
    MODEL_LOCKS = 3,
    MODEL_LABELS = 6,
    MODEL_MEMORY = -1
};
/* Slot 0 is INTERNAL, slot 1 INPUT, and slot 2 has no role. */

struct model_access {
    int task, slot;
    char kind;
    bool unknown;                       /* it touches some part of its places */
    bool uncertain;                     /* it may not happen */
    bool is_plain;                      /* one region, whose runs lie apart */
    uint64_t places[MODEL_PLACES / 64]; /* the cells or bytes that it touches */
    char region[160];                   /* the row's fields that say so */
};

/* Tasks are numbered in an order that every edge follows. Their ids need not be. */
struct model {
    uint64_t random;
    int task_count, edge_count, access_count;
    int64_t ids[MODEL_TASKS];
    unsigned locks[MODEL_TASKS]; /* a bit for each that it holds */
    char labels[MODEL_TASKS];    /* a letter, or 0 */
    struct model_edge {
        int from, to;
        bool on_stream, uncertain;
    } edges[MODEL_EDGES];
    struct model_access accesses[MODEL_ACCESSES];

    /* From model_solve. */
    int positions[MODEL_TASKS];
    uint64_t reached[2][MODEL_TASKS][MODEL_TASKS / 64 + 1]; /* without the uncertain edges, and with them */
};

int model_below(struct model *model, int bound);
void model_start(struct model *model, uint64_t seed, int task_count, bool shuffles_ids);
struct model_edge *model_add_edge(struct model *model, int from, int to, bool on_stream);
struct model_access *model_add_cells(struct model *model, int task, char kind, int slot, const int *cells, int count);
/* A box of a tensor at byte `base`, whose elements have `bits` bits. */
struct model_access *model_add_view(struct model *model, int task, char kind, int base, int bits, int rank,
                                    const int *offset, const int *shape, const int *raw_shape);
/* Strides are in elements, and may interleave. */
struct model_access *model_add_tensor(struct model *model, int task, char kind, int base, int bytes, int rank,
                                      const int *shape, const int *strides);
void model_add_random_access(struct model *model, int task, bool may_be_in_doubt);

/* Writes the trace with its rows in a random order. */
void model_write(struct model *model, const char *run_dir);

/* Works out replay order and reachability. Edges added since may go against the numbering, but not round. */
void model_solve(struct model *model);
bool model_ordered(const struct model *model, int a, int b, bool by_uncertain_edges);
bool model_conflict(const struct model *model, const struct model_access *a, const struct model_access *b);
bool model_covers(const struct model_access *outer, const struct model_access *inner);
bool model_reads_unwritten(const struct model *model, int task);
int model_task(const struct model *model, int64_t id);

#endif
