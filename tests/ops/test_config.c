#include "recording.h"

#include <errno.h>
#include <stdio.h>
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

static void assert_noted(const char *members, const char *note)
{
    capture_stderr();
    int error = configure(members);
    bool noted = stderr_had(note);
    if (error || !noted)
        CU_assertImplementation(CU_FALSE, __LINE__, text("%s is taken with a note on %s", members, note), __FILE__, "",
                                CU_FALSE);
}

static void what_has_no_effect_is_taken_with_a_note(void)
{
    assert_noted("'dump_kernel_data': 'printf,tensor'", "dump_kernel_data has no effect");
    assert_noted("'dump_scene': 'aic_err_detail_dump'", "not the core's state");
    assert_noted("'dump_level': 'kernel'", "as one kernel");
    assert_noted("'dump_list': [{'layers': ['a']}]", "\"layers\" in dump_list");
    assert_noted("'dump_level': 'op', 'dump_list': [{'optype_blacklist': [{'name': 'a'}]}]", "has no pos");
    assert_noted("'dump_level': 'op', 'dump_list': [{'opname_blacklist': [{'pos': ['in0']}]}]", "\"in0\" in pos");
    assert_noted("'\\u001b[2J': 1", "\"?[2J\"");
    assert_noted("'dump_list': []", "nothing is dumped");
    assert_noted("'dump_list': [{'layer': ['a']}, {'layer': ['b']}]", "item 1 of dump_list");
    assert_noted("'dump_debug': 'on', 'dump_list': [{'layer': []}]", "dump_list has no effect in overflow mode");
    assert_noted("'dump_debug': 'on', 'dump_step': 'x'", "dump_step must look like");
    assert_noted("'dump_scene': 'lite_exception', 'dump_step': 'x', 'dump_stats': []", "dump_step has no effect");
}

static void a_file_is_read_as_cann_reads_it(void)
{
    const char *const accepted[] = {
        "",
        "\xEF\xBB\xBF{\"dump\": {\"dump_scene\": \"lite_exception\"}}\r\n",
        "{\"profiler\": {\"size\": 99999999999999999999}, \"dump\": {}}",
        "{\"dump\": {\"dump_scene\": \"wrong\", \"dump_scene\": \"lite_exception\", \"dump_path\": \"\"}}",
    };
    for (size_t i = 0; i < sizeof accepted / sizeof *accepted; i++) {
        FILE *file = fopen(text("%s/acl.json", scratch_root()), "w");
        CU_ASSERT_TRUE_FATAL(file && fputs(accepted[i], file) >= 0 && fclose(file) == 0);
        CU_ASSERT_EQUAL(depv_dump_configure_file(text("%s/acl.json", scratch_root())), 0);
    }
    CU_ASSERT_EQUAL(depv_dump_configure_file(scratch_root()), EINVAL);
}

static void wrong_values_are_refused(void)
{
    assert_refused("'dump_mode': 'All'", "dump_mode");
    assert_refused("'dump_debug': true", "dump_debug must be a string");
    assert_refused("\n'dump_mode' 'all'", "line 2");
    assert_refused("'dump_data': 'stats', 'dump_stats': []", "dump_stats");
    assert_refused("'dump_data': 'stats', 'dump_stats': ['Median']", "Median");
    assert_refused("'dump_list': {}", "dump_list must be an array");
    assert_refused("'dump_list': [{'layer': []}]", "layer must not be empty");
    assert_refused("'dump_list': [{'model_name': ''}]", "model_name");
    assert_refused("'dump_level': 'op', 'dump_list': [{'opname_blacklist': [{'name': 'a', 'pos': [0]}]}]", "pos");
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
    assert_refused("'dump_scene': 'watcher', 'dump_list': []", "watcher_nodes");
    assert_refused("'dump_scene': 'watcher', 'dump_list': [{'watcher_nodes': ['a'], 'model_name': 'm'}]", "model_name");
    assert_refused("'dump_scene': 'watcher', 'dump_mode': 'all', 'dump_list': [{'watcher_nodes': ['a']}]", "dump_mode");
}

static void steps_are_digits_dashes_and_bars(void)
{
    const char *wrong[] = {"1|", "|1", "1||2", "1 |2", "5-2", "-1", "1-", "1-2-3", "1,2", "+1"};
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
    CU_ASSERT_EQUAL(configure("'dump_step': ''"), 0);
    CU_ASSERT_EQUAL(configure("'dump_step': '5-18446744073709551616'"), 0);
    CU_ASSERT_EQUAL(configure("'dump_list': [{'layer': [''], 'watcher_nodes': []}]"), 0);
    CU_ASSERT_EQUAL(configure("'dump_list': [{}]"), 0);
    CU_ASSERT_EQUAL(configure("'dump_op_switch': 'on', 'dump_list': [{'model_name': '', 'layer': []}]"), 0);
}

int main(void)
{
    return RUN_TESTS(TEST(what_has_no_effect_is_taken_with_a_note), TEST(a_file_is_read_as_cann_reads_it),
                     TEST(wrong_values_are_refused), TEST(keys_that_contradict_are_refused),
                     TEST(steps_are_digits_dashes_and_bars), TEST(empty_forms_are_accepted));
}
