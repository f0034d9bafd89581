#include "recording.h"

#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define ALERTS "op_alerts.csv"
#define FILES "op_dumps.csv"
#define STATISTICS "op_statistics.csv"
#define FOUR(values) .address = ADDRESS(values), .shape = DEPV_DIMS(4)
#define HALF(values, first) FOUR(values), .slice_offset = DEPV_DIMS(first), .valid_shape = DEPV_DIMS(2)
#define WATCH_A(more) "'dump_scene': 'watcher', 'dump_list': [{'watcher_nodes': ['a']" more "}]"

enum { THREADS = 4, ROUNDS = 50 };

static const depv_model model = {.name = "net", .id = 7, .om_name = "net.om"};
static float x[4], y[4], z[4];

struct store {
    float *place, value;
    int status;
};

static int store(void *context)
{
    const struct store *what = context;
    if (what->place)
        *what->place = what->value;
    return what->status;
}

#define RUN(op_name, place, value, ...)                                                          \
    depv_run_op(&(depv_op){.name = (op_name), .type = "T", .model = &model, __VA_ARGS__}, store, \
                &(struct store){place, value, 0})

static void start(const char *members)
{
    start_recording();
    memset(x, 0, sizeof x);
    memset(y, 0, sizeof y);
    memset(z, 0, sizeof z);
    CU_ASSERT_EQUAL(configure(members), 0);
}

static void run_step(const depv_model *of)
{
    for (const char *const *name = (const char *const[]){"a", "b", "c", "d", NULL}; *name; name++)
        depv_run_op(&(depv_op){.name = *name,
                               .type = **name == 'a' ? "First" : "T",
                               .model = of,
                               .ids = {.device = 2, .stream = 3, .task = 4},
                               TENSORS(input, {FOUR(x)}, {FOUR(z)}),
                               TENSORS(output, {FOUR(y)}),
                               TENSORS(workspace, {.address = ADDRESS(z), .size = 16})},
                    store, &(struct store){0});
    depv_model_end_graph(of);
}

static size_t files_of_one_step(const char *members, const depv_model *of)
{
    start(members);
    run_step(of);
    CU_ASSERT_EQUAL(depv_dump_stop(), 0);
    return row_count(FILES);
}

static void files_are_laid_out_as_canns(void)
{
    CU_ASSERT_EQUAL(files_of_one_step("", &model), 4);
    CU_ASSERT_EQUAL(dumped("2/net/7/0/T.b.4.3.[0-9]*[0-9].output.0.npy"), 1);
    CU_ASSERT_EQUAL(files_of_one_step("'dump_op_switch': 'on'", NULL), 4);
    CU_ASSERT_EQUAL(dumped("2/First.a.4.3.*.output.0.npy"), 1);
    start("");
    RUN("sub", NULL, 0, .ids = {.device = 1, .context = 5, .thread = 6}, TENSORS(output, {FOUR(y)}));
    CU_ASSERT_EQUAL(dumped("1/net/7/0/T.sub.0.0.*.4.5.6.1.output.0.npy"), 1);
}

static void no_name_leaves_the_folder(void)
{
    start("");
    const depv_model dots = {.name = "..", .id = 1};
    depv_op op = {.name = "../../a b\\c\n", .type = "/..", .model = &dots, TENSORS(output, {FOUR(y)})};
    depv_run_op(&op, store, &(struct store){0});
    CU_ASSERT_EQUAL(dumped("0/__/1/0/___.______a_b_c_.0.0.*.npy"), 1);
    op.name = text("%0300d", 1);
    depv_run_op(&op, store, &(struct store){0});
    CU_ASSERT_EQUAL(dumped("0/__/1/0/[0-9]*[0-9].output.0.npy"), 1);
    CU_ASSERT_EQUAL(occurrences(FILES, op.name), 1);
    CU_ASSERT_EQUAL(depv_dump_stop(), 0);
}

