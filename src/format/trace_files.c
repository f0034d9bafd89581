#include "format/trace_files.h"

#include "format/op_format.h"

#include <strings.h>

const struct trace_file dv_trace_files[] = {
    {&dv_cell_file, WRITTEN_BY_RECORDER, INFO_CELL_ROWS, 1},
    {&dv_memory_file, WRITTEN_BY_RECORDER, INFO_MEMORY_ROWS, 1},
    {&dv_edge_file, WRITTEN_BY_RECORDER, INFO_EDGE_ROWS, 1},
    {&dv_launch_file, WRITTEN_BY_RECORDER, "launchRows", 1},
    {&dv_lifetime_file, WRITTEN_BY_RECORDER, "lifetimeRows", 2},
    {&dv_inherited_file, WRITTEN_BY_RECORDER, "inheritedRows", 2},
    {&dv_sync_file, WRITTEN_BY_RECORDER, "syncRows", 2},
    {&dv_uncertain_edge_file, WRITTEN_BY_RECORDER, "uncertainEdgeRows", 2},
    {&dv_gap_file, WRITTEN_BY_RECORDER, "gapRows", 2},
    {&dv_job_file, WRITTEN_BY_RECORDER, "jobRows", 2},
    {&dv_shared_range_file, WRITTEN_BY_RECORDER, "sharedRangeRows", 2},
    {&dv_shared_sync_file, WRITTEN_BY_RECORDER, "sharedSignalRows", 2},
    {&dv_slot_file, WRITTEN_BY_RECORDER, "slotRows", 1},
    {&dv_grid_file, WRITTEN_BY_RECORDER, "gridRows", 1},
    {&dv_shape_file, WRITTEN_BY_RECORDER, "shapeRows", 1},
    {&dv_instance_file, WRITTEN_BY_RECORDER, "instanceRows", 1},
    {&dv_function_file, WRITTEN_BY_RECORDER, NULL, 1},
    {&dv_label_file, WRITTEN_BY_RECORDER, NULL, 1},
    {&dv_range_file, WRITTEN_BY_RECORDER, NULL, 1},
    {&dv_stream_file, WRITTEN_BY_RECORDER, NULL, 1},
    {&dv_sync_name_file, WRITTEN_BY_RECORDER, NULL, 2},
    {&dv_operand_file, WRITTEN_BY_RECORDER, NULL, 2},
    {&dv_frame_file, WRITTEN_BY_RECORDER, NULL, 2},
    {&dv_doubt_file, WRITTEN_BY_RECORDER, NULL, 2},
    {&dv_info_file, WRITTEN_BY_RECORDER, NULL, 1},
    {&dv_static_file, WRITTEN_BY_PYPTO, NULL, 1},
    {&dv_workspace_file, WRITTEN_BY_PYPTO, NULL, 1},
    {&dv_op_file, WRITTEN_BY_OPERATORS, "operatorRows", 1},
    {&dv_tensor_file, WRITTEN_BY_OPERATORS, NULL, 1},
    {&dv_dumped_file, WRITTEN_BY_OPERATORS, NULL, 1},
    {&dv_statistic_file, WRITTEN_BY_OPERATORS, NULL, 1},
    {&dv_alert_file, WRITTEN_BY_OPERATORS, NULL, 1},
    {&dv_import_file, WRITTEN_BY_OPERATORS, NULL, 1},
    {&dv_fused_file, WRITTEN_BY_OPERATORS, NULL, 1},
    {&dv_model_file, WRITTEN_BY_OPERATORS, NULL, 1},
    {&dv_allocation_file, WRITTEN_BY_OPERATORS, NULL, 1},
    {&dv_worker_file, WRITTEN_BY_OPERATORS, NULL, 1},
    {NULL},
};

_Static_assert(sizeof dv_trace_files / sizeof *dv_trace_files <= MAX_TRACE_FILES, "the list is within its bound");

const struct trace_file *dv_trace_file_named(const char *name)
{
    for (const struct trace_file *file = dv_trace_files; file->format; file++)
        if (strcasecmp(file->format->name, name) == 0)
            return file;
    return NULL;
}
