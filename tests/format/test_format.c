#include "format/format.h"
#include "support/support.h"

static void columns_follow_their_enum(void)
{
    CU_ASSERT_EQUAL(dv_edge_file.column_count, 11);
    CU_ASSERT_STRING_EQUAL(dv_edge_file.columns[EDGE_SEQ], "seqNo");
    CU_ASSERT_STRING_EQUAL(dv_cell_file.columns[CELL_LIST], "cellIdxList");
    CU_ASSERT_STRING_EQUAL(dv_edge_words[KIND_HANDOFF], "handoff");
}

static void formulas_need_a_guard(void)
{
    for (const char *first = "=+-@\t\r'"; *first; first++)
        CU_ASSERT_TRUE(dv_needs_text_guard(*first));
    CU_ASSERT_FALSE(dv_needs_text_guard('x'));
    CU_ASSERT_FALSE(dv_needs_text_guard('\0'));
}

int main(void)
{
    return RUN_TESTS(TEST(columns_follow_their_enum), TEST(formulas_need_a_guard));
}
