/* The operator tables of a trace, their columns and their words, stated once for writer and reader. */
#ifndef DEPVERIFY_FORMAT_OP_FORMAT_H
#define DEPVERIFY_FORMAT_OP_FORMAT_H

#include "format/format.h"

/* Addresses are written as 0x and hex digits, which a spreadsheet does not round. What is not known is left empty. */

/* clang-format off */

/* One row per task. streamId to threadId are the device's own ids. */
#define OP_COLUMNS(X) \
    X(OP_SEQ, "seqNo") X(OP_TASK, "taskId") X(OP_NAME, "opName") X(OP_TYPE, "opType") X(OP_KERNEL, "kernelName") \
    X(OP_MODEL, "modelName") X(OP_MODEL_ID, "modelId") X(OP_DEVICE, "deviceId") X(OP_STREAM, "streamId") \
    X(OP_DEVICE_TASK, "deviceTaskId") X(OP_CONTEXT, "contextId") X(OP_THREAD, "threadId") X(OP_CORE, "coreType") \
    X(OP_BLOCKS, "blockDim") X(OP_FILE, "opFileName") X(OP_FUNCTION, "opFuncName") \
    X(OP_CHECK_FUNCTION, "checkSupportedFunc") X(OP_PATTERN, "pattern") X(OP_FUSION, "fusion") \
    X(OP_L1_SPACE, "l1Space") X(OP_L1_TYPES, "l1FusionType") \
    X(OP_TASK_TYPE, "taskType") X(OP_WRAPS, "taskIdWraps") X(OP_MIX_BLOCKS, "mixBlockDim") X(OP_HF32, "hf32") \
    X(OP_STATE, "opState") X(OP_HOST_THREAD, "hostThreadId")
DECLARE_FILE(dv_op_file, OP_COLUMNS);

/* One row per argument. Its memory row, if it has one, has the address as its base. */
#define TENSOR_COLUMNS(X) \
    X(TENSOR_SEQ, "seqNo") X(TENSOR_TASK, "taskId") X(TENSOR_IO, "io") X(TENSOR_INDEX, "index") \
    X(TENSOR_NAME, "tensorName") X(TENSOR_TYPE, "dataType") X(TENSOR_FORMAT, "format") X(TENSOR_SHAPE, "shape") \
    X(TENSOR_ADDRESS, "address") X(TENSOR_SIZE, "size") X(TENSOR_MEMORY, "memory") \
    X(TENSOR_SLICE_OFFSET, "sliceOffset") X(TENSOR_VALID_SHAPE, "validShape") \
    X(TENSOR_C0, "c0") X(TENSOR_ORIGIN_TYPE, "originDataType") X(TENSOR_ORIGIN_FORMAT, "originFormat") \
    X(TENSOR_ORIGIN_SHAPE, "originShape") \
    X(TENSOR_PARAMETER, "parameter") X(TENSOR_SLOT, "argSlot") X(TENSOR_REFERS_TO, "refersTo") \
    X(TENSOR_GRAPH_INPUT, "graphInput") X(TENSOR_ORIGIN_OP, "originOpName") X(TENSOR_ORIGIN_INDEX, "originIndex") \
    X(TENSOR_SHAPE_TYPE, "shapeType") X(TENSOR_L1_WORKSPACE, "l1WorkspaceFlag") X(TENSOR_SGT_SHAPE, "sgtSliceShape")
DECLARE_FILE(dv_tensor_file, TENSOR_COLUMNS);

/* One row per .npy file. */
#define DUMPED_COLUMNS(X) \
    X(DUMPED_SEQ, "seqNo") X(DUMPED_TASK, "taskId") X(DUMPED_OP_NAME, "opName") X(DUMPED_STEP, "step") \
    X(DUMPED_IO, "io") X(DUMPED_INDEX, "index") X(DUMPED_PATH, "file")
DECLARE_FILE(dv_dumped_file, DUMPED_COLUMNS);

