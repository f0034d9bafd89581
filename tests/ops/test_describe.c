#include "recording.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#define MEMORY "mem_rawtensor_access.csv"
#define FLOATS(at, ...) .format = DEPV_FORMAT_ND, .address = (at), .shape = DEPV_DIMS(__VA_ARGS__)
#define ABSENT .parameter = DEPV_PARAMETER_ABSENT

static void record_output(depv_tensor tensor)
{
    start_recording();
    depv_record_op(&(depv_op){.name = "op", .outputs = &tensor, .output_count = 1});
}

/* The rest of the one memory row of an output, from its base to allConcrete. */
#define ASSERT_WRITES(row, ...)                                     \
    do {                                                            \
        record_output((depv_tensor){__VA_ARGS__});                  \
        CU_ASSERT_EQUAL(depv_close(), 0);                           \
        CU_ASSERT_EQUAL(row_count(MEMORY), 1);                      \
        CU_ASSERT_EQUAL(occurrences(MEMORY, text(",%s,", row)), 1); \
    } while (0)

#define ASSERT_DROPPED(...)                        \
    do {                                           \
        record_output((depv_tensor){__VA_ARGS__}); \
        CU_ASSERT_EQUAL(depv_close(), EINVAL);     \
        CU_ASSERT_EQUAL(row_count(MEMORY), 0);     \
    } while (0)

static void nothing_is_recorded_while_off(void)
{
    start_recording();
    depv_close();
    depv_record_op(&(depv_op){.name = "op"});
    (depv_record_op)(NULL);
    CU_ASSERT_EQUAL(occurrences("trace_info.csv", "format"), 0);
}

static void one_call_writes_operator_tensors_and_accesses(void)
{
    start_recording();
    errno = EDOM;
    depv_record_op(&(depv_op){.task = {.batch = 3, .func_idx = 1, .op_idx = 2},
                              .name = "conv1",
                              .type = "Conv",
                              TENSORS(input, {FLOATS(4096, 4, 8)}, {ABSENT}, {FLOATS(64, 4), .memory = DEPV_MEMORY_L1},
                                      {FLOATS(64, 4), .memory = DEPV_MEMORY_UB},
                                      {FLOATS(0, 4), .parameter = DEPV_PARAMETER_OPTIONAL}),
                              TENSORS(output, {FLOATS(8192, 2), .memory = DEPV_MEMORY_L2}, {FLOATS(0, 0, 8)}),
                              TENSORS(workspace, {.address = 16384, .size = 100})});
    CU_ASSERT_EQUAL(errno, EDOM);
    CU_ASSERT_EQUAL(depv_close(), 0);
    CU_ASSERT_EQUAL(occurrences("op_info.csv", "3,65538,\"conv1\",\"Conv\""), 1);
    CU_ASSERT_EQUAL(row_count("op_tensors.csv"), 8);
    CU_ASSERT_EQUAL(occurrences("op_tensors.csv", "input,0,,DT_FLOAT,ND,[4;8],0x1000,128,"), 1);
    CU_ASSERT_EQUAL(row_count(MEMORY), 3);
    CU_ASSERT_EQUAL(occurrences(MEMORY, ",R,4096,4224,[0;0],[4;8],[4;8],"), 1);
    CU_ASSERT_EQUAL(occurrences(MEMORY, ",W,8192,8200,"), 1);
    CU_ASSERT_EQUAL(occurrences(MEMORY, ",W,16384,16484,[0],[100],[100],"), 1);
}

static void accesses_are_narrowed_to_the_slice(void)
{
    ASSERT_WRITES("W,64,192,[1;4],[2;4],[4;8],LOCAL,1", FLOATS(64, 4, 8), .slice_offset = DEPV_DIMS(1, 4),
                  .valid_shape = DEPV_DIMS(2, 4));
    ASSERT_WRITES("W,64,192,[1;4],[3;4],[4;8],LOCAL,1", FLOATS(64, 4, 8), .slice_offset = DEPV_DIMS(1, 4));
    ASSERT_WRITES("W,64,192,[0;0],[2;4],[4;8],LOCAL,1", FLOATS(64, 4, 8), .valid_shape = DEPV_DIMS(2, 4));
    ASSERT_WRITES("A,64,80,[0],[4],[4],LOCAL,1", FLOATS(64, 4), .atomic = true);
}

static void padding_is_not_touched_but_a_bare_buffer_is(void)
{
    ASSERT_WRITES("W,64,76,[0],[3],[3],LOCAL,1", FLOATS(64, 3), .size = 64);
    ASSERT_WRITES("W,64,4160,[0],[1024],[1024],LOCAL,1", .address = 64, .size = 4096);
    ASSERT_WRITES("W,64,104,[0],[10],[10],LOCAL,1", FLOATS(64, -1, 2), .size = 40);
}

