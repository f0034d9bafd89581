/*
 * A ring all-reduce through shared memory. In each step, a rank puts one chunk into a slot of its right neighbour's
 * inbox, and takes one from its own. Two flags beside each inbox count the steps that have filled and drained it.
 */
#ifndef DEMO_RING_H
#define DEMO_RING_H

#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>

enum { CHUNK_VALUES = 64, INBOX_SLOTS = 2 };

/* A receive waits for data, and a send for space. */
enum wait_kind { WAIT_NONE, WAIT_FOR_DATA, WAIT_FOR_SPACE };

struct bugs {
    enum wait_kind dropped;
    int dropped_rank, dropped_step;
    bool receive_first; /* on every rank */
    bool skip_barrier;  /* on the last rank */
};

struct ring {
    int rank, size;
    struct bugs bugs;
    MPI_Win window;
    struct inbox *own, *right;
    int64_t *values; /* a chunk for each rank */
};

/* Every rank calls each of these. */
void ring_open(struct ring *ring, int64_t *values, struct bugs bugs);
/* Leaves the sum of all ranks' values in each rank's, and ends with a barrier. Rounds count from 0. */
void ring_all_reduce(const struct ring *ring, int round);
void ring_close(struct ring *ring);

static inline int steps_per_round(int ranks)
{
    return 2 * (ranks - 1);
}

#endif