/* Which execution, then CANN's own columns. */
#define STATISTIC_COLUMNS(X) \
    X(STATISTIC_SEQ, "seqNo") X(STATISTIC_TASK, "taskId") X(STATISTIC_OP_TYPE, "Op Type") \
    X(STATISTIC_OP_NAME, "Op Name") X(STATISTIC_DEVICE_TASK, "Task ID") X(STATISTIC_STREAM, "Stream ID") \
    X(STATISTIC_STEP, "Step") X(STATISTIC_IO, "Input/Output") X(STATISTIC_INDEX, "Index") \
    X(STATISTIC_SIZE, "Data Size") X(STATISTIC_TYPE, "Data Type") X(STATISTIC_FORMAT, "Format") \
    X(STATISTIC_SHAPE, "Shape") X(STATISTIC_MAX, "Max Value") X(STATISTIC_MIN, "Min Value") \
    X(STATISTIC_MEAN, "Avg Value") X(STATISTIC_COUNT, "Count") X(STATISTIC_NANS, "Nan Count") \
    X(STATISTIC_NEGATIVE_INFS, "Negative Inf Count") X(STATISTIC_POSITIVE_INFS, "Positive Inf Count") \
    X(STATISTIC_L2_NORM, "l2norm")
DECLARE_FILE(dv_statistic_file, STATISTIC_COLUMNS);

/* What a dump saw in the values. Alerts are numbered from 0 in the order in which they were raised. */
#define ALERT_COLUMNS(X) \
    X(ALERT_SEQ, "seqNo") X(ALERT_TASK, "taskId") X(ALERT_NUMBER, "alertNo") X(ALERT_KIND, "kind") \
    X(ALERT_OP_NAME, "opName") X(ALERT_STEP, "step") X(ALERT_MESSAGE, "message")
DECLARE_FILE(dv_alert_file, ALERT_COLUMNS);

/* Written by an import alone. The first has one row, and marks the run as one that holds no addresses. */
#define IMPORT_COLUMNS(X) X(IMPORT_TOOL, "tool") X(IMPORT_SOURCE, "source")
DECLARE_FILE(dv_import_file, IMPORT_COLUMNS);

/* One row per original operator of a fused one. The sizes are those of the fused operator. */
#define FUSED_COLUMNS(X) \
    X(FUSED_OP_NAME, "opName") X(FUSED_ORIGINAL, "originOpName") X(FUSED_INPUT, "inputBytes") \
    X(FUSED_OUTPUT, "outputBytes") X(FUSED_WEIGHT, "weightBytes") X(FUSED_WORKSPACE, "workspaceBytes") \
    X(FUSED_TOTAL, "totalBytes")
DECLARE_FILE(dv_fused_file, FUSED_COLUMNS);

#define MODEL_COLUMNS(X) X(MODEL_NAME, "modelName") X(MODEL_ID, "modelId") X(MODEL_GRAPH, "graphId")
DECLARE_FILE(dv_model_file, MODEL_COLUMNS);

#define ALLOCATION_COLUMNS(X) \
    X(ALLOCATION_OP_NAME, "opName") X(ALLOCATION_ADDRESS, "address") X(ALLOCATION_SIZE, "size") \
    X(ALLOCATION_USED, "totalAllocated") X(ALLOCATION_RESERVED, "totalReserved") X(ALLOCATION_DEVICE, "deviceId") \
    X(ALLOCATION_DEVICE_TYPE, "deviceType")
DECLARE_FILE(dv_allocation_file, ALLOCATION_COLUMNS);

#define WORKER_COLUMNS(X) X(WORKER_PARENT, "hostThreadId") X(WORKER_THREAD, "workerThreadId")
DECLARE_FILE(dv_worker_file, WORKER_COLUMNS);

/* clang-format on */

/* All of the above, ending with NULL. */
enum { OPERATOR_TABLE, TENSOR_TABLE }; /* the first two */
extern const struct file_format *const dv_op_files[];

/* Each list of words is in the order of its enum, here or in the public header, and ends with NULL. */
enum tensor_io { IO_INPUT, IO_OUTPUT, IO_WORKSPACE, IO_COUNT };
extern const char *const dv_io_words[];
extern const char *const dv_memory_kind_words[];
extern const char *const dv_parameter_words[];
extern const char *const dv_fusion_words[];
extern const char *const dv_shape_type_words[];

enum alert_kind { ALERT_OVERFLOW, ALERT_OVERWRITE, ALERT_IN_PLACE, ALERT_FAULT };
extern const char *const dv_alert_words[];

#endif
