/*
 * The recorder: a runtime reports its edges and accesses here, and `depverify check` reads the trace.
 *
 * Verify mode is off until DEPVERIFY=1 or depv_open() switches it on; while it is off, a call is one load and a branch.
 * With DEPVERIFY_DISABLE defined, every call compiles to nothing and no library is needed.
 *
 * Any call may come from any thread and leaves errno alone. A row is in its file when the call returns. One that cannot
 * be written, or has an invalid argument, is counted as dropped with a line on stderr, and that trace can never pass.
 */
#ifndef DEPVERIFY_DEPVERIFY_H
#define DEPVERIFY_DEPVERIFY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A device compiler that needs a qualifier of its own on inline functions can define this. */
#ifndef DEPV_INLINE
#if defined(__CUDACC__) || defined(__HIPCC__)
#define DEPV_INLINE static inline __host__ __device__ __attribute__((always_inline, unused))
#else
#define DEPV_INLINE static inline __attribute__((always_inline, unused))
#endif
#endif

#ifdef DEPVERIFY_DISABLE
#define DEPV_API DEPV_INLINE
#else
#define DEPV_API __attribute__((visibility("default")))
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* ---- The switch ---- */

DEPV_API bool depv_enabled(void);

/*
 * Switches verify mode on and records into exactly run_dir, which is created with the first row. Another path closes
 * the current trace, and one that this process used before continues its trace. Returns 0 or an errno value: EEXIST
 * if the directory holds another process's trace. A refused call says so on stderr and changes nothing. Of two
 * processes that open one empty directory, the second to write a row records into a folder of its own within it.
 */
DEPV_API int depv_open(const char *run_dir);

/* Closes the trace and switches verify mode off. Returns 0, or the first error since depv_open(), also one of a late
 * write-back. */
DEPV_API int depv_close(void);

/* Copies the absolute path of the run directory, which may not exist yet. Returns 0, ERANGE, or ENOENT while off. */
DEPV_API int depv_run_dir(char *path, size_t size);

/* ---- Tasks and edges ---- */

/* Tasks are numbered in program order, each (func_idx, op_idx) once in a batch. */
typedef struct depv_task {
    uint32_t batch;    /* a new batch asserts a full barrier; a runtime without one keeps a single batch */
    uint32_t func_idx; /* function instance within the batch */
    uint32_t op_idx;   /* operation within the function, 0..65535 */
    int32_t func_key;  /* which function it is; used only for names */
} depv_task;

/* A fresh id in batch 0, for callers with no numbering of their own. One made while verify mode is off is invalid. */
DEPV_API depv_task depv_next_task(int32_t func_key);

/* Why the runtime added an edge. All kinds order alike. */
typedef enum depv_edge_kind {
    DEPV_EDGE_DEFAULT,
    DEPV_EDGE_PARTIAL,
    DEPV_EDGE_FULL_COVER,
    DEPV_EDGE_REUSE
} depv_edge_kind;

#define DEPV_NO_SLOT (-1)

/* The consumer starts only after the producer has finished. An edge into an earlier batch is invalid. */
DEPV_API void depv_record_edge(depv_task producer, depv_task consumer, depv_edge_kind kind, int32_t slot);

/* ---- Accesses to the cells of a slot. Slots are numbered from 0. Cells are never compared with bytes. ---- */

typedef enum depv_access {
    DEPV_READ,
    DEPV_WRITE,
    DEPV_ATOMIC, /* a commutative update: two of them need no order */
    /* At least one byte or cell of the region, but it is not known which. */
    DEPV_READ_SOME,
    DEPV_WRITE_SOME,
    DEPV_ATOMIC_SOME
} depv_access;

#define DEPV_MAX_DIMS 8

/* A tensor cut into tiles, which are numbered row-major. It may have up to UINT32_MAX of them. */
typedef struct depv_grid {
    uint32_t rank;
    uint64_t tensor_shape[DEPV_MAX_DIMS];
    uint64_t cell_shape[DEPV_MAX_DIMS];
} depv_grid;

