/* What the checker makes of two operators that nothing orders. */
#include "recording.h"

#include <depverify/check.h>

enum { CASES = 400, MAX_SIDE = 6, MAX_BYTES = 512, BASE = 4096 };

#define SQUARE .format = DEPV_FORMAT_ND, .address = BASE, .shape = DEPV_DIMS(4, 4)

/* The first updates its tensor in place, and the second writes its own. */
static depv_result *check_pair(depv_tensor first, depv_tensor second)
{
    start_recording();
    depv_record_op(
        &(depv_op){.name = "a", .inputs = &first, .input_count = !first.atomic, .outputs = &first, .output_count = 1});
    depv_record_op(
        &(depv_op){.task.func_idx = 1, .name = "b", TENSORS(output, {.parameter = DEPV_PARAMETER_ABSENT}, second)});
    depv_close();
    return depv_check(in_folder("run"), NULL);
}

static depv_verdict verdict_of(depv_tensor first, depv_tensor second)
{
    depv_result *result = check_pair(first, second);
    depv_verdict verdict = depv_result_verdict(result);
    depv_result_free(result);
    return verdict;
}

static void a_finding_names_the_argument(void)
{
    depv_result *result = check_pair((depv_tensor){SQUARE, .atomic = true}, (depv_tensor){SQUARE});
    CU_ASSERT_EQUAL_FATAL(depv_result_count(result), 1);
    CU_ASSERT_STRING_EQUAL(depv_result_finding(result, 0)->first.argument, "output 0 of a");
    CU_ASSERT_STRING_EQUAL(depv_result_finding(result, 0)->second.argument, "output 1 of b");
    depv_result_free(result);
}

static void each_kind_of_tensor_gets_its_verdict(void)
{
    const depv_tensor whole = {SQUARE}, atomic = {SQUARE, .atomic = true};
    CU_ASSERT_EQUAL(verdict_of(atomic, atomic), DEPV_PASS);
    CU_ASSERT_EQUAL(verdict_of(whole, (depv_tensor){SQUARE, .memory = DEPV_MEMORY_L1}), DEPV_PASS);
    CU_ASSERT_EQUAL(verdict_of(whole, (depv_tensor){SQUARE, .memory = DEPV_MEMORY_L2}), DEPV_FAIL);
    const depv_tensor some_part = {SQUARE, .valid_shape = DEPV_DIMS(3)};
    CU_ASSERT_EQUAL(verdict_of(whole, some_part), DEPV_FAIL);
    CU_ASSERT_EQUAL(verdict_of((depv_tensor){SQUARE, .valid_shape = DEPV_DIMS(2, 4)}, some_part), DEPV_INCONCLUSIVE);
    CU_ASSERT_EQUAL(verdict_of(whole, (depv_tensor){.shape = DEPV_DIMS(4)}), DEPV_INCONCLUSIVE);
    CU_ASSERT_EQUAL(verdict_of(whole, (depv_tensor){.address = BASE - 16, .shape = DEPV_DIMS(4), .size = 64}),
                    DEPV_PASS);
}

static void a_slice_past_its_tensor_is_out_of_bounds(void)
{
    depv_result *result =
        check_pair((depv_tensor){.address = 64}, (depv_tensor){SQUARE, .valid_shape = DEPV_DIMS(4, 5)});
    CU_ASSERT_EQUAL_FATAL(depv_result_count(result), 1);
    CU_ASSERT_EQUAL(depv_result_finding(result, 0)->rule, DEPV_RULE_OUT_OF_BOUNDS);
    depv_result_free(result);
}

static void two_operators_with_one_task_id_cannot_pass(void)
{
    start_recording();
    depv_record_op(&(depv_op){.name = "a", TENSORS(output, {SQUARE})});
    depv_record_op(&(depv_op){.name = "b", TENSORS(output, {SQUARE})});
    depv_close();
    depv_result *result = depv_check(in_folder("run"), NULL);
    CU_ASSERT_NOT_EQUAL(depv_result_verdict(result), DEPV_PASS);
    CU_ASSERT_EQUAL_FATAL(depv_result_count(result), 1);
    CU_ASSERT_EQUAL(depv_result_finding(result, 0)->rule, DEPV_RULE_DUPLICATE_LAUNCH);
    depv_result_free(result);
}

static depv_tensor random_slice(uint64_t *random, bool touched[MAX_BYTES])
{
    static const struct {
        uint32_t type;
        int64_t bits;
    } types[] = {
        {DEPV_DT_FLOAT, 32}, {DEPV_DT_FLOAT16, 16}, {DEPV_DT_FLOAT6_E3M2, 6}, {DEPV_DT_INT4, 4}, {DEPV_DT_INT2, 2}};
    size_t chosen = random_below(random, sizeof types / sizeof *types), shift = random_below(random, 4);
    depv_tensor tensor = {.type = types[chosen].type,
                          .address = BASE + shift,
                          .shape.rank = 2,
                          .slice_offset.rank = 2,
                          .valid_shape.rank = 2};
    int64_t *shape = tensor.shape.dims, *offset = tensor.slice_offset.dims, *valid = tensor.valid_shape.dims;
    for (size_t i = 0; i < 2; i++) {
        shape[i] = 1 + (int64_t)random_below(random, MAX_SIDE);
        offset[i] = (int64_t)random_below(random, (uint64_t)shape[i]);
        valid[i] = 1 + (int64_t)random_below(random, (uint64_t)(shape[i] - offset[i]));
    }
    for (int64_t row = offset[0]; row < offset[0] + valid[0]; row++)
        for (int64_t bit = 0; bit < valid[1] * types[chosen].bits; bit++)
            touched[shift + (size_t)((row * shape[1] + offset[1]) * types[chosen].bits + bit) / 8] = true;
    return tensor;
}

static void slices_conflict_exactly_when_they_share_a_byte(void)
{
    uint64_t random = 1;
    size_t conflicts = 0;
    for (int i = 0; i < CASES; i++) {
        bool first_bytes[MAX_BYTES] = {0}, second_bytes[MAX_BYTES] = {0}, shared = false;
        depv_tensor first = random_slice(&random, first_bytes), second = random_slice(&random, second_bytes);
        for (size_t byte = 0; byte < MAX_BYTES; byte++)
            shared |= first_bytes[byte] && second_bytes[byte];
        conflicts += shared;
        CU_ASSERT_EQUAL(verdict_of(first, second), shared ? DEPV_FAIL : DEPV_PASS);
    }
    CU_ASSERT_TRUE(conflicts > CASES / 10 && conflicts < CASES - CASES / 10);
}

int main(void)
{
    return RUN_TESTS(TEST(a_finding_names_the_argument), TEST(each_kind_of_tensor_gets_its_verdict),
                     TEST(a_slice_past_its_tensor_is_out_of_bounds), TEST(two_operators_with_one_task_id_cannot_pass),
                     TEST(slices_conflict_exactly_when_they_share_a_byte));
}
