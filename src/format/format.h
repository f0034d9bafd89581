/* The files of a trace, their columns and their words, stated once for writer and reader. */
#ifndef DEPVERIFY_FORMAT_FORMAT_H
#define DEPVERIFY_FORMAT_FORMAT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define DUMP_FOLDER "dep_verify_dump"
/* `depverify run` names a folder here, in which the recorder links each run directory that lies elsewhere. */
#define LINKS_VARIABLE "DEPVERIFY_LINKS"
/* A file in that folder. The recorder empties it if a trace can be neither written nor linked there. */
#define LOSS_MARKER ".no-trace-lost"

enum {
    FORMAT_VERSION = 1,
    OP_BITS = 16, /* taskId = funcIdx << OP_BITS | opIdx */
    MAX_DIMS = 8,
    NO_SLOT = -1,
};

/* Join points have ids from -1 down to this. */
#define MIN_TASK_ID (-(INT64_C(1) << 47))
#define MAX_TASK_ID ((INT64_C(1) << 48) - 1)
#define MAX_FIELD_BYTES ((size_t)256 << 20)

enum { SPREADSHEET_ROWS = 1 << 20 };
/* Without it, Excel reads a CSV file in the local code page. */
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

struct file_format {
    const char *name;
    const char *const *columns;
    size_t column_count;
};

/* Each file has a list X(enumerator, "header"), from which these make its column enum and its file_format. */
#define COLUMN_ENUMERATOR(enumerator, header) enumerator,
#define COLUMN_HEADER(enumerator, header) header,
#define DECLARE_FILE(variable, columns)  \
    enum { columns(COLUMN_ENUMERATOR) }; \
    extern const struct file_format variable
