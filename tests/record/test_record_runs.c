/* depv_open() and depv_close(): which directory the rows go to. */
#include "record/inspect.h"

#include <errno.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

static void nothing_is_recorded_while_off(void)
{
    char path[PATH_MAX];
    CU_ASSERT_EQUAL(depv_close(), 0);
    CU_ASSERT_FALSE(depv_enabled());
    CU_ASSERT_EQUAL(depv_run_dir(path, sizeof path), ENOENT);
    CU_ASSERT_EQUAL(depv_open(NULL), EINVAL);
    CU_ASSERT_EQUAL(depv_open(""), EINVAL);
    open_new_run();
    CU_ASSERT_TRUE(depv_enabled());
    record_numbered(0);
    CU_ASSERT_EQUAL(depv_close(), 0);
    record_numbered(1);
    (depv_record_range)(task(0), DEPV_READ, 2, 1);
    CU_ASSERT_EQUAL(count_rows(CELL_FILE), 1);
    CU_ASSERT_TRUE(looks_complete());
}

static void files_appear_with_their_first_row(void)
{
    open_new_run();
    depv_stream_sync(1);
    depv_event_record(1, 1);
    CU_ASSERT_FALSE(exists(run));
    depv_record_range(task(0), DEPV_READ, 0, 1);
    ASSERT_ROWS(INFO_FILE, "format,1\nclosed,0\ndroppedRows,0\n");
    CU_ASSERT_EQUAL(count_rows(MEMORY_FILE), 1);
    CU_ASSERT_FALSE(exists(trace_path(CELL_FILE)));
    CU_ASSERT_EQUAL(depv_close(), 0);
}

static void a_trace_continues_under_any_spelling(void)
{
    open_new_run();
    char first[PATH_MAX], link[PATH_MAX];
    snprintf(first, sizeof first, "%s", run);
    snprintf(link, sizeof link, "%s/link", scratch_root());
    CU_ASSERT_EQUAL(symlink(first, link), 0);
    record_numbered(0);
    const char *endings[] = {"", "//", "/missing/../."};
    for (uint32_t i = 0; i < 4; i++) {
        open_new_run();
        record_numbered(i);
        look_at(first);
        CU_ASSERT_TRUE(looks_complete());
        CU_ASSERT_EQUAL(depv_open(i < 3 ? text("%s%s", first, endings[i]) : link), 0);
        record_numbered(i + 1);
        CU_ASSERT_EQUAL(depv_open(first), 0);
        CU_ASSERT_EQUAL(info_value("closed"), 0);
    }
    CU_ASSERT_EQUAL(depv_close(), 0);
    CU_ASSERT_EQUAL(count_rows(CELL_FILE), 5);
    CU_ASSERT_EQUAL(info_value("cellRows"), 5);
    CU_ASSERT_TRUE(looks_complete());
}

static void a_continued_trace_remembers_its_dropped_rows(void)
{
    open_new_run();
    depv_record_range(task(0), DEPV_READ, 2, 1);
    CU_ASSERT_EQUAL(depv_close(), EINVAL);
    CU_ASSERT_EQUAL(depv_open(run), 0);
    record_numbered(0);
    CU_ASSERT_EQUAL(depv_close(), 0);
    CU_ASSERT_EQUAL(info_value("droppedRows"), 1);
}

static void record_one_row(void)
{
    CU_ASSERT_EQUAL(depv_open(run), 0);
    record_numbered(0);
}

static void another_trace_is_refused(void)
{
    choose_new_run();
    ASSERT_IN_CHILD(record_one_row);
    CU_ASSERT_EQUAL(depv_open(run), EEXIST);
    CU_ASSERT_FALSE(depv_enabled());
    CU_ASSERT_EQUAL(unlink(trace_path(INFO_FILE)), 0);
    CU_ASSERT_EQUAL(depv_open(run), EEXIST);

    const char *taken = text("%s", run);
    open_new_run();
    CU_ASSERT_EQUAL(depv_open(taken), EEXIST);
    record_numbered(0);
    CU_ASSERT_EQUAL(depv_close(), 0);
    CU_ASSERT_EQUAL(count_rows(CELL_FILE), 1);

    choose_new_run();
    mkdir(run, 0777);
    write_file(text("%s/dep_check_report.csv", run), "", 0);
    CU_ASSERT_EQUAL(depv_open(run), 0);
    CU_ASSERT_EQUAL(depv_close(), 0);
    write_file(text("%s/dyn_topo.txt", run), "", 0);
    CU_ASSERT_EQUAL(depv_open(run), EEXIST);
}

