#include "recording.h"

#include <errno.h>
#include <string.h>

static void assert_refused(const char *members, const char *cause)
{
    capture_stderr();
    int error = configure(members);
    bool named = stderr_had(cause);
    if (error != EINVAL || !named)
        CU_assertImplementation(CU_FALSE, __LINE__, text("%s is refused for %s", members, cause), __FILE__, "",
                                CU_FALSE);
}

static void what_is_not_supported_is_refused_by_name(void)
{
    assert_refused("'dump_kernel_data': 'printf'", "dump_kernel_data");
    assert_refused("'dump_scene': 'aic_err_detail_dump'", "aic_err_detail_dump");
    assert_refused("'dump_level': 'kernel'", "\"kernel\" is not supported for dump_level");
    assert_refused("'dump_list': [{'layers': ['a']}]", "\"layers\" in dump_list");
    assert_refused("'dump_level': 'op', 'dump_list': [{'optype_blacklist': [{'name': 'a', 'at': 1}]}]", "\"at\"");
    assert_refused("'\\u001b[2J': 1", "\"?[2J\"");
    capture_stderr();
    CU_ASSERT_EQUAL(depv_dump_configure_json("{\"profiler\": {}}"), EINVAL);
    CU_ASSERT_TRUE(stderr_had("\"profiler\""));
}

static void wrong_values_are_refused(void)
{
    assert_refused("'dump_mode': 'All'", "dump_mode");
    assert_refused("'dump_debug': true", "dump_debug must be one of the strings");
    assert_refused("'dump_mode': 'all', 'dump_mode': 'input'", "duplicate");
    assert_refused("\n'dump_mode' 'all'", "line 2");
    assert_refused("'dump_data': 'stats', 'dump_stats': []", "dump_stats");
    assert_refused("'dump_data': 'stats', 'dump_stats': ['Median']", "Median");
    assert_refused("'dump_list': {}", "dump_list must be an array");
    assert_refused("'dump_list': [{'layer': []}]", "layer must not be empty");
    assert_refused("'dump_list': [{'model_name': ''}]", "model_name");
    assert_refused("'dump_level': 'op', 'dump_list': [{'opname_blacklist': [{'name': 'a', 'pos': ['in0']}]}]", "pos");
    CU_ASSERT_EQUAL(depv_dump_configure_json("{\"dump\": {\"dump_mode\": \"all\"}}"), EINVAL);
    CU_ASSERT_EQUAL(depv_dump_configure_json(NULL), EINVAL);
    CU_ASSERT_EQUAL(depv_dump_configure_file(NULL), EINVAL);
    CU_ASSERT_EQUAL(depv_dump_configure_file(in_folder("absent.json")), EINVAL);
    CU_ASSERT_EQUAL(depv_dump_configure(NULL), EINVAL);
}

static void keys_that_contradict_are_refused(void)
{
    assert_refused("'dump_stats': ['Max']", "dump_data");
    assert_refused("'dump_debug': 'on', 'dump_op_switch': 'on'", "only one of");
    assert_refused("'dump_list': [{'opname_blacklist': [{'name': 'a'}]}]", "dump_level");
    assert_refused("'dump_level': 'op', 'dump_list': [{'opname_range': [{'begin': 'a', 'end': 'b'}]}]", "model_name");
    assert_refused("'dump_list': [{'watcher_nodes': ['a']}]", "dump_scene");
    assert_refused("'dump_scene': 'watcher'", "watcher_nodes");
    assert_refused("'dump_scene': 'watcher', 'dump_list': [{'watcher_nodes': ['a'], 'model_name': 'm'}]", "model_name");
    assert_refused("'dump_scene': 'watcher', 'dump_mode': 'all', 'dump_list': [{'watcher_nodes': ['a']}]", "dump_mode");
}

static void steps_are_digits_dashes_and_bars(void)
{
    const char *wrong[] = {"",   "1|", "|1",    "1||2", "1 |2", "5-2",
                           "-1", "1-", "1-2-3", "1,2",  "+1",   "18446744073709551616"};
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++)
        assert_refused(text("'dump_step': '%s'", wrong[i]), "dump_step");
    char hundred[256] = "1", *end = hundred + 1;
    for (int i = 1; i < 100; i++)
        end = stpcpy(end, "|1");
    CU_ASSERT_EQUAL(configure(text("'dump_step': '%s'", hundred)), 0);
    assert_refused(text("'dump_step': '%s|1'", hundred), "more than 100");
}

static void empty_forms_are_accepted(void)
{
    CU_ASSERT_EQUAL(depv_dump_configure_json("{}"), 0);
    CU_ASSERT_EQUAL(configure("'dump_list': []"), 0);
    CU_ASSERT_EQUAL(configure("'dump_list': [{}]"), 0);
    CU_ASSERT_EQUAL(configure("'dump_op_switch': 'on', 'dump_list': [{'model_name': '', 'layer': []}]"), 0);
}

int main(void)
{
    return RUN_TESTS(TEST(what_is_not_supported_is_refused_by_name), TEST(wrong_values_are_refused),
                     TEST(keys_that_contradict_are_refused), TEST(steps_are_digits_dashes_and_bars),
                     TEST(empty_forms_are_accepted));
}
