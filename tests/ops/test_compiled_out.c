/* Links no library of ours. */
#define DEPVERIFY_DISABLE
#include "recording.h"

static int answer(void *context)
{
    return *(int *)context;
}

static void what_a_runtime_relies_on_still_works(void)
{
    depv_op op = {TENSORS(input, {.address = 16}), TENSORS(output, {.address = 32})};
    uint64_t table[2] = {0};
    char line[8] = "x";
    CU_ASSERT_EQUAL(depv_dump_configure_file("absent.json"), 0);
    depv_record_op(&op);
    CU_ASSERT_PTR_NULL(depv_dump_begin(&op));
    CU_ASSERT_EQUAL(depv_run_op(&op, answer, &(int){42}), 42);
    CU_ASSERT_EQUAL(depv_op_build_args(&op, table, 2), 2);
    CU_ASSERT_EQUAL(table[1], 32);
    CU_ASSERT_EQUAL(depv_op_task_info(&op, line, sizeof line), 0);
    CU_ASSERT_STRING_EQUAL(line, "");
}

int main(void)
{
    return RUN_TESTS(TEST(what_a_runtime_relies_on_still_works));
}