DEPV_API void depv_record_cells(depv_task task, depv_access access, int32_t slot, const uint32_t *cells, size_t count);

/* Every cell that a box of elements touches; offset and shape have grid->rank entries. With two grids for one slot, the
 * trace cannot pass. */
DEPV_API void depv_record_region(depv_task task, depv_access access, int32_t slot, const depv_grid *grid,
                                 const uint64_t *offset, const uint64_t *shape);

/* Some cells of the slot, not known at this time. */
DEPV_API void depv_record_unknown_cells(depv_task task, depv_access access, int32_t slot);

/* ---- Accesses to bytes ---- */

/* A box in a row-major tensor of raw_shape elements that fills the bytes [base, end), at a bit or more each. */
typedef struct depv_view {
    uint64_t base;
    uint64_t end;
    uint32_t rank;
    uint64_t offset[DEPV_MAX_DIMS];
    uint64_t shape[DEPV_MAX_DIMS];
    uint64_t raw_shape[DEPV_MAX_DIMS];
} depv_view;

/* The bytes [begin, end). */
DEPV_API void depv_record_range(depv_task task, depv_access access, uint64_t begin, uint64_t end);

/* count runs of width bytes, each stride bytes after the last, as in a 2-D copy. */
DEPV_API void depv_record_strided(depv_task task, depv_access access, uint64_t begin, uint64_t width, uint64_t stride,
                                  uint64_t count);

DEPV_API void depv_record_view(depv_task task, depv_access access, const depv_view *view);

#define DEPV_MAX_TENSOR_DIMS 64

/*
 * A NumPy or PyTorch view whose first element is at `address`. Strides count elements, and may be negative, 0 or
 * overlapping; NULL stands for a dense row-major tensor. Rank 0 is one element.
 */
DEPV_API void depv_record_tensor(depv_task task, depv_access access, uint64_t address, uint64_t element_bytes,
                                 uint32_t rank, const uint64_t *shape, const int64_t *strides);

/* Some bytes of the allocation [begin, end), not known at this time. */
DEPV_API void depv_record_unknown_range(depv_task task, depv_access access, uint64_t begin, uint64_t end);

/* ---- Lifetimes. The task is a host task for cudaMalloc, and one on a stream for cudaMallocAsync. ---- */

#define DEPV_HOLDS_DATA 1u /* it may be read before it is written */
#define DEPV_GUARDED 2u    /* the allocator itself waits for the free of the bytes that it takes over */

/* An access belongs to the allocation that last held its address. Returns an id, or 0 if nothing was recorded. */
DEPV_API uint64_t depv_allocate(depv_task task, uint64_t begin, uint64_t end, const char *name, unsigned flags);
DEPV_API void depv_free(depv_task task, uint64_t begin);

/* The task needs this very allocation, as one that took its address earlier does. */
DEPV_API void depv_task_uses(depv_task task, uint64_t allocation);

/* ---- Signals, flags and locks. Ids are any 64-bit values. A wait may be reported before what it waits for. ---- */

/* A signal starts at 0 in each trace. A task adds to it or raises it when it finishes, and one that waits starts at
 * `value`. */
DEPV_API void depv_signal_add(depv_task task, uint64_t signal, uint64_t amount);
DEPV_API void depv_signal_raise(depv_task task, uint64_t signal, uint64_t value);
DEPV_API void depv_signal_wait(depv_task task, uint64_t signal, uint64_t value);

/* The k-th take reported follows the k-th set reported. A set must come after the take before it. */
DEPV_API void depv_flag_set(depv_task task, uint64_t flag);
DEPV_API void depv_flag_take(depv_task task, uint64_t flag);

/* A collective, or a send and its receive: each task finishes only when all the parties have started. */
DEPV_API void depv_rendezvous(depv_task task, uint64_t key, uint32_t parties);

/* Tasks that hold one lock never conflict, and are not ordered by it. */
DEPV_API void depv_task_holds(depv_task task, uint64_t lock);

/* ---- Ranks. Traces that name one job are checked as one. These calls hold for the current trace. ---- */