static void packed_types_round_outwards_to_bytes(void)
{
    ASSERT_WRITES("W,64,80,[1;0],[2;2],[4;4],LOCAL,1", FLOATS(64, 4, 8), .type = DEPV_DT_INT4,
                  .slice_offset = DEPV_DIMS(1, 1), .valid_shape = DEPV_DIMS(2, 2));
    ASSERT_WRITES("W,64,66,[0],[2],[2],LOCAL,1", FLOATS(64, 3), .type = DEPV_DT_INT4);
}

static void a_slice_of_a_layout_that_is_not_known_is_an_unknown_region(void)
{
    ASSERT_WRITES("W,64,4160,[0],[1024],[1024],LOCAL,1", .address = 64, .format = DEPV_FORMAT_FRACTAL_NZ,
                  .shape = DEPV_DIMS(20, 20), .size = 4096);
    ASSERT_WRITES("W,64,4160,[0],[4096],[4096],LOCAL,0", .address = 64, .format = DEPV_FORMAT_FRACTAL_NZ,
                  .shape = DEPV_DIMS(20, 20), .size = 4096, .valid_shape = DEPV_DIMS(10, 20));
    ASSERT_WRITES("W,64,4160,[1;0;0;0],[1;2;16;16],[2;2;16;16],LOCAL,1", .address = 64,
                  .format = DEPV_FORMAT_FRACTAL_NZ, .shape = DEPV_DIMS(2, 2, 16, 16), .origin_shape = DEPV_DIMS(20, 20),
                  .slice_offset = DEPV_DIMS(1, 0, 0, 0));
    ASSERT_WRITES("W,64,192,[0],[128],[128],LOCAL,0", FLOATS(64, 4, 8), .valid_shape = DEPV_DIMS(16));
}

static void a_tensor_that_cannot_be_placed_is_a_dropped_row(void)
{
    ASSERT_DROPPED(FLOATS(0, 4));
    ASSERT_DROPPED(FLOATS(64, 4), .size = 15);
    ASSERT_DROPPED(FLOATS(64, -1));
    ASSERT_DROPPED(.address = 64, .type = DEPV_DT_UNDEFINED);
    ASSERT_DROPPED(FLOATS(64, INT64_MAX, 4));
    ASSERT_DROPPED(FLOATS(UINT64_MAX - 8, 4));
    ASSERT_DROPPED(.address = 64, .shape.rank = 9);
    ASSERT_DROPPED(FLOATS(64, 4), .memory = (depv_memory)9);
    ASSERT_DROPPED(.address = 64, .format = DEPV_FORMAT_NC1HWC0, .shape = DEPV_DIMS(1, 3, 8, 8));
    ASSERT_DROPPED(FLOATS(64, 4), .refers_to = "other:output:0");
    start_recording();
    depv_record_op(NULL);
    depv_record_op(&(depv_op){.input_count = 1});
    CU_ASSERT_EQUAL(depv_close(), EINVAL);
    CU_ASSERT_EQUAL(occurrences("trace_info.csv", "droppedRows,2"), 1);
}

static void the_argument_table_is_built_read_and_remapped(void)
{
    depv_op op = {TENSORS(input, {FLOATS(100, 1)}, {ABSENT}, {FLOATS(200, 1)}), TENSORS(output, {FLOATS(300, 1)}),
                  TENSORS(workspace, {.size = 8})};
    uint64_t table[5] = {0, 0, 0, 1, 1};
    CU_ASSERT_EQUAL(depv_op_build_args(&op, table, 3), 4);
    CU_ASSERT_EQUAL(memcmp(table, (uint64_t[]){100, 200, 300, 1, 1}, sizeof table), 0);

    start_recording();
    op.args = (uint64_t[]){1000, 2000, 3000};
    op.arg_count = 3;
    op.slot_map = (int32_t[]){2, -1, 0, 3};
    depv_record_op(&op);
    CU_ASSERT_EQUAL(depv_close(), 0);
    CU_ASSERT_EQUAL(row_count(MEMORY), 3);
    CU_ASSERT_EQUAL(occurrences(MEMORY, ",R,3000,") + occurrences(MEMORY, ",R,200,") + occurrences(MEMORY, ",W,1000,"),
                    3);
}

static void a_tensor_can_be_another_operators(void)
{
    start_recording();
    const depv_model model = {.id = 5};
    depv_declare_op(&(depv_op){.name = "a:b",
                               .model = &model,
                               TENSORS(input, {FLOATS(64, 1)}),
                               TENSORS(output, {FLOATS(128, 1)}, {FLOATS(256, 4, 8)})});
    depv_op op = {.model = &model, TENSORS(output, {.refers_to = "a:b:output:1", .valid_shape = DEPV_DIMS(1, 8)})};
    depv_record_op(&op);
    CU_ASSERT_EQUAL(depv_close(), 0);
    CU_ASSERT_EQUAL(row_count("op_info.csv"), 1);
    CU_ASSERT_EQUAL(occurrences(MEMORY, ",W,256,384,[0;0],[1;8],[4;8],"), 1);

    start_recording();
    depv_model_unload(&model);
    depv_record_op(&op);
    CU_ASSERT_EQUAL(depv_close(), EINVAL);
}