static void modes_models_layers_ranges_and_blacklists_choose(void)
{
    CU_ASSERT_EQUAL(files_of_one_step("'dump_mode': 'input'", &model), 8);
    CU_ASSERT_EQUAL(files_of_one_step("'dump_mode': 'all', 'dump_list': [{}]", &model), 12);
    CU_ASSERT_EQUAL(files_of_one_step("", NULL), 0);
    CU_ASSERT_EQUAL(files_of_one_step("'dump_list': [{'model_name': 'other'}]", &model), 0);
    CU_ASSERT_EQUAL(files_of_one_step("'dump_list': [{'model_name': 'net.om', 'layer': ['b', 'd']}]", &model), 2);
    CU_ASSERT_EQUAL(files_of_one_step("'dump_level': 'op', 'dump_list': [{'model_name': 'net', "
                                      "'opname_range': [{'begin': 'b', 'end': 'c'}]}]",
                                      &model),
                    2);
    CU_ASSERT_EQUAL(dumped("*/*/*/0/T.[bc].*"), 2);
    CU_ASSERT_EQUAL(
        files_of_one_step("'dump_level': 'op', 'dump_mode': 'all', 'dump_list': [{'optype_blacklist': "
                          "[{'name': 'T', 'pos': ['input1', 'output0']}], 'opname_blacklist': [{'name': 'd'}]}]",
                          &model),
        6);
    CU_ASSERT_EQUAL(dumped("*/*/*/0/T.[bcd].*.input.0.npy"), 3);
}

static void dump_list_means_what_it_means_in_cann(void)
{
    CU_ASSERT_EQUAL(files_of_one_step("'dump_list': []", &model), 0);
    CU_ASSERT_EQUAL(files_of_one_step("'dump_list': [], 'dump_op_switch': 'on'", &model), 4);
    CU_ASSERT_EQUAL(files_of_one_step("'dump_list': [{'layer': ['a', 'b']}, {'layer': ['c']}]", &model), 1);
    CU_ASSERT_EQUAL(files_of_one_step("'dump_list': [{'layer': ['a']}, {'model_name': 'net'}]", &model), 1);
    CU_ASSERT_EQUAL(files_of_one_step("'dump_list': [{'model_name': 'net'}, {'model_name': 'other'}]", &model), 4);

    start("'dump_debug': 'on', 'dump_mode': 'input', 'dump_list': [{'layer': ['other']}]");
    RUN("a", &y[0], NAN, TENSORS(input, {FOUR(x)}), TENSORS(output, {FOUR(y)}));
    CU_ASSERT_EQUAL(row_count(FILES), 2);
}

static void a_tensor_given_by_its_size_alone_is_seen_in_full(void)
{
    static float buffer[1024];
    const depv_tensor whole = {.address = ADDRESS(buffer), .size = sizeof buffer};
    start(WATCH_A(""));
    RUN("a", NULL, 0, TENSORS(output, whole));
    RUN("strays", &buffer[1023], 1, TENSORS(output, {FOUR(z)}));
    CU_ASSERT_EQUAL(occurrences(ALERTS, "strays changed output 0 of a (2 of 4096 bytes"), 1);
    start("'dump_debug': 'on', 'dump_data': 'stats'");
    RUN("a", &buffer[1000], NAN, TENSORS(output, whole));
    CU_ASSERT_EQUAL(occurrences(ALERTS, "1 NaN and 0 Inf in 1024 values"), 1);
    CU_ASSERT_EQUAL(occurrences(STATISTICS, ",0,4096,"), 1);
}

static void code_configures_as_a_file_does(void)
{
    start_recording();
    depv_dump_options options = {.path = text("127.0.0.1:%s", in_folder("dump")),
                                 .mode = "all",
                                 .steps = "1",
                                 .model = "net",
                                 .layers = (const char *[]){"b", NULL}};
    CU_ASSERT_EQUAL(depv_dump_configure(&options), 0);
    run_step(&model);
    run_step(&model);
    CU_ASSERT_EQUAL(dumped("*/*/*/1/T.b.*"), 3);
    CU_ASSERT_EQUAL(row_count(FILES), 3);
}

static void steps_come_from_the_loop_counters(void)
{
    static uint64_t global_step, loop_per_iter = 2, loop_cond;
    const depv_model looping = {.name = "loop",
                                .global_step = ADDRESS(&global_step),
                                .loop_per_iter = ADDRESS(&loop_per_iter),
                                .loop_cond = ADDRESS(&loop_cond)};
    start("'dump_step': '1|5-6|20'");
    for (global_step = 0; global_step < 3; global_step++)
        for (loop_cond = 0; loop_cond <= loop_per_iter; loop_cond++)
            run_step(&looping);
    CU_ASSERT_EQUAL(dumped("*/loop/0/[156]/*"), 12);
    CU_ASSERT_EQUAL(row_count(FILES), 12);
}

