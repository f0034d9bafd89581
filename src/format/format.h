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
    /* A trace states the oldest format that holds all of its rows, so that a reader refuses only what it would misread.
     */
    FIRST_FORMAT = 1,
    FORMAT_VERSION = 2,
    OP_BITS = 16, /* taskId = funcIdx << OP_BITS | opIdx */
    MAX_DIMS = 8,
    MAX_TENSOR_DIMS = 64, /* of a memory row with strides */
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

/* Written by the recorder and by PyPTO, byte for byte. The columns from `strides` on are there only if needed. */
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
    X(MEMORY_LOCATION, "location") X(MEMORY_CONCRETE, "allConcrete") X(MEMORY_TENSOR, "rawMagic") \
    X(MEMORY_STRIDES, "strides") X(MEMORY_DOUBT, "doubt") X(MEMORY_LAST_ALLOCATION, "lastAllocation")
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

/* Here and elsewhere, of two names for one thing the one with the higher ordinal is the later. */
#define FUNCTION_COLUMNS(X) X(FUNCTION_KEY, "funcKey") X(FUNCTION_NAME, "funcName") X(FUNCTION_ORDINAL, "ordinal")
DECLARE_FILE(dv_function_file, FUNCTION_COLUMNS);

/* A slot's names after its first, which slot_mapping.csv has in no order. */
#define RENAME_COLUMNS(X) X(RENAME_SLOT, "slotIdx") X(RENAME_TENSOR, "tensorName") X(RENAME_ORDINAL, "ordinal")
DECLARE_FILE(dv_slot_rename_file, RENAME_COLUMNS);

/* The tensor shape behind a slot's cell grid, which slot_cell_table.csv has no column for. */
#define SHAPE_COLUMNS(X) X(SHAPE_SLOT, "slotIdx") X(SHAPE_TENSOR, "tensorShape")
DECLARE_FILE(dv_shape_file, SHAPE_COLUMNS);

/* One row per launch or host task. Ids are written as 0x and hex digits, which a spreadsheet does not round. */
#define LAUNCH_COLUMNS(X) \
    X(LAUNCH_SEQ, "seqNo") X(LAUNCH_TASK, "taskId") X(LAUNCH_STREAM, "stream") X(LAUNCH_STREAM_NO, "streamNo") \
    X(LAUNCH_EARLY, "early")
DECLARE_FILE(dv_launch_file, LAUNCH_COLUMNS);

/* What a streamNo stands for: one lifetime of a stream, or a host thread. A new name adds a row. */
#define STREAM_COLUMNS(X) \
    X(STREAM_NO, "streamNo") X(STREAM_KIND, "kind") X(STREAM_HANDLE, "stream") X(STREAM_DEVICE, "device") \
    X(STREAM_THREAD, "thread") X(STREAM_NAME, "name") X(STREAM_ORDINAL, "ordinal")
DECLARE_FILE(dv_stream_file, STREAM_COLUMNS);

#define LABEL_COLUMNS(X) \
    X(LABEL_SEQ, "seqNo") X(LABEL_TASK, "taskId") X(LABEL_TEXT, "label") X(LABEL_FILE, "sourceFile") \
    X(LABEL_LINE, "sourceLine") X(LABEL_ORDINAL, "ordinal")
DECLARE_FILE(dv_label_file, LABEL_COLUMNS);

/* One row per lifetime of a named range. Memory rows inside it carry its id, from 1 up, as their rawMagic; others 0. */
#define RANGE_COLUMNS(X) X(RANGE_ID, "rawMagic") X(RANGE_BASE, "base") X(RANGE_END, "end") X(RANGE_NAME, "name")
DECLARE_FILE(dv_range_file, RANGE_COLUMNS);

/* Format 2. */

/* Ids of allocations rise from 1 as they are made. A free or a use has no `end`, name or flags, and a use no `base`. */
#define LIFETIME_COLUMNS(X) \
    X(LIFETIME_SEQ, "seqNo") X(LIFETIME_TASK, "taskId") X(LIFETIME_KEY, "funcKey") X(LIFETIME_OPERATION, "operation") \
    X(LIFETIME_BASE, "base") X(LIFETIME_END, "end") X(LIFETIME_NAME, "name") X(LIFETIME_HOLDS_DATA, "holdsData") \
    X(LIFETIME_GUARDED, "guarded") X(LIFETIME_ALLOCATION, "allocation") X(LIFETIME_ORDINAL, "ordinal")
DECLARE_FILE(dv_lifetime_file, LIFETIME_COLUMNS);

/* Allocations of an earlier trace, or of the parent process, that were still live. They hold data. */
#define INHERITED_COLUMNS(X) \
    X(INHERITED_ALLOCATION, "allocation") X(INHERITED_BASE, "base") X(INHERITED_END, "end") X(INHERITED_NAME, "name")
DECLARE_FILE(dv_inherited_file, INHERITED_COLUMNS);

/* Signals, flags, rendezvous and locks. Sets, takes and rendezvous have an ordinal, which rises through the file. */
#define SYNC_COLUMNS(X) \
    X(SYNC_SEQ, "seqNo") X(SYNC_TASK, "taskId") X(SYNC_KEY, "funcKey") X(SYNC_OPERATION, "operation") \
    X(SYNC_OBJECT, "object") X(SYNC_VALUE, "value") X(SYNC_ORDINAL, "ordinal")
