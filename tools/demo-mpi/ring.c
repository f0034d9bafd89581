#include "ring.h"

#include <depverify/depverify.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

enum flag { FILLED, DRAINED, FLAG_COUNT };
enum action { SEND, RECEIVE, BARRIER };
enum { NAME_BYTES = 64, CHUNK_BYTES = CHUNK_VALUES * sizeof(int64_t) };

struct inbox {
    atomic_int flags[FLAG_COUNT];
    int64_t slots[INBOX_SLOTS][CHUNK_VALUES];
};

/* A send or a receive: it waits for one flag of an inbox, moves a chunk, and raises the other flag. */
struct transfer {
    enum action action;
    int step, owner;
    struct inbox *inbox;
    enum flag awaited, raised;
    int awaited_value; /* 0 for no wait */
    int64_t *slot, *chunk;
    bool adds;
};

static int right_of(const struct ring *ring)
{
    return (ring->rank + 1) % ring->size;
}

/* Each rank sees an inbox at another address, so its owner is what they all know it by. */
static uint64_t flag_id(int owner, enum flag flag)
{
    return (uint64_t)owner * FLAG_COUNT + flag;
}

static struct inbox *map_inbox(const struct ring *ring, int owner)
{
    struct inbox *inbox;
    MPI_Win_shared_query(ring->window, owner, &(MPI_Aint){0}, &(int){0}, &inbox);
    uintptr_t begin = (uintptr_t)inbox->slots, end = begin + sizeof inbox->slots;
    char name[NAME_BYTES];
    snprintf(name, sizeof name, "inbox of rank %d", owner);
    depv_share_range((uint64_t)owner, begin, end);
    depv_name_range(begin, end, name);
    for (enum flag flag = FILLED; flag < FLAG_COUNT; flag++) {
        snprintf(name, sizeof name, "%s flag of rank %d", flag == FILLED ? "filled" : "drained", owner);
        depv_share_signal(flag_id(owner, flag), flag_id(owner, flag));
        depv_name_signal(flag_id(owner, flag), name);
    }
    return inbox;
}

void ring_open(struct ring *ring, int64_t *values, struct bugs bugs)
{
    *ring = (struct ring){.bugs = bugs, .values = values};
    MPI_Comm_rank(MPI_COMM_WORLD, &ring->rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ring->size);
    depv_join_job("ring all-reduce", (uint32_t)ring->rank, (uint32_t)ring->size);
    depv_promise_order_first();
    depv_name_function(SEND, "send");
    depv_name_function(RECEIVE, "receive");
    depv_name_function(BARRIER, "barrier");

    MPI_Win_allocate_shared(sizeof(struct inbox), 1, MPI_INFO_NULL, MPI_COMM_WORLD, &ring->own, &ring->window);
    memset(ring->own, 0, sizeof *ring->own);
    ring->own = map_inbox(ring, ring->rank);
    ring->right = map_inbox(ring, right_of(ring));
    MPI_Barrier(MPI_COMM_WORLD);
}

void ring_close(struct ring *ring)
{
    MPI_Win_free(&ring->window);
}

/* In the first half of a round the chunks gather their sums, and in the second half the sums go round. */
static struct transfer plan_transfer(const struct ring *ring, int round, int index)
{
    int steps = steps_per_round(ring->size), turn = index / 2, step = round * steps + turn;
    bool sends = index % 2 == ring->bugs.receive_first;
    struct transfer transfer =
        sends ? (struct transfer){SEND, step, right_of(ring), ring->right, DRAINED, FILLED, step + 1 - INBOX_SLOTS}
              : (struct transfer){RECEIVE, step, ring->rank, ring->own, FILLED, DRAINED, step + 1};
    transfer.slot = transfer.inbox->slots[step % INBOX_SLOTS];
    transfer.chunk = ring->values + (size_t)((ring->rank + 2 * ring->size - turn - !sends) % ring->size) * CHUNK_VALUES;
    transfer.adds = turn < steps / 2;
    if (ring->bugs.dropped == (sends ? WAIT_FOR_SPACE : WAIT_FOR_DATA) && ring->bugs.dropped_rank == ring->rank &&
        ring->bugs.dropped_step == step)
        transfer.awaited_value = 0;
    return transfer;
}

static void report_transfer(struct transfer transfer)
{
    depv_task task = depv_next_task(transfer.action);
    char label[NAME_BYTES];
    snprintf(label, sizeof label, "step %d", transfer.step);
    DEPV_LABEL_TASK(task, label);
    depv_host_task(task);
    if (transfer.awaited_value > 0)
        depv_signal_wait(task, flag_id(transfer.owner, transfer.awaited), (uint64_t)transfer.awaited_value);
    uintptr_t slot = (uintptr_t)transfer.slot;
    depv_record_range(task, transfer.action == SEND ? DEPV_WRITE : DEPV_READ, slot, slot + CHUNK_BYTES);
    depv_signal_raise(task, flag_id(transfer.owner, transfer.raised), (uint64_t)transfer.step + 1);
}

static void run_transfer(struct transfer transfer)
{
    while (transfer.inbox->flags[transfer.awaited] < transfer.awaited_value)
        sched_yield();
    for (size_t i = 0; i < CHUNK_VALUES; i++) {
        if (transfer.action == SEND)
            transfer.slot[i] = transfer.chunk[i];
        else
            transfer.chunk[i] = transfer.slot[i] + (transfer.adds ? transfer.chunk[i] : 0);
    }
    transfer.inbox->flags[transfer.raised] = transfer.step + 1;
}

static void report_barrier(const struct ring *ring, int round)
{
    depv_task task = depv_next_task(BARRIER);
    uint64_t key = flag_id(ring->size, FILLED) + (uint64_t)round; /* past the flags' ids */
    char name[NAME_BYTES];
    snprintf(name, sizeof name, "barrier of round %d", round);
    depv_name_signal(key, name);
    depv_host_task(task);
    depv_rendezvous(task, key, (uint32_t)ring->size);
}

/* The whole round is reported before any of it runs, so that the trace of a rank that hangs shows what it still owed.
 */
void ring_all_reduce(const struct ring *ring, int round)
{
    int transfers = 2 * steps_per_round(ring->size);
    bool has_barrier = !ring->bugs.skip_barrier || ring->rank != ring->size - 1;
    for (int i = 0; i < transfers; i++)
        report_transfer(plan_transfer(ring, round, i));
    if (has_barrier)
        report_barrier(ring, round);

    for (int i = 0; i < transfers; i++)
        run_transfer(plan_transfer(ring, round, i));
    if (has_barrier)
        MPI_Barrier(MPI_COMM_WORLD);
}
