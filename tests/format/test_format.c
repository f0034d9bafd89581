#include "format/folders.h"
#include "format/trace_files.h"
#include "support/support.h"

#include <errno.h>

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

static void each_file_has_its_own_name_and_count(void)
{
    for (const struct trace_file *file = dv_trace_files; file->format; file++) {
        CU_ASSERT_PTR_EQUAL(dv_trace_file_named(file->format->name), file);
        for (const struct trace_file *other = dv_trace_files; file->count_key && other < file; other++)
            CU_ASSERT_FALSE(other->count_key && strcmp(other->count_key, file->count_key) == 0);
    }
    CU_ASSERT_PTR_EQUAL(dv_trace_file_named("Trace_Info.CSV")->format, &dv_info_file);
    CU_ASSERT_PTR_NULL(dv_trace_file_named("own.csv"));
}

static void folders_are_made_with_their_parents(void)
{
    const char *path = text("%s/a//b/c/", scratch_root());
    CU_ASSERT_TRUE(dv_make_folders(path) == 0 && dv_make_folders(path) == 0);
    write_file(text("%sfile", path), "", 0);
    CU_ASSERT_EQUAL(dv_make_folders(text("%sfile/d/e", path)), ENOTDIR);
}

int main(void)
{
    return RUN_TESTS(TEST(columns_follow_their_enum), TEST(formulas_need_a_guard),
                     TEST(each_file_has_its_own_name_and_count), TEST(folders_are_made_with_their_parents));
}