DECLARE_FILE(dv_sync_file, SYNC_COLUMNS);

#define SYNC_NAME_COLUMNS(X) X(SYNC_NAME_OBJECT, "object") X(SYNC_NAME_TEXT, "name") X(SYNC_NAME_ORDINAL, "ordinal")
DECLARE_FILE(dv_sync_name_file, SYNC_NAME_COLUMNS);

#define GAP_COLUMNS(X) X(GAP_KIND, "gap") X(GAP_WHY, "why")
DECLARE_FILE(dv_gap_file, GAP_COLUMNS);

/* What the `doubt` of a memory row or an uncertain edge stands for. Numbers are from 1 up. */
#define REASON_COLUMNS(X) X(REASON_DOUBT, "doubt") X(REASON_TEXT, "reason") X(REASON_REMEDY, "remedy")
DECLARE_FILE(dv_doubt_file, REASON_COLUMNS);

#define UNCERTAIN_COLUMNS(X) \
    X(UNCERTAIN_SEQ, "seqNo") X(UNCERTAIN_FROM_TASK, "producerTaskId") X(UNCERTAIN_TO_TASK, "consumerTaskId") \
    X(UNCERTAIN_DOUBT, "doubt")
DECLARE_FILE(dv_uncertain_edge_file, UNCERTAIN_COLUMNS);

/* Names a task's memory rows of one access type that lie within `base` to `end`. */
#define OPERAND_COLUMNS(X) \
    X(OPERAND_SEQ, "seqNo") X(OPERAND_TASK, "taskId") X(OPERAND_ACCESS, "accessType") X(OPERAND_BASE, "base") \
    X(OPERAND_END, "end") X(OPERAND_NAME, "name")
DECLARE_FILE(dv_operand_file, OPERAND_COLUMNS);

/* The stack of a call site that a function key stands for, innermost at depth 0. */
#define FRAME_COLUMNS(X) \
    X(FRAME_KEY, "funcKey") X(FRAME_DEPTH, "depth") X(FRAME_MODULE, "module") X(FRAME_OFFSET, "offset")
DECLARE_FILE(dv_frame_file, FRAME_COLUMNS);

/* One row, unless the trace contradicts itself. */
#define JOB_COLUMNS(X) X(JOB_NAME, "job") X(JOB_RANK, "rank") X(JOB_SIZE, "size")
DECLARE_FILE(dv_job_file, JOB_COLUMNS);

#define SHARED_RANGE_COLUMNS(X) \
    X(SHARED_RANGE_KEY, "key") X(SHARED_RANGE_BASE, "base") X(SHARED_RANGE_END, "end") \
    X(SHARED_RANGE_LAST_ALLOCATION, "lastAllocation")
DECLARE_FILE(dv_shared_range_file, SHARED_RANGE_COLUMNS);

#define SHARED_SYNC_COLUMNS(X) X(SHARED_SYNC_KEY, "key") X(SHARED_SYNC_OBJECT, "object")
DECLARE_FILE(dv_shared_sync_file, SHARED_SYNC_COLUMNS);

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

/* Keys of trace_info.csv. Those that count rows are in format/trace_files.h. */
#define INFO_FORMAT "format"
#define INFO_CLOSED "closed"
#define INFO_DROPPED "droppedRows"
#define INFO_FIRST_DROP "firstDrop"   /* text: why the first of them was dropped */
#define INFO_VOCABULARY "vocabulary"  /* one of dv_vocabulary_words; absent for the default */
#define INFO_ORDER_FIRST "orderFirst" /* 1: all that a task waits for was recorded before its first access */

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
    KIND_HOST,
};
extern const char *const dv_edge_words[];

/* An inherited slot is an internal one that the parent of a forked process has written to. */
enum slot_role { ROLE_INPUT, ROLE_OUTPUT, ROLE_INOUT, ROLE_INTERNAL, ROLE_INHERITED };
extern const char *const dv_role_words[];

enum grid_policy { POLICY_PARTIAL, POLICY_FULL_COVER };
extern const char *const dv_policy_words[];

enum location { LOCATION_INCAST, LOCATION_OUTCAST, LOCATION_LOCAL };
extern const char *const dv_location_words[];

enum stream_kind { STREAM_CREATED, STREAM_DEFAULT, STREAM_PER_THREAD, STREAM_HOST };
extern const char *const dv_stream_words[];

enum lifetime_word { WORD_ALLOCATE, WORD_FREE, WORD_USE };
extern const char *const dv_lifetime_words[];

enum sync_word { WORD_ADD, WORD_RAISE, WORD_WAIT, WORD_SET, WORD_TAKE, WORD_RENDEZVOUS, WORD_HOLD };
extern const char *const dv_sync_words[];

enum gap_kind { GAP_IN_ACCESSES, GAP_IN_ORDER };
extern const char *const dv_gap_words[];

enum vocabulary_word { VOCABULARY_DEFAULT, VOCABULARY_OPENCL };
extern const char *const dv_vocabulary_words[];

/* Text that starts with such a character is written behind TEXT_GUARD, so that no spreadsheet runs it as a formula. */
#define TEXT_GUARD '\''
bool dv_needs_text_guard(char first);

#endif