DEPV_API void depv_join_job(const char *job, uint32_t rank, uint32_t size);

/* Ranges that are shared under one key are the same memory, offset for offset. */
DEPV_API void depv_share_range(uint64_t key, uint64_t begin, uint64_t end);

/* Signals, flags or locks that are shared under one key are the same object. */
DEPV_API void depv_share_signal(uint64_t key, uint64_t id);

/* ---- What an integration cannot see, and what it can vouch for ---- */

typedef enum depv_gap {
    DEPV_GAP_ACCESSES, /* hazards stay errors */
    DEPV_GAP_ORDER     /* hazards become warnings */
} depv_gap;

/* Something went unseen. The trace cannot pass, and the report shows `why`. */
DEPV_API void depv_record_gap(depv_gap gap, const char *why);

/* Shown with each warning that rests on it. Both are clauses, such as "only a callback orders them". */
typedef struct depv_doubt {
    const char *reason;
    const char *remedy;
} depv_doubt;

/* An edge that may not exist: a conflict that only such edges order is a warning. */
DEPV_API void depv_record_uncertain_edge(depv_task producer, depv_task consumer, const depv_doubt *doubt);

/* An access to the bytes [begin, end) that may not happen: its hazards are warnings. */
DEPV_API void depv_record_uncertain_range(depv_task task, depv_access access, uint64_t begin, uint64_t end,
                                          const depv_doubt *doubt);

/*
 * Promises that this process reports a task's launch, the edges into it, its waits and its locks before its first
 * access. Its races then stay errors if it crashes or is killed.
 */
DEPV_API void depv_promise_order_first(void);

/* ---- Names. All but those of tasks carry over to later traces. Text is copied; NULL is none. ---- */

typedef enum depv_role {
    DEPV_ROLE_INPUT,
    DEPV_ROLE_OUTPUT,
    DEPV_ROLE_INOUT,
    DEPV_ROLE_INTERNAL /* starts out with no valid data, so a read before any write is a finding */
} depv_role;

DEPV_API void depv_name_slot(int32_t slot, const char *tensor_name, depv_role role);

/* Lets the checker report cells that lie past the grid. */
DEPV_API void depv_set_slot_grid(int32_t slot, const depv_grid *grid);

DEPV_API void depv_name_function(int32_t func_key, const char *name);

DEPV_API void depv_label_task(depv_task task, const char *label, const char *source_file, uint32_t source_line);
#define DEPV_LABEL_TASK(task, label) depv_label_task(task, label, __FILE__, __LINE__)

/* For a func_key that stands for a call site: one frame, innermost at depth 0, as an ELF file and an address in it. */
DEPV_API void depv_locate_function(int32_t func_key, uint32_t depth, const char *module, uint64_t offset);

/* Names the task's accesses of this kind within [begin, end), as in "argument 2 (out)". */
DEPV_API void depv_name_operand(depv_task task, depv_access access, uint64_t begin, uint64_t end, const char *name);

/* The name holds until the stream is retired. */
DEPV_API void depv_name_stream(uint64_t stream, const char *name);

/* Names a signal, a flag, a lock or a rendezvous. NULL keeps its name out of later traces. */
DEPV_API void depv_name_signal(uint64_t id, const char *name);

typedef enum depv_vocabulary {
    DEPV_VOCABULARY_DEFAULT, /* tasks, edges and streams */
    DEPV_VOCABULARY_OPENCL   /* commands, wait lists and queues */
} depv_vocabulary;

/* Whose words the findings in this process's traces use. */
DEPV_API void depv_set_vocabulary(depv_vocabulary vocabulary);

/* Names the allocation [begin, end) for the accesses recorded until it is retired or another name overlaps it. */
DEPV_API void depv_name_range(uint64_t begin, uint64_t end, const char *name);
DEPV_API void depv_retire_range(uint64_t begin);

/* ---- Streams and events, with CUDA's and ACL's meaning. Ids are any 64-bit values and need no declaring. ---- */