#define DEFINE_FILE(variable, name, columns)                                  \
    static const char *const variable##_headers[] = {columns(COLUMN_HEADER)}; \
    const struct file_format variable = {name, variable##_headers, sizeof variable##_headers / sizeof(char *)}

/* clang-format off */

/* Written by the recorder and by PyPTO. */
#define CELL_COLUMNS(X) \
    X(CELL_SEQ, "seqNo") X(CELL_SLOT, "slotIdx") X(CELL_FUNC, "funcIdx") X(CELL_OP, "opIdx") X(CELL_TASK, "taskId") \
    X(CELL_ACCESS, "accessType") X(CELL_LIST, "cellIdxList") X(CELL_CONCRETE, "allConcrete")
DECLARE_FILE(dv_cell_file, CELL_COLUMNS);

#define EDGE_COLUMNS(X) \
    X(EDGE_KIND, "stitchKind") X(EDGE_SLOT, "slotIdx") \
    X(EDGE_FROM_KEY, "producerFuncKey") X(EDGE_FROM_FUNC, "producerFuncIdx") X(EDGE_FROM_OP, "producerOpIdx") \
    X(EDGE_FROM_TASK, "producerTaskId") \
    X(EDGE_TO_KEY, "consumerFuncKey") X(EDGE_TO_FUNC, "consumerFuncIdx") X(EDGE_TO_OP, "consumerOpIdx") \
    X(EDGE_TO_TASK, "consumerTaskId") X(EDGE_SEQ, "seqNo")
DECLARE_FILE(dv_edge_file, EDGE_COLUMNS);

#define MEMORY_COLUMNS(X) \
    X(MEMORY_SEQ, "seqNo") X(MEMORY_FUNC, "funcIdx") X(MEMORY_OP, "opIdx") X(MEMORY_TASK, "taskId") \
    X(MEMORY_KEY, "rootIndex") X(MEMORY_ACCESS, "accessType") X(MEMORY_BASE, "base") X(MEMORY_END, "end") \
    X(MEMORY_OFFSET, "offset") X(MEMORY_SHAPE, "shape") X(MEMORY_RAW_SHAPE, "rawShape") \
    X(MEMORY_LOCATION, "location") X(MEMORY_CONCRETE, "allConcrete") X(MEMORY_TENSOR, "rawMagic")
DECLARE_FILE(dv_memory_file, MEMORY_COLUMNS);

#define SLOT_COLUMNS(X) \
    X(SLOT_FRONTEND, "frontendSlotIdx") X(SLOT_RUNTIME, "runtimeSlotIdx") X(SLOT_ROLE, "slotRole") \
    X(SLOT_TENSOR, "tensorName") X(SLOT_FUNC_NAME, "funcRawName")
DECLARE_FILE(dv_slot_file, SLOT_COLUMNS);

#define GRID_COLUMNS(X) \
    X(GRID_SLOT, "slotIdx") X(GRID_POLICY, "stitchPolicy") X(GRID_HASH, "rootHash") X(GRID_KEY, "funcKey") \
    X(GRID_CELL_SHAPE, "cellShape") X(GRID_CELL_COUNT, "cellCount") X(GRID_OUTCASTS, "outcastCount")
DECLARE_FILE(dv_grid_file, GRID_COLUMNS);

/* Written by the recorder alone. */
#define INFO_COLUMNS(X) X(INFO_KEY, "key") X(INFO_VALUE, "value")
DECLARE_FILE(dv_info_file, INFO_COLUMNS);

/* The function key of each instance that has a cell row. A row may repeat. */
#define INSTANCE_COLUMNS(X) X(INSTANCE_SEQ, "seqNo") X(INSTANCE_FUNC, "funcIdx") X(INSTANCE_KEY, "funcKey")
DECLARE_FILE(dv_instance_file, INSTANCE_COLUMNS);

#define FUNCTION_COLUMNS(X) X(FUNCTION_KEY, "funcKey") X(FUNCTION_NAME, "funcName")
DECLARE_FILE(dv_function_file, FUNCTION_COLUMNS);

/* The tensor shape behind a slot's cell grid, which slot_cell_table.csv has no column for. */
#define SHAPE_COLUMNS(X) X(SHAPE_SLOT, "slotIdx") X(SHAPE_TENSOR, "tensorShape")
DECLARE_FILE(dv_shape_file, SHAPE_COLUMNS);

/* One row per launch. A stream is written as 0x and hex digits, which a spreadsheet does not round. */
#define LAUNCH_COLUMNS(X) X(LAUNCH_SEQ, "seqNo") X(LAUNCH_TASK, "taskId") X(LAUNCH_STREAM, "stream")
DECLARE_FILE(dv_launch_file, LAUNCH_COLUMNS);

#define LABEL_COLUMNS(X) \
    X(LABEL_SEQ, "seqNo") X(LABEL_TASK, "taskId") X(LABEL_TEXT, "label") X(LABEL_FILE, "sourceFile") \
    X(LABEL_LINE, "sourceLine")
DECLARE_FILE(dv_label_file, LABEL_COLUMNS);

/* One row per lifetime of a named range. Memory rows inside it carry its id, from 1 up, as their rawMagic; others 0. */
#define RANGE_COLUMNS(X) X(RANGE_ID, "rawMagic") X(RANGE_BASE, "base") X(RANGE_END, "end") X(RANGE_NAME, "name")
DECLARE_FILE(dv_range_file, RANGE_COLUMNS);

/* Written by PyPTO alone. The last column of the first two starts a ragged tail. */
#define TOPO_COLUMNS(X) \
    X(TOPO_SEQ, "seqNo") X(TOPO_TASK, "taskId") X(TOPO_KEY, "rootIndex") X(TOPO_HASH, "rootHash") \
    X(TOPO_MAGIC, "opmagic") X(TOPO_LEAF, "leafIndex") X(TOPO_LEAF_HASH, "leafHash") X(TOPO_CORE, "coreType") \
    X(TOPO_PSG, "psgId") X(TOPO_WRAP, "wrapId") X(TOPO_STATIC_COUNT, "staticSuccCount") X(TOPO_SUCCESSORS, "successors")
DECLARE_FILE(dv_topo_file, TOPO_COLUMNS);

#define STATIC_COLUMNS(X) \
    X(STATIC_KEY, "funcKey") X(STATIC_HASH, "rootHash") X(STATIC_NAME, "rawName") X(STATIC_OP, "opIdx") \
    X(STATIC_INCASTS, "incastSlots") X(STATIC_OUTCASTS, "outcastSlots") X(STATIC_SUCCESSORS, "staticSuccessors")
DECLARE_FILE(dv_static_file, STATIC_COLUMNS);

#define WORKSPACE_COLUMNS(X) \
    X(WORKSPACE_SEQ, "seqNo") X(WORKSPACE_FUNC, "funcIdx") X(WORKSPACE_KEY, "rootIndex") \
    X(WORKSPACE_BEGIN, "wsBegin") X(WORKSPACE_END, "wsEnd")
DECLARE_FILE(dv_workspace_file, WORKSPACE_COLUMNS);

/* clang-format on */

#define OVERVIEW_FILE "mem_overview.txt"

/* Keys of trace_info.csv. The row counts are there once the trace is closed. */
#define INFO_FORMAT "format"
#define INFO_CLOSED "closed"
#define INFO_DROPPED "droppedRows"
#define INFO_CELL_ROWS "cellRows"
#define INFO_MEMORY_ROWS "memoryRows"
#define INFO_EDGE_ROWS "edgeRows"

/* Each list of words is in the order of its enum and ends with NULL. */
enum access_kind { ACCESS_READ, ACCESS_WRITE, ACCESS_ATOMIC };
extern const char *const dv_access_words[];

enum edge_kind {
    KIND_DEFAULT,
    KIND_PARTIAL,
    KIND_FULL_COVER,
    KIND_REUSE,
    KIND_STREAM,
    KIND_EVENT,
    KIND_SYNC,
    KIND_HANDOFF,
};
extern const char *const dv_edge_words[];

enum slot_role { ROLE_INPUT, ROLE_OUTPUT, ROLE_INOUT, ROLE_INTERNAL };
extern const char *const dv_role_words[];

enum grid_policy { POLICY_PARTIAL, POLICY_FULL_COVER };
extern const char *const dv_policy_words[];

enum location { LOCATION_INCAST, LOCATION_OUTCAST, LOCATION_LOCAL };
extern const char *const dv_location_words[];

/* Text that starts with such a character is written behind TEXT_GUARD, so that no spreadsheet runs it as a formula. */
#define TEXT_GUARD '\''
bool dv_needs_text_guard(char first);

#endif
