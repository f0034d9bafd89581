/* The terms in which an operator is described. Data types and formats have the numbers of CANN's GE. */
#ifndef DEPVERIFY_OP_TYPES_H
#define DEPVERIFY_OP_TYPES_H

#include <depverify/depverify.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* clang-format off */
enum {
    DEPV_DT_FLOAT, DEPV_DT_FLOAT16, DEPV_DT_INT8, DEPV_DT_INT32, DEPV_DT_UINT8,
    DEPV_DT_INT16 = 6, DEPV_DT_UINT16, DEPV_DT_UINT32, DEPV_DT_INT64, DEPV_DT_UINT64, DEPV_DT_DOUBLE, DEPV_DT_BOOL,
    DEPV_DT_STRING, DEPV_DT_DUAL_SUB_INT8, DEPV_DT_DUAL_SUB_UINT8, DEPV_DT_COMPLEX64, DEPV_DT_COMPLEX128,
    DEPV_DT_QINT8, DEPV_DT_QINT16, DEPV_DT_QINT32, DEPV_DT_QUINT8, DEPV_DT_QUINT16, DEPV_DT_RESOURCE,
    DEPV_DT_STRING_REF, DEPV_DT_DUAL, DEPV_DT_VARIANT, DEPV_DT_BF16, DEPV_DT_UNDEFINED, DEPV_DT_INT4, DEPV_DT_UINT1,
    DEPV_DT_INT2, DEPV_DT_UINT2, DEPV_DT_COMPLEX32, DEPV_DT_HIFLOAT8, DEPV_DT_FLOAT8_E5M2, DEPV_DT_FLOAT8_E4M3FN,
    DEPV_DT_FLOAT8_E8M0, DEPV_DT_FLOAT6_E3M2, DEPV_DT_FLOAT6_E2M3, DEPV_DT_FLOAT4_E2M1, DEPV_DT_FLOAT4_E1M2,
    DEPV_DT_HIFLOAT4
};

/* The common formats. Any of GE's format words will do, with its sub-format in bits 8-23 and C0 code in bits 24-27. */
enum {
    DEPV_FORMAT_NCHW, DEPV_FORMAT_NHWC, DEPV_FORMAT_ND, DEPV_FORMAT_NC1HWC0, DEPV_FORMAT_FRACTAL_Z,
    DEPV_FORMAT_HWCN = 16, DEPV_FORMAT_NDHWC = 27, DEPV_FORMAT_FRACTAL_NZ = 29, DEPV_FORMAT_NCDHW,
    DEPV_FORMAT_NDC1HWC0 = 32, DEPV_FORMAT_FRACTAL_Z_3D
};
/* clang-format on */

/* L1 and UB are on the chip, where each core has its own: such tensors are described, but not checked or dumped. */
typedef enum depv_memory { DEPV_MEMORY_DDR, DEPV_MEMORY_L1, DEPV_MEMORY_L2, DEPV_MEMORY_UB } depv_memory;

typedef enum depv_parameter {
    DEPV_PARAMETER_REQUIRED,
    DEPV_PARAMETER_OPTIONAL,
    DEPV_PARAMETER_LIST,      /* the first tensor of a dynamic list */
    DEPV_PARAMETER_LIST_NEXT, /* a further one */
    DEPV_PARAMETER_ABSENT     /* optional and not given: it keeps its index and touches nothing */
} depv_parameter;

enum { DEPV_OP_MAX_RANK = 8, DEPV_RECENT_OPS = 32768 };

typedef struct depv_dims {
    uint32_t rank;
    int64_t dims[DEPV_OP_MAX_RANK];
} depv_dims;

/* An initializer that counts its dimensions: .shape = DEPV_DIMS(4, 8) */
/* clang-format off */
#define DEPV_DIMS(...) {DEPV_NINTH_(__VA_ARGS__, 8, 7, 6, 5, 4, 3, 2, 1, 0), {__VA_ARGS__}}
#define DEPV_NINTH_(a, b, c, d, e, f, g, h, ninth, ...) ninth
/* clang-format on */