/* Stream 0 is the current device's default stream. This one is one for each thread and device. */
#define DEPV_STREAM_PER_THREAD UINT64_C(0xFFFFFFFFFFFFFFFE)

/* Sets the calling thread's current device, which is 0 at first. */
DEPV_API void depv_set_device(int32_t device);

/* Starts a stream on the current device, once until it is retired. Without this, the first launch, wait or record on it
 * does. */
DEPV_API void depv_stream_create(uint64_t stream);

/* Launches and host tasks go batch by batch: one in an earlier batch than the latest is invalid. */
DEPV_API void depv_stream_launch(uint64_t stream, depv_task task);

/* The task may overlap the stream's previous one, and follows the rest. The next ordinary launch follows both. */
DEPV_API void depv_stream_launch_early(uint64_t stream, depv_task task);

/* Work of the calling thread: it comes after all that the thread has waited for, and before all that it does later. */
DEPV_API void depv_host_task(depv_task task);

DEPV_API void depv_event_record(uint64_t event, uint64_t stream);

/* Binds to the event's latest record, and orders nothing if there is none. */
DEPV_API void depv_stream_wait(uint64_t stream, uint64_t event);

/* Each puts the work that it waited for before all that the calling thread gives to any stream from now on. */
DEPV_API void depv_stream_sync(uint64_t stream);
DEPV_API void depv_event_sync(uint64_t event);
DEPV_API void depv_device_sync(void);

/*
 * Another thread gains what a thread has waited for only through a hand-off. The channel stands for the mutex, queue or
 * thread join between them: a receive gains all that was sent on it before.
 */
DEPV_API void depv_handoff_send(uint64_t channel);
DEPV_API void depv_handoff_receive(uint64_t channel);

/* Each frees the id for reuse. A device sync still waits for the work of a retired stream. */
DEPV_API void depv_stream_retire(uint64_t stream);
DEPV_API void depv_event_retire(uint64_t event);
DEPV_API void depv_handoff_retire(uint64_t channel);

/* ---- A runtime's own tables, written beside the trace's files with the same guarantees ---- */

typedef struct depv_table {
    const char *file_name; /* letters, digits and _ - . only; starts with a letter and ends in .csv */
    const char *const *columns;
    size_t column_count;
} depv_table;

typedef enum depv_field_kind {
    DEPV_FIELD_EMPTY,
    DEPV_FIELD_TEXT,
    DEPV_FIELD_INT,
    DEPV_FIELD_UINT,
    DEPV_FIELD_HEX, /* of uint_value; a spreadsheet does not round it */
    DEPV_FIELD_REAL,
    DEPV_FIELD_LIST
} depv_field_kind;

typedef struct depv_field {
    depv_field_kind kind;
    union {
        const char *text;
        int64_t int_value;
        uint64_t uint_value;
        double real_value;
        const int64_t *list;
    };
    size_t list_length;
} depv_field;

/* fields has one entry per column. A file name keeps its columns for the life of the process. */
DEPV_API void depv_record_row(const depv_table *table, const depv_field *fields);

/* ---- The rest makes the calls above free while verify mode is off. Each of them is also a real symbol. ---- */

DEPV_INLINE depv_task depv_invalid_task(int32_t func_key)
{
    const depv_task task = {0, 0, UINT32_MAX, func_key};
    return task;
}

#ifdef DEPVERIFY_DISABLE

DEPV_INLINE bool depv_enabled(void)
{
    return false;
}

DEPV_INLINE int depv_open(const char *run_dir)
{
    (void)run_dir;
    return 0;
}

DEPV_INLINE int depv_close(void)
{
    return 0;
}

DEPV_INLINE int depv_run_dir(char *path, size_t size)
{
    (void)path;
    (void)size;
    return 2; /* ENOENT; a device compiler may lack <errno.h> */
}

DEPV_INLINE depv_task depv_next_task(int32_t func_key)
{
    return depv_invalid_task(func_key);
}

DEPV_INLINE uint64_t depv_allocate(depv_task task, uint64_t begin, uint64_t end, const char *name, unsigned flags)
{
    (void)sizeof(depv_allocate(task, begin, end, name, flags));
    return 0;
}