static int record_reference(const depv_model *model, const char *reference)
{
    start_recording();
    depv_record_op(&(depv_op){.model = model, TENSORS(input, {.refers_to = reference})});
    return depv_close();
}

static void only_declared_and_recent_operators_are_kept(void)
{
    start_recording();
    const depv_model model = {.id = 6};
    char name[32] = "declared";
    depv_op op = {.name = name, .model = &model, TENSORS(output, {FLOATS(64, 4)})};
    depv_declare_op(&op);
    depv_record_op(&op);
    for (int i = 0; i < 2 * DEPV_RECENT_OPS; i++) {
        sprintf(name, "op%d", i % 1000 ? i : 0);
        depv_record_op(&op);
    }
    CU_ASSERT_EQUAL(record_reference(&model, "declared:output:0"), 0);
    CU_ASSERT_EQUAL(record_reference(&model, "op0:output:0"), 0);
    CU_ASSERT_EQUAL(record_reference(&model, text("op%d:output:0", DEPV_RECENT_OPS)), 0);
    CU_ASSERT_EQUAL(record_reference(&model, "op1:output:0"), EINVAL);
    depv_model_unload(&model);
}

static void assert_line(depv_op op, const char *expected)
{
    char line[256] = "x";
    CU_ASSERT_EQUAL(depv_op_task_info(&op, line, sizeof line), strlen(expected));
    CU_ASSERT_STRING_EQUAL(line, expected);
    CU_ASSERT_EQUAL(depv_op_task_info(&op, NULL, 0), strlen(expected));
    CU_ASSERT_EQUAL(depv_op_task_info(&op, line, 4), strlen(expected));
    CU_ASSERT_STRING_EQUAL(line, text("%.3s", expected));
}

static void the_task_info_line_is_ges(void)
{
    assert_line((depv_op){.type = "Add",
                          TENSORS(input, {FLOATS(0x1000, 4, 8)}, {.format = DEPV_FORMAT_ND, .address = 0x2000}),
                          TENSORS(output, {FLOATS(0x3a00, 4, 8)}),
                          TENSORS(workspace, {.address = 1})},
                "Add IN[DT_FLOAT ND[4, 8] 0x1000,DT_FLOAT ND[] 0x2000] OUT[DT_FLOAT ND[4, 8] 0x3a00]\n");
    assert_line((depv_op){.type = "Relu", TENSORS(input, {.type = DEPV_DT_FLOAT16, .shape = DEPV_DIMS(1, 3)})},
                "Relu IN[DT_FLOAT16 NCHW[1, 3] ] OUT[]\n");
    assert_line((depv_op){.type = "Gap", TENSORS(input, {ABSENT}, {FLOATS(0x10, 1)}, {FLOATS(0, 2)})},
                "Gap IN[DT_FLOAT ND[1] 0x10DT_FLOAT ND[2] 0] OUT[]\n");
    assert_line((depv_op){.type = "Odd",
                          TENSORS(output, {.type = DEPV_DT_BF16, .format = 15}, {.format = 20}, {.format = 28},
                                  {.format = 40}, {.format = 4 | 32 << 8})},
                "Odd IN[] OUT[DT_BFLOAT16 DECONV_SP_STRIDE8_TRANS[] ,DT_FLOAT LOOKUP_LOOKUPS[] ,DT_FLOAT RESERVED[] ,"
                "DT_FLOAT FORMAT_RESERVED[] ,DT_FLOAT FRACTAL_Z:32[] ]\n");
    const char *const taskless[] = {"Data", "RefData", "AippData", "AnnData", "NetOutput"};
    for (size_t i = 0; i < sizeof taskless / sizeof *taskless; i++)
        assert_line((depv_op){.type = taskless[i]}, "");
}

int main(void)
{
    return RUN_TESTS(TEST(nothing_is_recorded_while_off), TEST(one_call_writes_operator_tensors_and_accesses),
                     TEST(accesses_are_narrowed_to_the_slice), TEST(padding_is_not_touched_but_a_bare_buffer_is),
                     TEST(packed_types_round_outwards_to_bytes),
                     TEST(a_slice_of_a_layout_that_is_not_known_is_an_unknown_region),
                     TEST(a_tensor_that_cannot_be_placed_is_a_dropped_row),
                     TEST(the_argument_table_is_built_read_and_remapped), TEST(a_tensor_can_be_another_operators),
                     TEST(only_declared_and_recent_operators_are_kept), TEST(the_task_info_line_is_ges));
}
