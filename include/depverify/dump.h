/*
 * Dumps of operators' values, in libdepverify-ops. They are taken while verify mode is on and a configuration is in
 * force: one given here, or the acl.json that the variable DEPVERIFY_DUMP names.
 *
 * Tensors go to .npy files under dump_path; statistics, alerts and the list of files go to the trace. Any call may come
 * from any thread and leaves errno alone. An int result is 0 or an errno value, with the cause on stderr.
 */
#ifndef DEPVERIFY_DUMP_H
#define DEPVERIFY_DUMP_H

#include <depverify/ops.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Configuration. It holds for single operators at once, and for a model from its next load. ---- */

/* A file or text like CANN's acl.json. A setting that has no effect gets a note on stderr. What CANN refuses is
 * refused, and then nothing changes. */
DEPV_API int depv_dump_configure_file(const char *path);
DEPV_API int depv_dump_configure_json(const char *text);

/* The common keys of that file, with its words as values. NULL or false leaves a key out; lists end with NULL. */
typedef struct depv_dump_options {
    const char *path;           /* dump_path */
    const char *mode;           /* dump_mode: "input", "output" or "all" */
    const char *steps;          /* dump_step, such as "0|5|10-20" */
    bool statistics;            /* "dump_data": "stats" */
    bool single_ops;            /* "dump_op_switch": "on" */
    bool overflow;              /* "dump_debug": "on" */
    const char *model;          /* model_name */
    const char *const *layers;  /* layer */
    const char *const *watched; /* watcher_nodes, with "dump_scene": "watcher" */
} depv_dump_options;

DEPV_API int depv_dump_configure(const depv_dump_options *options);

/* Ends all dumping. Returns the first failure of a dump since the last such call. */
DEPV_API int depv_dump_stop(void);

/* Copies from device memory, and returns 0 on success. It must not call anything in this header. */
typedef int depv_copy_function(void *context, void *host, uint64_t device_address, size_t size);

/* NULL, as at first, is memcpy. */
DEPV_API void depv_dump_set_copy(depv_copy_function *copy, void *context);

/* ---- Models. One that was never loaded or unloaded is loaded at its first use. ---- */

/* Puts the model under the current configuration, or under none. To reload it, call this again. */
DEPV_API int depv_model_load(const depv_model *model);
DEPV_API void depv_model_unload(const depv_model *model);

/* Ends a step. Call it before the graph's memory is freed or given to something else, since it ends the watching. */
DEPV_API void depv_model_end_graph(const depv_model *model);

/* ---- Operators ---- */

/* Runs an operator to its end. A result other than 0 is a fault, which the exception scenes dump. */
typedef int depv_kernel_function(void *context);

/* Records the operator, and runs the kernel between depv_dump_begin and depv_dump_end. The kernel always runs, also
 * while verify mode is off or compiled out, and its result is returned. */
DEPV_API int depv_run_op(const depv_op *op, depv_kernel_function *kernel, void *context);

/* For a runtime that records at launch and runs later: begin when the inputs are ready, and end when the outputs are.
 * The operator must stay as it is in between. The handle is NULL if there is nothing to do, which the end accepts. */
typedef struct depv_dump depv_dump;
DEPV_API depv_dump *depv_dump_begin(const depv_op *op);
DEPV_API void depv_dump_end(depv_dump *dump, int status);

/* How many overflows, overwrites and faults this process has seen. `depverify ops` lists them. */
DEPV_API uint64_t depv_dump_alerts(void);

/* ---- The rest is how the calls above cost nothing while verify mode is off. ---- */

#ifdef DEPVERIFY_DISABLE

#define DEPV_NOTHING_(type, call, parameters, arguments, result) \
    DEPV_INLINE type call parameters                             \
    {                                                            \
        (void)sizeof((call arguments, 0));                       \
        return result;                                           \
    }
/* clang-format off */
DEPV_NOTHING_(int, depv_dump_configure_file, (const char *p), (p), 0)
DEPV_NOTHING_(int, depv_dump_configure_json, (const char *t), (t), 0)
DEPV_NOTHING_(int, depv_dump_configure, (const depv_dump_options *o), (o), 0)
DEPV_NOTHING_(int, depv_dump_stop, (void), (), 0)
DEPV_NOTHING_(void, depv_dump_set_copy, (depv_copy_function *f, void *c), (f, c), )
DEPV_NOTHING_(int, depv_model_load, (const depv_model *m), (m), 0)
DEPV_NOTHING_(void, depv_model_unload, (const depv_model *m), (m), )
DEPV_NOTHING_(void, depv_model_end_graph, (const depv_model *m), (m), )
DEPV_NOTHING_(depv_dump *, depv_dump_begin, (const depv_op *o), (o), NULL)
DEPV_NOTHING_(void, depv_dump_end, (depv_dump *d, int s), (d, s), )
DEPV_NOTHING_(uint64_t, depv_dump_alerts, (void), (), 0)
DEPV_NOTHING_(int, depv_run_op, (const depv_op *o, depv_kernel_function *k, void *c), (o, k, c), k(c))
/* clang-format on */
#undef DEPV_NOTHING_

#else

DEPV_INLINE int depv_run_op_inline(const depv_op *op, depv_kernel_function *kernel, void *context)
{
    return DEPV_MAYBE_ON() ? depv_run_op(op, kernel, context) : kernel(context);
}

DEPV_INLINE depv_dump *depv_dump_begin_inline(const depv_op *op)
{
    return DEPV_MAYBE_ON() ? depv_dump_begin(op) : NULL;
}

DEPV_INLINE void depv_dump_end_inline(depv_dump *dump, int status)
{
    if (dump)
        depv_dump_end(dump, status);
}

#define depv_run_op(...) depv_run_op_inline(__VA_ARGS__)
#define depv_dump_begin(...) depv_dump_begin_inline(__VA_ARGS__)
#define depv_dump_end(...) depv_dump_end_inline(__VA_ARGS__)

#endif

#ifdef __cplusplus
}
#endif

#endif