#define DEPV_GUARD(call, parameters, arguments) \
    DEPV_INLINE void call parameters            \
    {                                           \
        (void)sizeof((call arguments, 0));      \
    }

#else

/* 0 once verify mode is known to be off. */
extern DEPV_API int depv_maybe_on;
#define DEPV_MAYBE_ON() __builtin_expect(__atomic_load_n(&depv_maybe_on, __ATOMIC_RELAXED) != 0, 0)

DEPV_INLINE bool depv_enabled_inline(void)
{
    return DEPV_MAYBE_ON() && depv_enabled();
}

DEPV_INLINE depv_task depv_next_task_inline(int32_t func_key)
{
    return DEPV_MAYBE_ON() ? depv_next_task(func_key) : depv_invalid_task(func_key);
}

DEPV_INLINE uint64_t depv_allocate_inline(depv_task t, uint64_t b, uint64_t e, const char *n, unsigned f)
{
    return DEPV_MAYBE_ON() ? depv_allocate(t, b, e, n, f) : 0;
}

#define DEPV_GUARD(call, parameters, arguments) \
    DEPV_INLINE void call##_inline parameters   \
    {                                           \
        if (DEPV_MAYBE_ON())                    \
            call arguments;                     \
    }

#endif

/* clang-format off */
DEPV_GUARD(depv_record_edge, (depv_task p, depv_task c, depv_edge_kind k, int32_t s), (p, c, k, s))
DEPV_GUARD(depv_record_cells, (depv_task t, depv_access a, int32_t s, const uint32_t *c, size_t n), (t, a, s, c, n))
DEPV_GUARD(depv_record_region, (depv_task t, depv_access a, int32_t s, const depv_grid *g, const uint64_t *o,
                                const uint64_t *h), (t, a, s, g, o, h))
DEPV_GUARD(depv_record_unknown_cells, (depv_task t, depv_access a, int32_t s), (t, a, s))
DEPV_GUARD(depv_record_range, (depv_task t, depv_access a, uint64_t b, uint64_t e), (t, a, b, e))
DEPV_GUARD(depv_record_strided, (depv_task t, depv_access a, uint64_t b, uint64_t w, uint64_t s, uint64_t n),
           (t, a, b, w, s, n))
DEPV_GUARD(depv_record_view, (depv_task t, depv_access a, const depv_view *v), (t, a, v))
DEPV_GUARD(depv_record_unknown_range, (depv_task t, depv_access a, uint64_t b, uint64_t e), (t, a, b, e))
DEPV_GUARD(depv_name_slot, (int32_t s, const char *n, depv_role r), (s, n, r))
DEPV_GUARD(depv_set_slot_grid, (int32_t s, const depv_grid *g), (s, g))
DEPV_GUARD(depv_name_function, (int32_t k, const char *n), (k, n))
DEPV_GUARD(depv_label_task, (depv_task t, const char *l, const char *f, uint32_t n), (t, l, f, n))
DEPV_GUARD(depv_name_range, (uint64_t b, uint64_t e, const char *n), (b, e, n))
DEPV_GUARD(depv_retire_range, (uint64_t b), (b))
DEPV_GUARD(depv_stream_create, (uint64_t s), (s))
DEPV_GUARD(depv_stream_launch, (uint64_t s, depv_task t), (s, t))
DEPV_GUARD(depv_event_record, (uint64_t e, uint64_t s), (e, s))
DEPV_GUARD(depv_stream_wait, (uint64_t s, uint64_t e), (s, e))
DEPV_GUARD(depv_stream_sync, (uint64_t s), (s))
DEPV_GUARD(depv_event_sync, (uint64_t e), (e))
DEPV_GUARD(depv_device_sync, (void), ())
DEPV_GUARD(depv_handoff_send, (uint64_t c), (c))
DEPV_GUARD(depv_handoff_receive, (uint64_t c), (c))
DEPV_GUARD(depv_stream_retire, (uint64_t s), (s))
DEPV_GUARD(depv_event_retire, (uint64_t e), (e))
DEPV_GUARD(depv_handoff_retire, (uint64_t c), (c))
DEPV_GUARD(depv_record_tensor, (depv_task t, depv_access a, uint64_t b, uint64_t e, uint32_t r, const uint64_t *h,
                                const int64_t *s), (t, a, b, e, r, h, s))