static void a_model_keeps_the_configuration_that_it_was_loaded_under(void)
{
    start_recording();
    CU_ASSERT_EQUAL(depv_model_load(&model), 0);
    CU_ASSERT_EQUAL(configure(""), 0);
    run_step(&model);
    CU_ASSERT_EQUAL(row_count(FILES), 0);
    depv_model_load(&model);
    CU_ASSERT_EQUAL(configure("'dump_mode': 'input'"), 0);
    run_step(&model);
    CU_ASSERT_EQUAL(row_count(FILES), 4);
    depv_model_unload(&model);
    run_step(&model);
    CU_ASSERT_EQUAL(row_count(FILES), 4);
    CU_ASSERT_EQUAL(configure("'dump_mode': 'wrong'"), EINVAL);
    depv_model_load(&model);
    run_step(&model);
    CU_ASSERT_EQUAL(row_count(FILES), 12);
}

static void a_name_that_never_ran_is_reported(void)
{
    start("'dump_list': [{'layer': ['a', 'typo']}]");
    run_step(&model);
    capture_stderr();
    depv_dump_stop();
    CU_ASSERT_TRUE(stderr_had("operator \"typo\""));

    start("'dump_list': [{'model_name': 'typo'}]");
    run_step(&model);
    capture_stderr();
    depv_dump_stop();
    CU_ASSERT_TRUE(stderr_had("model \"typo\""));
}

static void a_graph_input_is_dumped_under_its_consumers_ids(void)
{
    start("");
    RUN("a", NULL, 0, .ids.task = 9,
        TENSORS(input, {FOUR(x), .graph_input = "image"}, {FOUR(y), .memory = DEPV_MEMORY_UB}));
    CU_ASSERT_EQUAL(dumped("*/*/*/0/Data.image.9.0.*.output.0.npy"), 1);
    CU_ASSERT_EQUAL(row_count(FILES), 1);
}

static void an_input_is_taken_before_an_operator_changes_it_in_place(void)
{
    for (size_t overflow = 0; overflow < 2; overflow++) {
        start(overflow ? "'dump_data': 'stats', 'dump_debug': 'on'" : "'dump_data': 'stats', 'dump_mode': 'all'");
        x[1] = 8;
        RUN("a", &x[1], INFINITY, TENSORS(input, {FOUR(x)}), TENSORS(output, {FOUR(x)}));
        CU_ASSERT_EQUAL(occurrences(STATISTICS, "\"Input\",0,16,\"DT_FLOAT\",\"NCHW\",\"4\",8,0,2,4,0,0,0,\n"), 1);
        CU_ASSERT_EQUAL(occurrences(STATISTICS, ",4,0,0,1,\n"), 1);
        CU_ASSERT_EQUAL(occurrences(ALERTS, "it arose there"), overflow);
    }
}

static void only_the_chosen_statistics_are_filled_in(void)
{
    start("'dump_data': 'stats', 'dump_stats': ['L2norm', 'Min']");
    y[0] = 3;
    RUN("a", &y[1], -4, TENSORS(output, {FOUR(y)}));
    CU_ASSERT_EQUAL(occurrences(STATISTICS, "\"4\",,-4,,4,,,,5\n"), 1);
    CU_ASSERT_EQUAL(dumped("*"), 0);
}

static void overflow_mode_looks_only_at_what_an_operator_wrote(void)
{
    start("'dump_debug': 'on'");
    uint64_t before = depv_dump_alerts();
    y[3] = NAN;
    RUN("beside", NULL, 0, TENSORS(output, {HALF(y, 0)}), TENSORS(workspace, {FOUR(y)}));
    RUN("integers", NULL, 0, TENSORS(output, {FOUR(y), .type = DEPV_DT_INT32}));
    RUN("masks", NULL, 0, TENSORS(input, {FOUR(y)}), TENSORS(output, {FOUR(x)}));
    CU_ASSERT_EQUAL(row_count(FILES), 0);
    capture_stderr();
    RUN("spreads", &z[0], NAN, TENSORS(input, {FOUR(y)}), TENSORS(output, {FOUR(x)}, {FOUR(z)}));
    CU_ASSERT_TRUE(stderr_had("first overflow: output 1 of spreads holds 1 NaN and 0 Inf in 4 values; its input 0"));
    CU_ASSERT_EQUAL(dumped("*/*/*/*/T.spreads.*"), 3);
    CU_ASSERT_EQUAL(depv_dump_alerts(), before + 1);
}

static void an_exception_scene_dumps_a_faulting_operator(void)
{
    start("'dump_scene': 'aic_err_brief_dump', 'dump_mode': 'output', 'dump_step': '9'");
    run_step(&model);
    depv_op op = {.name = "bad", TENSORS(input, {FOUR(x)}), TENSORS(workspace, {.address = ADDRESS(z), .size = 16})};
    CU_ASSERT_EQUAL(depv_run_op(&op, store, &(struct store){.status = 507015}), 507015);
    CU_ASSERT_EQUAL(row_count(FILES), 2);
    CU_ASSERT_EQUAL(dumped("0/_.bad.*.workspace.0.npy"), 1);
    CU_ASSERT_EQUAL(occurrences(ALERTS, "bad failed with status 507015"), 1);
}

