#include "format/op_format.h"

DEFINE_FILE(dv_op_file, "op_info.csv", OP_COLUMNS);
DEFINE_FILE(dv_tensor_file, "op_tensors.csv", TENSOR_COLUMNS);
DEFINE_FILE(dv_dumped_file, "op_dumps.csv", DUMPED_COLUMNS);
DEFINE_FILE(dv_statistic_file, "op_statistics.csv", STATISTIC_COLUMNS);
DEFINE_FILE(dv_alert_file, "op_alerts.csv", ALERT_COLUMNS);
DEFINE_FILE(dv_import_file, "op_import.csv", IMPORT_COLUMNS);
DEFINE_FILE(dv_fused_file, "op_fusion.csv", FUSED_COLUMNS);
DEFINE_FILE(dv_model_file, "op_models.csv", MODEL_COLUMNS);
DEFINE_FILE(dv_allocation_file, "op_allocations.csv", ALLOCATION_COLUMNS);
DEFINE_FILE(dv_worker_file, "op_threads.csv", WORKER_COLUMNS);

const struct file_format *const dv_op_files[] = {
    &dv_op_file,    &dv_tensor_file, &dv_dumped_file,     &dv_statistic_file, &dv_alert_file, &dv_import_file,
    &dv_fused_file, &dv_model_file,  &dv_allocation_file, &dv_worker_file,    NULL,
};

const char *const dv_io_words[] = {"input", "output", "workspace", NULL};
const char *const dv_memory_kind_words[] = {"DDR", "L1", "L2", "UB", NULL};
const char *const dv_parameter_words[] = {"required", "optional", "list", "listNext", "absent", NULL};
const char *const dv_fusion_words[] = {"none", "L1", "L2", "L1+L2", NULL};
const char *const dv_shape_type_words[] = {"list", "tuple", NULL};
const char *const dv_alert_words[] = {"overflow", "overwrite", "inPlace", "fault", NULL};