DEPV_GUARD(depv_free, (depv_task t, uint64_t b), (t, b))
DEPV_GUARD(depv_task_uses, (depv_task t, uint64_t a), (t, a))
DEPV_GUARD(depv_signal_add, (depv_task t, uint64_t s, uint64_t v), (t, s, v))
DEPV_GUARD(depv_signal_raise, (depv_task t, uint64_t s, uint64_t v), (t, s, v))
DEPV_GUARD(depv_signal_wait, (depv_task t, uint64_t s, uint64_t v), (t, s, v))
DEPV_GUARD(depv_flag_set, (depv_task t, uint64_t f), (t, f))
DEPV_GUARD(depv_flag_take, (depv_task t, uint64_t f), (t, f))
DEPV_GUARD(depv_rendezvous, (depv_task t, uint64_t k, uint32_t p), (t, k, p))
DEPV_GUARD(depv_task_holds, (depv_task t, uint64_t l), (t, l))
DEPV_GUARD(depv_join_job, (const char *j, uint32_t r, uint32_t s), (j, r, s))
DEPV_GUARD(depv_share_range, (uint64_t k, uint64_t b, uint64_t e), (k, b, e))
DEPV_GUARD(depv_share_signal, (uint64_t k, uint64_t i), (k, i))
DEPV_GUARD(depv_record_gap, (depv_gap g, const char *w), (g, w))
DEPV_GUARD(depv_record_uncertain_edge, (depv_task p, depv_task c, const depv_doubt *d), (p, c, d))
DEPV_GUARD(depv_record_uncertain_range, (depv_task t, depv_access a, uint64_t b, uint64_t e, const depv_doubt *d),
           (t, a, b, e, d))
DEPV_GUARD(depv_promise_order_first, (void), ())
DEPV_GUARD(depv_locate_function, (int32_t k, uint32_t d, const char *m, uint64_t o), (k, d, m, o))
DEPV_GUARD(depv_name_operand, (depv_task t, depv_access a, uint64_t b, uint64_t e, const char *n), (t, a, b, e, n))
DEPV_GUARD(depv_name_stream, (uint64_t s, const char *n), (s, n))
DEPV_GUARD(depv_name_signal, (uint64_t i, const char *n), (i, n))
DEPV_GUARD(depv_set_vocabulary, (depv_vocabulary v), (v))
DEPV_GUARD(depv_stream_launch_early, (uint64_t s, depv_task t), (s, t))
DEPV_GUARD(depv_host_task, (depv_task t), (t))
DEPV_GUARD(depv_record_row, (const depv_table *t, const depv_field *f), (t, f))
/* clang-format on */

