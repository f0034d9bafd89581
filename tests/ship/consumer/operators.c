/* Records an operator whose input nothing orders after the operator that makes it. */
#include <depverify/dump.h>

int main(void)
{
    depv_tensor tensor = {.type = DEPV_DT_FLOAT, .format = DEPV_FORMAT_ND, .shape = DEPV_DIMS(16), .address = 4096};
    depv_record_op(&(depv_op){.name = "fill", .type = "Fill", .outputs = &tensor, .output_count = 1});
    depv_record_op(&(depv_op){.task.func_idx = 1, .name = "sum", .type = "Sum", .inputs = &tensor, .input_count = 1});
    /* The dump calls bring in the rest of a static library. */
    return depv_dump_stop() || depv_close();
}
