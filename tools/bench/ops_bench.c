/* Usage: ops_bench [FOLDER]    Times the operator library, with its files in FOLDER or the temporary directory. */
#include "depverify/dump.h"
#include "load/msprof/import.h"

#include "base/scope.h"

#include <ftw.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { ROUNDS = 5, OPS = 50000, NAMES = 1000, TENSOR_BYTES = 64 << 20 };

static const depv_model model = {.name = "bench"};
static void *values;

static void require(bool done, const char *what)
{
    if (!done) {
        fprintf(stderr, "ops_bench: %s failed\n", what);
        exit(EXIT_FAILURE);
    }
}

static double now(void)
{
    struct timespec clock;
    clock_gettime(CLOCK_MONOTONIC, &clock);
    return (double)clock.tv_sec + (double)clock.tv_nsec * 1e-9;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static void remove_tree(const char *path)
{
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

/* Each round has a run directory of its own, since the recorder would go on with one that it knows. */
static double best_seconds(double (*round)(const char *run, const void *context), const void *context)
{
    static unsigned runs;
    double best = INFINITY;
    for (int i = 0; i < ROUNDS; i++) {
        char run[32];
        snprintf(run, sizeof run, "run%u", runs++);
        best = fmin(best, round(run, context));
        remove_tree(run);
    }
    return best;
}

static double record(const char *run, const void *context)
{
    (void)context;
    static char names[NAMES][24];
    for (int i = 0; i < NAMES; i++)
        snprintf(names[i], sizeof names[i], "layer%d/add", i);
    depv_tensor tensors[3];
    for (size_t i = 0; i < 3; i++)
        tensors[i] = (depv_tensor){.format = DEPV_FORMAT_ND, .shape = DEPV_DIMS(8, 64, 128), .address = (i + 1) << 40};
    depv_op op = {
        .type = "Add", .model = &model, .inputs = tensors, .input_count = 2, .outputs = tensors + 2, .output_count = 1};

    require(depv_open(run) == 0, "opening a trace");
    double start = now();
    for (uint32_t i = 0; i < OPS; i++) {
        op.task = (depv_task){.batch = i / NAMES, .func_idx = i % NAMES};
        op.name = names[i % NAMES];
        depv_record_op(&op);
    }
    require(depv_close() == 0, "recording");
    return now() - start;
}

struct dump_job {
    uint32_t type;
    size_t element_bytes;
    bool statistics;
};

static double dump(const char *run, const void *context)
{
    const struct dump_job *job = context;
    depv_tensor tensor = {.type = job->type,
                          .format = DEPV_FORMAT_ND,
                          .address = (uintptr_t)values,
                          .shape = DEPV_DIMS((int64_t)(TENSOR_BYTES / job->element_bytes))};
    depv_op op = {.name = "op", .model = &model, .outputs = &tensor, .output_count = 1};
    require(depv_open(run) == 0, "opening a trace");
    require(depv_dump_configure(&(depv_dump_options){.path = run, .statistics = job->statistics}) == 0, "configuring");
    double start = now();
    depv_dump_end(depv_dump_begin(&op), 0);
    double seconds = now() - start;
    require(depv_dump_stop() == 0 && depv_close() == 0, "dumping");
    return seconds;
}

/* Random bits that are finite both as halves and as floats. */
static void fill_values(void)
{
    uint16_t *halves = values = malloc(TENSOR_BYTES);
    require(values != NULL, "allocating");
    unsigned short state[3] = {1};
    for (size_t i = 0; i < TENSOR_BYTES / sizeof *halves; i++)
        halves[i] = (uint16_t)(nrand48(state) & 0xBBFF);
}

struct field {
    size_t offset;
    uint64_t value;
};

/* Fields come in ascending order, so each may spill into those after it. */
static void put_record(FILE *file, size_t size, uint64_t level, uint64_t type, const struct field *fields)
{
    unsigned char bytes[256] = {0};
    uint64_t head = 0x5A5A | level << 16 | type << 32;
    memcpy(bytes, &head, sizeof head);
    for (; fields->offset; fields++)
        memcpy(bytes + fields->offset, &fields->value, sizeof fields->value);
    require(fwrite(bytes, size, 1, file) == 1, "writing a capture");
}
#define PUT_RECORD(file, size, level, type, ...) put_record(file, size, level, type, (struct field[]){__VA_ARGS__, {0}})

/* Each kernel has a launch, a node, a task, two inputs and an output. */
static void write_capture(void)
{
    FILE *names = fopen("unaging.additional.hash_dic.slice_0", "w"), *api = fopen("aging.api_event.data.slice_0", "w");
    FILE *nodes = fopen("aging.compact.node_basic_info.slice_0", "w");
    FILE *tensors = fopen("aging.additional.tensor_info.slice_0", "w");
    FILE *tasks = fopen("aging.compact.task_track.slice_0", "w");
    require(names && api && nodes && tensors && tasks, "writing a capture");
    for (int i = 1; i <= NAMES; i++)
        fprintf(names, "%d:layer%d/add\n", i, i);
    for (uint64_t i = 0; i < OPS; i++) {
        uint64_t begin = 10 * i, name = 1 + i % NAMES;
        PUT_RECORD(api, 40, 10000, 5, {16, begin}, {24, begin + 5}, {32, name});
        PUT_RECORD(nodes, 64, 10000, 0, {16, begin + 1}, {24, name}, {36, name}, {44, 8});
        PUT_RECORD(tensors, 256, 10000, 1, {16, begin + 1}, {24, name}, {32, 3}, {48, 64}, {92, 64}, {124, 1},
                   {136, 64});
        PUT_RECORD(tasks, 64, 5000, 802, {16, begin + 2}, {28, i & 0xFFFF});
    }
    require((fclose(names) | fclose(api) | fclose(nodes) | fclose(tensors) | fclose(tasks)) == 0, "writing a capture");
}

static void import_into(void *run)
{
    require(import_msprof(".", run).operators == OPS, "importing every kernel");
}

static double import(const char *run, const void *context)
{
    (void)context;
    double start = now();
    struct scope *scope = scope_new();
    require(scope && !scope_try(scope, import_into, (void *)run), "importing");
    scope_free(scope);
    return now() - start;
}

static void print_rate(const char *name, struct dump_job job)
{
    printf("%s\t%.2f\tGB/s\n", name, TENSOR_BYTES / best_seconds(dump, &job) / 1e9);
}

int main(int argc, char **argv)
{
    const char *parent = argc > 1 ? argv[1] : getenv("TMPDIR");
    char folder[] = "ops-bench-XXXXXX";
    require(chdir(parent ? parent : "/tmp") == 0 && mkdtemp(folder) && chdir(folder) == 0, "making a scratch folder");

    printf("`depv_record_op` with three tensors\t%.0f\tns\n", best_seconds(record, NULL) / OPS * 1e9);
    fill_values();
    print_rate("dumping float32", (struct dump_job){DEPV_DT_FLOAT, 4, false});
    print_rate("statistics of float32", (struct dump_job){DEPV_DT_FLOAT, 4, true});
    print_rate("statistics of float16", (struct dump_job){DEPV_DT_FLOAT16, 2, true});
    for (size_t i = 1; i < TENSOR_BYTES / 2; i += 100)
        ((uint16_t *)values)[i] = 0x7FFF;
    print_rate("statistics of float32 with NaN", (struct dump_job){DEPV_DT_FLOAT, 4, true});
    print_rate("statistics of float16 with NaN", (struct dump_job){DEPV_DT_FLOAT16, 2, true});
    free(values);
    write_capture();
    printf("`import msprof`\t%.0f\tkernels/s\n", OPS / best_seconds(import, NULL));

    require(chdir("..") == 0, "leaving the scratch folder");
    remove_tree(folder);
    return EXIT_SUCCESS;
}
