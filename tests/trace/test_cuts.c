/* Each file of a trace, cut at every byte. */
#include "support/support.h"

#include <depverify/check.h>
#include <depverify/depverify.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { BATCHES = 12 };

struct cut {
    const char *name, *bytes;
    size_t size; /* of what is left */
    depv_verdict verdict;
};

static glob_t files_of(const char *run)
{
    glob_t files;
    CU_ASSERT_FATAL(glob(text("%s/{dyn_topo.txt,dep_verify_dump/*}", run), GLOB_BRACE, NULL, &files) == 0);
    return files;
}

static const char *copy_of_fixture(const char *name)
{
    const char *source = text("%s/fixtures/pypto/%s", getenv("DEPVERIFY_SOURCE"), name);
    const char *run = text("%s/%s", scratch_root(), name);
    mkdir(run, S_IRWXU);
    mkdir(text("%s/dep_verify_dump", run), S_IRWXU);
    glob_t files = files_of(source);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        char *bytes = read_file(files.gl_pathv[i]);
        write_file(text("%s%s", run, files.gl_pathv[i] + strlen(source)), bytes, strlen(bytes));
        free(bytes);
    }
    globfree(&files);
    return run;
}

static void cut_everywhere(const char *run, bool (*is_right)(struct cut cut))
{
    glob_t files = files_of(run);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        const char *path = files.gl_pathv[i];
        char *bytes = read_file(path), *padding = strstr(bytes, "\n\n\n");
        for (size_t size = padding ? (size_t)(padding + 3 - bytes) : strlen(bytes); size-- > 0;) {
            CU_ASSERT_FATAL(truncate(path, (off_t)size) == 0);
            depv_result *result = depv_check(run, &(depv_check_options){.jobs = 1});
            if (!is_right((struct cut){strrchr(path, '/') + 1, bytes, size, depv_result_verdict(result)})) {
                printf("%s cut to %zu bytes: %s\n", path, size, depv_result_summary(result));
                CU_FAIL("wrong verdict");
            }
            depv_result_free(result);
        }
        write_file(path, bytes, strlen(bytes));
        free(bytes);
    }
    globfree(&files);
}

static void record_without_closing(const char *run)
{
    depv_open(run);
    depv_name_slot(0, "a \"quoted\"\nname", DEPV_ROLE_INTERNAL);
    depv_set_slot_grid(0, &(depv_grid){1, {100}, {1}});
    for (uint32_t batch = 0; batch < BATCHES; batch++) {
        /* The direction alternates, so that an edge in the wrong batch makes a cycle. */
        depv_task writer = {batch, 1 + batch % 2}, reader = {batch, 2 - batch % 2};
        uint32_t cell = 10 + batch;
        depv_record_cells(reader, DEPV_READ, 0, &cell, 1);
        depv_record_cells(writer, DEPV_WRITE, 0, &cell, 1);
        depv_record_range(writer, DEPV_WRITE, 0x1000, 0x2000);
        depv_record_range(reader, DEPV_READ, 0x1000, 0x2000);
        depv_stream_launch(1, writer);
        depv_stream_launch(1, reader);
    }
}

static bool is_inconclusive(struct cut cut)
{
    return cut.verdict == DEPV_INCONCLUSIVE;
}

static void an_unclosed_trace_stays_inconclusive(void)
{
    const char *run = text("%s/unclosed", scratch_root());
    if (fork() == 0) {
        record_without_closing(run);
        _exit(EXIT_SUCCESS);
    }
    wait(NULL);
    cut_everywhere(run, is_inconclusive);
}

static bool is_no_false_alarm(struct cut cut)
{
    return cut.verdict == DEPV_PASS || cut.verdict == DEPV_INCONCLUSIVE;
}

static void a_correct_trace_of_pyptos_does_not_fail(void)
{
    cut_everywhere(copy_of_fixture("fault_user_parallel_carry"), is_no_false_alarm);
    cut_everywhere(copy_of_fixture("splitk_atomic"), is_no_false_alarm);
}

static bool is_no_false_pass(struct cut cut)
{
    return cut.verdict == DEPV_FAIL || cut.verdict == DEPV_INCONCLUSIVE;
}

static void a_faulty_trace_of_pyptos_does_not_pass(void)
{
    cut_everywhere(copy_of_fixture("fault_rt_two_stage_partial"), is_no_false_pass);
}

int main(void)
{
    return RUN_TESTS(TEST(an_unclosed_trace_stays_inconclusive), TEST(a_correct_trace_of_pyptos_does_not_fail),
                     TEST(a_faulty_trace_of_pyptos_does_not_pass));
}
