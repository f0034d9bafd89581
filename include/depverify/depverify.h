/*
 * The recorder: a runtime reports its edges and accesses here, and `depverify check` reads the trace.
 *
 * Verify mode is off until DEPVERIFY=1 or depv_open() switches it on; while it is off, a call is one load and a branch.
 * With DEPVERIFY_DISABLE defined, every call compiles to nothing and no library is needed.
 *
 * Any call may come from any thread and leaves errno alone. A row is in its file when the call returns. One that cannot
 * be written, or has an invalid argument, is counted as dropped, and that trace can never pass.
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
 * if the directory holds another process's trace. A refused call changes nothing.
 */
DEPV_API int depv_open(const char *run_dir);

/* Closes the trace and switches verify mode off. Returns 0, or the first error since depv_open(). */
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
    DEPV_ATOMIC /* a commutative update: two of them need no order */
} depv_access;

#define DEPV_MAX_DIMS 8

/* A tensor cut into tiles, which are numbered row-major. It may have up to UINT32_MAX of them. */
typedef struct depv_grid {
    uint32_t rank;
    uint64_t tensor_shape[DEPV_MAX_DIMS];
    uint64_t cell_shape[DEPV_MAX_DIMS];
} depv_grid;

DEPV_API void depv_record_cells(depv_task task, depv_access access, int32_t slot, const uint32_t *cells, size_t count);

/* Every cell that a box of elements touches; offset and shape have grid->rank entries. A slot has one grid. */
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

/* Some bytes of the allocation [begin, end), not known at this time. */
DEPV_API void depv_record_unknown_range(depv_task task, depv_access access, uint64_t begin, uint64_t end);

/* ---- Names. All but task labels carry over to later traces. Text is copied, and NULL stands for none. ---- */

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

/* Names the allocation [begin, end) for the accesses recorded until it is retired or another name overlaps it. */
DEPV_API void depv_name_range(uint64_t begin, uint64_t end, const char *name);
DEPV_API void depv_retire_range(uint64_t begin);

/* ---- Streams and events, with CUDA's and ACL's meaning. Ids are any 64-bit values and need no declaring. ---- */

/* Sets the calling thread's current device, which is 0 at first. */
DEPV_API void depv_set_device(int32_t device);

/* Starts a stream on the current device. Without this, the first launch, wait or record on it does. */
DEPV_API void depv_stream_create(uint64_t stream);

DEPV_API void depv_stream_launch(uint64_t stream, depv_task task);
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
#define depv_record_row(...) depv_record_row_inline(__VA_ARGS__)
#endif

#undef DEPV_GUARD

#ifdef __cplusplus
}
#endif

#endif