#ifdef DEPVERIFY_DISABLE
DEPV_GUARD(depv_set_device, (int32_t d), (d))
#elif !defined(DEPV_BUILDING_RECORDER)
/* depv_set_device() is not here: a device that is set while verify mode is off still holds once it is on. */
#define depv_enabled() depv_enabled_inline()
#define depv_record_edge(...) depv_record_edge_inline(__VA_ARGS__)
#define depv_record_cells(...) depv_record_cells_inline(__VA_ARGS__)
#define depv_record_region(...) depv_record_region_inline(__VA_ARGS__)
#define depv_record_unknown_cells(...) depv_record_unknown_cells_inline(__VA_ARGS__)
#define depv_record_range(...) depv_record_range_inline(__VA_ARGS__)
#define depv_record_strided(...) depv_record_strided_inline(__VA_ARGS__)
#define depv_record_view(...) depv_record_view_inline(__VA_ARGS__)
#define depv_record_unknown_range(...) depv_record_unknown_range_inline(__VA_ARGS__)
#define depv_name_slot(...) depv_name_slot_inline(__VA_ARGS__)
#define depv_set_slot_grid(...) depv_set_slot_grid_inline(__VA_ARGS__)
#define depv_name_function(...) depv_name_function_inline(__VA_ARGS__)
#define depv_label_task(...) depv_label_task_inline(__VA_ARGS__)
#define depv_name_range(...) depv_name_range_inline(__VA_ARGS__)
#define depv_retire_range(...) depv_retire_range_inline(__VA_ARGS__)
#define depv_stream_create(...) depv_stream_create_inline(__VA_ARGS__)
#define depv_stream_launch(...) depv_stream_launch_inline(__VA_ARGS__)
#define depv_event_record(...) depv_event_record_inline(__VA_ARGS__)
#define depv_stream_wait(...) depv_stream_wait_inline(__VA_ARGS__)
#define depv_stream_sync(...) depv_stream_sync_inline(__VA_ARGS__)
#define depv_event_sync(...) depv_event_sync_inline(__VA_ARGS__)
#define depv_device_sync(...) depv_device_sync_inline(__VA_ARGS__)
#define depv_handoff_send(...) depv_handoff_send_inline(__VA_ARGS__)
#define depv_handoff_receive(...) depv_handoff_receive_inline(__VA_ARGS__)
#define depv_stream_retire(...) depv_stream_retire_inline(__VA_ARGS__)
#define depv_event_retire(...) depv_event_retire_inline(__VA_ARGS__)
#define depv_handoff_retire(...) depv_handoff_retire_inline(__VA_ARGS__)
#define depv_next_task(...) depv_next_task_inline(__VA_ARGS__)
#define depv_allocate(...) depv_allocate_inline(__VA_ARGS__)
#define depv_record_tensor(...) depv_record_tensor_inline(__VA_ARGS__)
#define depv_free(...) depv_free_inline(__VA_ARGS__)
#define depv_task_uses(...) depv_task_uses_inline(__VA_ARGS__)
#define depv_signal_add(...) depv_signal_add_inline(__VA_ARGS__)
#define depv_signal_raise(...) depv_signal_raise_inline(__VA_ARGS__)
#define depv_signal_wait(...) depv_signal_wait_inline(__VA_ARGS__)
#define depv_flag_set(...) depv_flag_set_inline(__VA_ARGS__)
#define depv_flag_take(...) depv_flag_take_inline(__VA_ARGS__)
#define depv_rendezvous(...) depv_rendezvous_inline(__VA_ARGS__)
#define depv_task_holds(...) depv_task_holds_inline(__VA_ARGS__)
#define depv_join_job(...) depv_join_job_inline(__VA_ARGS__)
#define depv_share_range(...) depv_share_range_inline(__VA_ARGS__)
#define depv_share_signal(...) depv_share_signal_inline(__VA_ARGS__)
#define depv_record_gap(...) depv_record_gap_inline(__VA_ARGS__)
#define depv_record_uncertain_edge(...) depv_record_uncertain_edge_inline(__VA_ARGS__)
#define depv_record_uncertain_range(...) depv_record_uncertain_range_inline(__VA_ARGS__)
#define depv_promise_order_first(...) depv_promise_order_first_inline(__VA_ARGS__)
#define depv_locate_function(...) depv_locate_function_inline(__VA_ARGS__)
#define depv_name_operand(...) depv_name_operand_inline(__VA_ARGS__)
#define depv_name_stream(...) depv_name_stream_inline(__VA_ARGS__)
#define depv_name_signal(...) depv_name_signal_inline(__VA_ARGS__)
#define depv_set_vocabulary(...) depv_set_vocabulary_inline(__VA_ARGS__)
#define depv_stream_launch_early(...) depv_stream_launch_early_inline(__VA_ARGS__)
#define depv_host_task(...) depv_host_task_inline(__VA_ARGS__)
#define depv_record_row(...) depv_record_row_inline(__VA_ARGS__)
#endif

#undef DEPV_GUARD

#ifdef __cplusplus
}
#endif

#endif
