#include "format/format.h"

#include <string.h>

DEFINE_FILE(dv_cell_file, "dyn_slot_access.csv", CELL_COLUMNS);
DEFINE_FILE(dv_edge_file, "dyn_stitch_edges.csv", EDGE_COLUMNS);
DEFINE_FILE(dv_memory_file, "mem_rawtensor_access.csv", MEMORY_COLUMNS);
DEFINE_FILE(dv_slot_file, "slot_mapping.csv", SLOT_COLUMNS);
DEFINE_FILE(dv_grid_file, "slot_cell_table.csv", GRID_COLUMNS);
DEFINE_FILE(dv_info_file, "trace_info.csv", INFO_COLUMNS);
DEFINE_FILE(dv_instance_file, "func_instances.csv", INSTANCE_COLUMNS);
DEFINE_FILE(dv_function_file, "func_names.csv", FUNCTION_COLUMNS);
DEFINE_FILE(dv_slot_rename_file, "slot_renames.csv", RENAME_COLUMNS);
DEFINE_FILE(dv_shape_file, "slot_shapes.csv", SHAPE_COLUMNS);
DEFINE_FILE(dv_launch_file, "stream_launches.csv", LAUNCH_COLUMNS);
DEFINE_FILE(dv_label_file, "task_labels.csv", LABEL_COLUMNS);
DEFINE_FILE(dv_range_file, "mem_range_names.csv", RANGE_COLUMNS);
DEFINE_FILE(dv_stream_file, "streams.csv", STREAM_COLUMNS);
DEFINE_FILE(dv_lifetime_file, "mem_lifetimes.csv", LIFETIME_COLUMNS);
DEFINE_FILE(dv_inherited_file, "mem_inherited.csv", INHERITED_COLUMNS);
DEFINE_FILE(dv_sync_file, "sync_operations.csv", SYNC_COLUMNS);
DEFINE_FILE(dv_sync_name_file, "sync_names.csv", SYNC_NAME_COLUMNS);
DEFINE_FILE(dv_gap_file, "trace_gaps.csv", GAP_COLUMNS);
DEFINE_FILE(dv_doubt_file, "trace_doubts.csv", REASON_COLUMNS);
DEFINE_FILE(dv_uncertain_edge_file, "uncertain_edges.csv", UNCERTAIN_COLUMNS);
DEFINE_FILE(dv_operand_file, "task_operands.csv", OPERAND_COLUMNS);
DEFINE_FILE(dv_frame_file, "func_frames.csv", FRAME_COLUMNS);
DEFINE_FILE(dv_job_file, "job_rank.csv", JOB_COLUMNS);
DEFINE_FILE(dv_shared_range_file, "job_shared_ranges.csv", SHARED_RANGE_COLUMNS);
DEFINE_FILE(dv_shared_sync_file, "job_shared_signals.csv", SHARED_SYNC_COLUMNS);
DEFINE_FILE(dv_topo_file, "dyn_topo.txt", TOPO_COLUMNS);
DEFINE_FILE(dv_static_file, "static_topo.csv", STATIC_COLUMNS);
DEFINE_FILE(dv_workspace_file, "mem_workspace_range.csv", WORKSPACE_COLUMNS);

const char *const dv_access_words[] = {"R", "W", "A", NULL};
const char *const dv_edge_words[] = {"default", "partial", "fullCover", "reuse", "stream",
                                     "event",   "sync",    "handoff",   "host",  NULL};
const char *const dv_role_words[] = {"INPUT", "OUTPUT", "INOUT", "INTERNAL", "INHERITED", NULL};
const char *const dv_policy_words[] = {"partial", "fullcover", NULL};
const char *const dv_location_words[] = {"INCAST", "OUTCAST", "LOCAL", NULL};
const char *const dv_stream_words[] = {"created", "default", "perThread", "host", NULL};
const char *const dv_lifetime_words[] = {"allocate", "free", "use", NULL};
const char *const dv_sync_words[] = {"add", "raise", "wait", "set", "take", "rendezvous", "hold", NULL};
const char *const dv_gap_words[] = {"accesses", "order", NULL};
const char *const dv_vocabulary_words[] = {"default", "opencl", NULL};

bool dv_needs_text_guard(char first)
{
    return first != '\0' && strchr("=+-@\t\r'", first) != NULL;
}