static void the_watcher_names_the_operator_that_changed_an_output(void)
{
    start(WATCH_A(""));
    RUN("a", &y[0], 1, TENSORS(output, {HALF(y, 0)}));
    RUN("beside", &y[2], 1, TENSORS(output, {HALF(y, 2)}));
    CU_ASSERT_EQUAL(row_count(ALERTS), 0);
    RUN("reuses", &y[1], 2, TENSORS(output, {FOUR(z)}, {FOUR(y)}));
    RUN("innocent", NULL, 0, TENSORS(input, {FOUR(y)}));
    RUN("strays", &y[1], 3, TENSORS(output, {FOUR(z)}));
    CU_ASSERT_EQUAL(row_count(ALERTS), 2);
    CU_ASSERT_EQUAL(
        occurrences(ALERTS, text("reuses overwrote output 0 of a (1 of 8 bytes, from %p) through its output 1",
                                 (void *)((char *)&y[1] + 3))),
        1);
    CU_ASSERT_EQUAL(occurrences(ALERTS, "strays changed output 0 of a"), 1);
    CU_ASSERT_EQUAL(dumped("*/*/*/0/T.*_To_a.*"), 4);
    CU_ASSERT_EQUAL(dumped("*/*/*/0/T.a.*"), 1);
}

static void the_watcher_raises_no_false_alarm(void)
{
    start(WATCH_A(""));
    uint64_t before = depv_dump_alerts();
    RUN("a", &y[0], 1, TENSORS(output, {FOUR(y)}));
    RUN("a", &y[0], 2, TENSORS(output, {FOUR(y)}));
    RUN("relu", &y[0], 3, TENSORS(input, {FOUR(y)}), TENSORS(output, {FOUR(y)}));
    depv_model_end_graph(&model);
    RUN("next step", &y[0], 4, TENSORS(output, {FOUR(y)}));
    CU_ASSERT_EQUAL(depv_dump_alerts(), before);
    CU_ASSERT_EQUAL(row_count(ALERTS), 1);
    CU_ASSERT_EQUAL(occurrences(ALERTS, "relu updated output 0 of a"), 1);
}

static void the_watcher_blames_no_bystander(void)
{
    start(WATCH_A(", 'layer': ['b', 'writer']"));
    RUN("a", NULL, 0, TENSORS(output, {FOUR(y)}));
    RUN("unlisted", &y[0], 1, TENSORS(output, {FOUR(y)}));
    RUN("b", NULL, 0, TENSORS(output, {FOUR(z)}));
    CU_ASSERT_EQUAL(occurrences(ALERTS, "changed before b began"), 1);

    depv_op writer = {.name = "writer", .model = &model, TENSORS(output, {FOUR(y)})};
    depv_dump *running = depv_dump_begin(&writer);
    y[0] = 2;
    RUN("b", NULL, 0, TENSORS(output, {FOUR(z)}));
    depv_dump_end(running, 0);
    CU_ASSERT_EQUAL(occurrences(ALERTS, "writer overwrote"), 1);

    writer.name = "unlisted";
    running = depv_dump_begin(&writer);
    RUN("b", &y[0], 3, TENSORS(output, {FOUR(z)}));
    depv_dump_end(running, 0);
    CU_ASSERT_EQUAL(row_count(ALERTS), 2);
}

static int refuse_copy(void *context, void *host, uint64_t address, size_t size)
{
    (void)host, (void)address, (void)size;
    ++*(int *)context;
    errno = EDOM;
    return -1;
}

static void a_failed_dump_leaves_no_file_and_does_no_harm(void)
{
    int calls = 0;
    start("");
    depv_dump_set_copy(refuse_copy, &calls);
    errno = 0;
    RUN("a", NULL, 0, TENSORS(output, {FOUR(y)}));
    CU_ASSERT_EQUAL(errno, 0);
    CU_ASSERT_EQUAL(depv_dump_stop(), EIO);
    CU_ASSERT_EQUAL(configure(""), 0);
    RUN("a", NULL, 0, TENSORS(output, {HALF(y, 3)}));
    CU_ASSERT_EQUAL(depv_dump_stop(), EINVAL);
    CU_ASSERT_EQUAL(calls, 1);

    static float large[1 << 20];
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){sizeof large / 2, limit.rlim_max});
    depv_dump_set_copy(NULL, NULL);
    CU_ASSERT_EQUAL(configure(""), 0);
    RUN("a", NULL, 0, TENSORS(output, {.address = ADDRESS(large), .shape = DEPV_DIMS(1 << 20)}));
    setrlimit(RLIMIT_FSIZE, &limit);
    CU_ASSERT_EQUAL(depv_dump_stop(), EFBIG);
    CU_ASSERT_EQUAL(dumped("*/*/*/*/*"), 0);
    CU_ASSERT_EQUAL(depv_close(), 0);
}