/* An input, output or workspace. Start from zero and set what is known; a workspace needs only address and size. */
typedef struct depv_tensor {
    const char *name;
    uint32_t type;    /* DEPV_DT_*; DEPV_DT_UNDEFINED for plain bytes */
    uint32_t format;  /* DEPV_FORMAT_* */
    depv_dims shape;  /* as stored, row-major; a negative dimension is unknown */
    uint64_t address; /* of the whole tensor, also when sliced */
    uint64_t size;    /* bytes, perhaps with padding; 0 takes it from shape and type. With rank 0, all of it is data */
    depv_memory memory;
    depv_parameter parameter;
    bool atomic; /* an output that is updated with commutative atomics */

    /* The window that the operator touches, in the dimensions of `shape`. Rank 0 is from the start, or to the end. */
    depv_dims slice_offset;
    depv_dims valid_shape;

    /* "OP:input:N" or "OP:output:N": this is that tensor of the model's latest recorded operator of that name, and
     * takes its type, format, shapes, address, size and memory. The window stays this tensor's own. That operator
     * must be among the last DEPV_RECENT_OPS names recorded, or else declared: see depv_declare_op. */
    const char *refers_to;
    /* On an input: the name of the graph input (Data node) that feeds it, which has no task of its own. */
    const char *graph_input;

    /* As the framework gave it, before the compiler changed layouts and fused operators. */
    uint32_t origin_type;
    uint32_t origin_format;
    depv_dims origin_shape;
    const char *origin_op;
    uint32_t origin_index;

    /* The fusion engine's attributes, which are only shown. */
    bool shape_is_tuple;
    int64_t l1_workspace_flag;
    depv_dims sgt_slice_shape;
} depv_tensor;

typedef struct depv_model {
    const char *name;
    uint32_t id; /* tells it from the other models that are loaded */

    /* For dumps. A configuration may name the model by any of its three names. */
    const char *om_name;
    const char *graph_name;
    /* Device addresses of 64-bit counters, or 0. The step is *global_step * (*loop_per_iter + 1) + *loop_cond.
     * Without global_step, it is the count of depv_model_end_graph calls since the model was loaded. */
    uint64_t global_step, loop_per_iter, loop_cond;
} depv_model;

/* For a runtime that numbers its tasks as GE does. */
typedef struct depv_device_ids {
    uint32_t device, stream, task, context, thread;
} depv_device_ids;

enum { DEPV_FUSION_L1 = 1, DEPV_FUSION_L2 = 2 };

/* One launch. Start from zero and set what is known. Nothing is kept after a call returns. */
typedef struct depv_op {
    depv_task task;
    const char *name;
    const char *type;
    const char *kernel;
    const depv_model *model; /* NULL for an operator that is launched singly */
    depv_device_ids ids;
    const char *core; /* such as "AI_CORE" */
    uint32_t blocks;

    const depv_tensor *inputs;
    size_t input_count;
    const depv_tensor *outputs;
    size_t output_count;
    const depv_tensor *workspaces;
    size_t workspace_count;

    /* The kernel's argument table in host memory, or NULL: a slot for each input that is not absent, then for each
     * output, then for each workspace. A slot overrides the tensor's own address, and further slots are not read.
     * A workspace with neither slot nor address is taken to be unused. */
    const uint64_t *args;
    size_t arg_count;
    /* NULL, or for each of the slots above, the one that really holds the address; -1 for none. */
    const int32_t *slot_map;

    /* The fusion engine's attributes, which are only shown. */
    const char *op_file, *op_function, *check_function, *pattern;
    uint32_t fusion;  /* DEPV_FUSION_* bits */
    int64_t l1_space; /* shown as -1 without DEPV_FUSION_L1 */
    depv_dims l1_fusion_types;
} depv_op;

#endif
