/* Usage: record_fused RUN    Records operators that use every attribute, and prints their task-info lines. */
#include "recording.h"

#include <stdio.h>
#include <stdlib.h>

static void record(const depv_op *op)
{
    char line[1024];
    depv_record_op(op);
    depv_op_task_info(op, line, sizeof line);
    fputs(line, stdout);
}

int main(int argc, char **argv)
{
    if (argc != 2 || depv_open(argv[1]) != 0)
        return EXIT_FAILURE;
    const depv_model model = {.name = "net", .id = 3};
    const depv_tensor x = {.name = "x",
                           .type = DEPV_DT_FLOAT16,
                           .format = DEPV_FORMAT_NC1HWC0,
                           .shape = DEPV_DIMS(1, 1, 4, 4, 16),
                           .origin_shape = DEPV_DIMS(1, 3, 4, 4),
                           .address = 0x1000,
                           .slice_offset = DEPV_DIMS(0, 0, 2, 0, 0),
                           .valid_shape = DEPV_DIMS(1, 1, 2, 4, 16),
                           .graph_input = "image",
                           .parameter = DEPV_PARAMETER_LIST};
    const depv_tensor w = {.name = "w",
                           .type = DEPV_DT_BF16,
                           .format = DEPV_FORMAT_FRACTAL_Z | 32 << 8,
                           .shape = DEPV_DIMS(1, 1, 16, 16),
                           .origin_format = DEPV_FORMAT_HWCN,
                           .address = 0x2000,
                           .memory = DEPV_MEMORY_L2,
                           .parameter = DEPV_PARAMETER_LIST_NEXT};
    const depv_tensor y = {.name = "y",
                           .format = DEPV_FORMAT_ND,
                           .shape = DEPV_DIMS(8),
                           .address = 0x40,
                           .memory = DEPV_MEMORY_L1,
                           .shape_is_tuple = true,
                           .l1_workspace_flag = 1,
                           .sgt_slice_shape = DEPV_DIMS(4),
                           .origin_op = "relu",
                           .origin_format = DEPV_FORMAT_ND};
    record(&(depv_op){.task.func_idx = 1,
                      .name = "conv[1]",
                      .type = "Conv2D",
                      .kernel = "te_conv",
                      .model = &model,
                      .ids.stream = 5,
                      TENSORS(input, x, w, {.parameter = DEPV_PARAMETER_ABSENT}),
                      TENSORS(output, y),
                      TENSORS(workspace, {.address = 0x3000, .size = 64}),
                      .op_file = "conv2d.py",
                      .op_function = "conv2d",
                      .check_function = "check",
                      .pattern = "Convolution",
                      .fusion = DEPV_FUSION_L1 | DEPV_FUSION_L2,
                      .l1_space = 4096,
                      .l1_fusion_types = DEPV_DIMS(0, 1)});
    record(&(depv_op){.task.batch = 1,
                      .name = "=cmd|\"a,b\"\n\033[2J\xe4\xb8\xad",
                      .type = "Odd",
                      .model = &model,
                      TENSORS(input, {.parameter = DEPV_PARAMETER_ABSENT}, {.refers_to = "conv[1]:input:1"},
                              {.type = 99, .format = 200, .address = 0x4000, .size = 8})});
    return depv_close() == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