static void the_kernel_runs_and_nothing_is_dumped_while_off(void)
{
    start("");
    depv_close();
    RUN("a", &y[0], 5, TENSORS(output, {FOUR(y)}));
    CU_ASSERT_EQUAL(y[0], 5);
    CU_ASSERT_EQUAL(dumped("*"), 0);
}

static void *run_own_model(void *own)
{
    static float constant[4];
    for (int round = 0; round < ROUNDS; round++) {
        depv_model_load(own);
        depv_run_op(&(depv_op){.name = "a", .model = own, TENSORS(output, {FOUR(constant)})}, store,
                    &(struct store){0});
        depv_run_op(&(depv_op){.name = "b", .model = own, TENSORS(input, {.refers_to = "a:output:0"})}, store,
                    &(struct store){0});
        depv_model_end_graph(own);
        depv_model_unload(own);
    }
    return NULL;
}

static void threads_dump_while_the_configuration_changes(void)
{
    start(WATCH_A(""));
    pthread_t threads[THREADS];
    depv_model models[THREADS];
    for (uint32_t i = 0; i < THREADS; i++) {
        models[i] = (depv_model){.id = i};
        pthread_create(&threads[i], NULL, run_own_model, &models[i]);
    }
    capture_stderr();
    for (int round = 0; round < ROUNDS; round++)
        configure(round % 2 ? WATCH_A("") : "");
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    CU_ASSERT_FALSE(stderr_had("cannot"));
    CU_ASSERT_EQUAL(depv_dump_stop(), 0);
    CU_ASSERT_EQUAL(depv_close(), 0);
    CU_ASSERT_EQUAL(dumped("*/*/*/0/_.a.*"), THREADS * ROUNDS);
    CU_ASSERT_EQUAL(row_count(ALERTS), 0);
}

static int copy_and_fork(void *status, void *host, uint64_t address, size_t size)
{
    (void)address;
    memset(host, 0, size);
    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        depv_model_end_graph(&model);
        _exit(0);
    }
    waitpid(child, status, 0);
    return 0;
}

static void a_child_forked_in_the_middle_of_a_watch_does_not_deadlock(void)
{
    int status = -1;
    start(WATCH_A(""));
    depv_dump_set_copy(copy_and_fork, &status);
    RUN("a", NULL, 0, TENSORS(output, {FOUR(y)}));
    CU_ASSERT_EQUAL(status, 0);
    CU_ASSERT_EQUAL(depv_dump_stop(), 0);
}

int main(void)
{
    return RUN_TESTS(
        TEST(files_are_laid_out_as_canns), TEST(no_name_leaves_the_folder),
        TEST(modes_models_layers_ranges_and_blacklists_choose), TEST(dump_list_means_what_it_means_in_cann),
        TEST(a_tensor_given_by_its_size_alone_is_seen_in_full), TEST(code_configures_as_a_file_does),
        TEST(steps_come_from_the_loop_counters), TEST(a_model_keeps_the_configuration_that_it_was_loaded_under),
        TEST(a_name_that_never_ran_is_reported), TEST(a_graph_input_is_dumped_under_its_consumers_ids),
        TEST(an_input_is_taken_before_an_operator_changes_it_in_place), TEST(only_the_chosen_statistics_are_filled_in),
        TEST(overflow_mode_looks_only_at_what_an_operator_wrote), TEST(an_exception_scene_dumps_a_faulting_operator),
        TEST(the_watcher_names_the_operator_that_changed_an_output), TEST(the_watcher_raises_no_false_alarm),
        TEST(the_watcher_blames_no_bystander), TEST(a_failed_dump_leaves_no_file_and_does_no_harm),
        TEST(the_kernel_runs_and_nothing_is_dumped_while_off), TEST(threads_dump_while_the_configuration_changes),
        TEST(a_child_forked_in_the_middle_of_a_watch_does_not_deadlock));
}
