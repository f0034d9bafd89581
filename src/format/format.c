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
DEFINE_FILE(dv_shape_file, "slot_shapes.csv", SHAPE_COLUMNS);
DEFINE_FILE(dv_launch_file, "stream_launches.csv", LAUNCH_COLUMNS);
DEFINE_FILE(dv_label_file, "task_labels.csv", LABEL_COLUMNS);
DEFINE_FILE(dv_range_file, "mem_range_names.csv", RANGE_COLUMNS);
DEFINE_FILE(dv_topo_file, "dyn_topo.txt", TOPO_COLUMNS);
DEFINE_FILE(dv_static_file, "static_topo.csv", STATIC_COLUMNS);
DEFINE_FILE(dv_workspace_file, "mem_workspace_range.csv", WORKSPACE_COLUMNS);

const char *const dv_access_words[] = {"R", "W", "A", NULL};
const char *const dv_edge_words[] = {"default", "partial", "fullCover", "reuse", "stream",
                                     "event",   "sync",    "handoff",   NULL};
const char *const dv_role_words[] = {"INPUT", "OUTPUT", "INOUT", "INTERNAL", NULL};
const char *const dv_policy_words[] = {"partial", "fullcover", NULL};
const char *const dv_location_words[] = {"INCAST", "OUTCAST", "LOCAL", NULL};

bool dv_needs_text_guard(char first)
{
    return first != '\0' && strchr("=+-@\t\r'", first) != NULL;
}