static void two_processes_in_one_directory_both_keep_their_rows(void)
{
    char own[PATH_MAX];
    open_new_run();
    ASSERT_IN_CHILD(record_one_row);
    record_numbered(1);
    CU_ASSERT_EQUAL(depv_run_dir(own, sizeof own), 0);
    CU_ASSERT_EQUAL(depv_close(), 0);
    CU_ASSERT_EQUAL(depv_open(run), 0);
    record_numbered(2);
    CU_ASSERT_EQUAL(depv_close(), 0);
    CU_ASSERT_TRUE(count_rows(CELL_FILE) == 1 && looks_complete());
    CU_ASSERT_PTR_EQUAL(strstr(own, text("%s/process_%d_", run, (int)getpid())), own);
    look_at(own);
    CU_ASSERT_TRUE(count_rows(CELL_FILE) == 2 && looks_complete());
}

static void open_and_be_refused(void)
{
    CU_ASSERT_EQUAL(depv_open(run), EEXIST);
}

static void a_refusal_names_its_cause(void)
{
    choose_new_run();
    ASSERT_IN_CHILD(record_one_row);
    CU_ASSERT_PTR_NOT_NULL(strstr(stderr_of(open_and_be_refused), text("%s: it already holds the trace of", run)));
}

static void a_deleted_trace_starts_afresh(void)
{
    choose_new_run();
    for (int i = 0; i < 3; i++) {
        remove_tree(run);
        record_one_row();
        CU_ASSERT_EQUAL(depv_close(), 0);
        CU_ASSERT_EQUAL(info_value("cellRows"), 1);
    }
    remove_tree(run);
    usleep(20000); /* past the resolution of file times */
    ASSERT_IN_CHILD(record_one_row);
    CU_ASSERT_EQUAL(depv_open(run), EEXIST);
}

static void chdir_does_not_move_the_trace(void)
{
    char path[PATH_MAX], here[PATH_MAX];
    CU_ASSERT_EQUAL(chdir(scratch_root()), 0);
    CU_ASSERT_PTR_NOT_NULL(getcwd(here, sizeof here));
    CU_ASSERT_EQUAL(depv_open("relative/run"), 0);
    CU_ASSERT_EQUAL(chdir("/"), 0);
    record_numbered(0);
    CU_ASSERT_EQUAL(depv_run_dir(path, 4), ERANGE);
    CU_ASSERT_EQUAL(depv_run_dir(path, sizeof path), 0);
    CU_ASSERT_EQUAL(depv_close(), 0);
    look_at(text("%s/relative/run", here));
    CU_ASSERT_STRING_EQUAL(path, run);
    CU_ASSERT_EQUAL(count_rows(CELL_FILE), 1);
}

static void names_carry_over(void)
{
    open_new_run();
    char first[PATH_MAX];
    snprintf(first, sizeof first, "%s", run);
    depv_name_slot(0, "a", DEPV_ROLE_INPUT);
    depv_name_slot(1, "b", DEPV_ROLE_INPUT);
    record_numbered(0);

    open_new_run();
    CU_ASSERT_EQUAL(depv_close(), 0);
    CU_ASSERT_FALSE(exists(run));

    open_new_run();
    depv_name_slot(2, "c", DEPV_ROLE_INPUT);
    depv_name_slot(1, "new", DEPV_ROLE_OUTPUT);
    record_numbered(0);
    ASSERT_ROWS(SLOT_FILE, "2,2,INPUT,\"c\",\"\"\n1,1,OUTPUT,\"new\",\"\"\n0,0,INPUT,\"a\",\"\"\n");

    look_at(first);
    CU_ASSERT_EQUAL(depv_open(run), 0);
    record_numbered(1);
    CU_ASSERT_EQUAL(depv_close(), 0);
    ASSERT_ROWS(SLOT_FILE,
                "0,0,INPUT,\"a\",\"\"\n1,1,INPUT,\"b\",\"\"\n2,2,INPUT,\"c\",\"\"\n1,1,OUTPUT,\"new\",\"\"\n");
}

int main(void)
{
    return RUN_TESTS(TEST(nothing_is_recorded_while_off), TEST(files_appear_with_their_first_row),
                     TEST(a_trace_continues_under_any_spelling), TEST(a_continued_trace_remembers_its_dropped_rows),
                     TEST(another_trace_is_refused), TEST(two_processes_in_one_directory_both_keep_their_rows),
                     TEST(a_refusal_names_its_cause), TEST(a_deleted_trace_starts_afresh),
                     TEST(chdir_does_not_move_the_trace), TEST(names_carry_over));
}
