#include "format/trace_files.h"

#include "format/op_format.h"

#include <strings.h>

const struct trace_file dv_trace_files[] = {
    {&dv_cell_file, "cellRows", WRITTEN_BY_RECORDER, 1},
    {&dv_memory_file, "memoryRows", WRITTEN_BY_RECORDER, 1},
    {&dv_edge_file, "edgeRows", WRITTEN_BY_RECORDER, 1},
    {&dv_launch_file, "launchRows", WRITTEN_BY_RECORDER, 1},
    {&dv_lifetime_file, "lifetimeRows", WRITTEN_BY_RECORDER, 2},
    {&dv_inherited_file, "inheritedRows", WRITTEN_BY_RECORDER, 2},
    {&dv_sync_file, "syncRows", WRITTEN_BY_RECORDER, 2},
    {&dv_uncertain_edge_file, "uncertainEdgeRows", WRITTEN_BY_RECORDER, 2},
    {&dv_gap_file, "gapRows", WRITTEN_BY_RECORDER, 2},
    {&dv_job_file, "jobRows", WRITTEN_BY_RECORDER, 2},
    {&dv_shared_range_file, "sharedRangeRows", WRITTEN_BY_RECORDER, 2},
    {&dv_shared_sync_file, "sharedSignalRows", WRITTEN_BY_RECORDER, 2},
    {&dv_slot_file, "slotRows", WRITTEN_BY_RECORDER, 1},
    {&dv_grid_file, "gridRows", WRITTEN_BY_RECORDER, 1},
    {&dv_shape_file, "shapeRows", WRITTEN_BY_RECORDER, 1},
    {&dv_instance_file, "instanceRows", WRITTEN_BY_RECORDER, 1},
    {&dv_function_file, NULL, WRITTEN_BY_RECORDER, 1},
    {&dv_slot_rename_file, NULL, WRITTEN_BY_RECORDER, 1},
    {&dv_label_file, NULL, WRITTEN_BY_RECORDER, 1},
    {&dv_range_file, NULL, WRITTEN_BY_RECORDER, 1},
    {&dv_stream_file, NULL, WRITTEN_BY_RECORDER, 1},
    {&dv_sync_name_file, NULL, WRITTEN_BY_RECORDER, 2},
    {&dv_operand_file, NULL, WRITTEN_BY_RECORDER, 2},
    {&dv_frame_file, NULL, WRITTEN_BY_RECORDER, 2},
    {&dv_doubt_file, NULL, WRITTEN_BY_RECORDER, 2},
    {&dv_info_file, NULL, WRITTEN_BY_RECORDER, 1},
    {&dv_static_file, NULL, WRITTEN_BY_PYPTO, 1},
    {&dv_workspace_file, NULL, WRITTEN_BY_PYPTO, 1},
    {&dv_op_file, "operatorRows", WRITTEN_BY_OPERATORS, 1},
    {&dv_tensor_file, NULL, WRITTEN_BY_OPERATORS, 1},
    {&dv_dumped_file, NULL, WRITTEN_BY_OPERATORS, 1},
    {&dv_statistic_file, NULL, WRITTEN_BY_OPERATORS, 1},
    {&dv_alert_file, NULL, WRITTEN_BY_OPERATORS, 1},
    {&dv_import_file, NULL, WRITTEN_BY_OPERATORS, 1},
    {&dv_fused_file, NULL, WRITTEN_BY_OPERATORS, 1},
    {&dv_model_file, NULL, WRITTEN_BY_OPERATORS, 1},
    {&dv_allocation_file, NULL, WRITTEN_BY_OPERATORS, 1},
    {&dv_worker_file, NULL, WRITTEN_BY_OPERATORS, 1},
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
