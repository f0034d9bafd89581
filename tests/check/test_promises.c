/* The three promises, against the brute-force model, through the public library. */
#include "check/model.h"
#include "support/support.h"

#include <depverify/check.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct model model;
static int verdict_counts[4], barrier_count;

#define FOR_EACH_ACCESS(access)                                                                                \
    for (const struct model_access *(access) = model.accesses; (access) < model.accesses + model.access_count; \
         (access)++)

static depv_rule rule_of(const struct model_access *first, const struct model_access *second)
{
    if (first->unknown || second->unknown)
        return DEPV_RULE_UNKNOWN_REGION;
    if (first->kind == 'R')
        return DEPV_RULE_WRITE_AFTER_READ;
    return second->kind == 'R' ? DEPV_RULE_READ_BEFORE_WRITE : DEPV_RULE_WRITE_AFTER_WRITE;
}

static bool is_sound(const depv_finding *finding)
{
    int first = model_task(&model, finding->first.id), second = model_task(&model, finding->second.id);
    if (model_ordered(&model, first, second) || model.positions[first] > model.positions[second])
        return false;
    FOR_EACH_ACCESS (a)
        if (a->task == first && a->slot == finding->slot)
            FOR_EACH_ACCESS (b)
                if (b->task == second && model_conflict(a, b) && rule_of(a, b) == finding->rule)
                    return true;
    return false;
}

/* Tasks on both sides of a barrier count as ordered. It stands before the earliest task that was told to wait. */
static bool has_hazard(bool counts_unknown, const bool *barrier_before)
{
    static int barriers_passed[MODEL_TASKS];
    for (int position = 0, passed = 0; position < model.task_count; position++)
        barriers_passed[position] = passed += barrier_before && barrier_before[position];
    FOR_EACH_ACCESS (a)
        for (const struct model_access *b = model.accesses; b < a; b++)
            if ((counts_unknown || (!a->unknown && !b->unknown)) && !model_ordered(&model, a->task, b->task) &&
                barriers_passed[model.positions[a->task]] == barriers_passed[model.positions[b->task]] &&
                model_conflict(a, b))
                return true;
    return false;
}

static bool is_repeat(const depv_finding *a, const depv_finding *b)
{
    return a->rule == b->rule && a->slot == b->slot && a->second.id == b->second.id && a->first.id == b->first.id;
}

/* Returns the number of hazards reported. */
static int keeps_promises(uint64_t seed, bool checks_unwritten)
{
    static bool unwritten[MODEL_TASKS], barrier_before[MODEL_TASKS];
    static depv_finding findings[MODEL_EDGES];
    memset(unwritten, 0, sizeof unwritten);
    memset(barrier_before, 0, sizeof barrier_before);
    const char *run = scratch_root();
    model_write(&model, run);
    model_solve(&model);
    depv_result *result = depv_check(run, &(depv_check_options){.jobs = 1 + seed % 3});

    unsigned failures_before = CU_get_number_of_failures();
    bool has_error = has_hazard(false, NULL), has_warning = has_hazard(true, NULL) || model.access_count == 0;
    int count = 0;
    for (const depv_finding *finding; (finding = depv_result_finding(result, (size_t)count)); count++) {
        findings[count] = *finding;
        for (int i = 0; i < count; i++)
            if (is_repeat(&findings[i], finding))
                CU_FAIL("a finding is repeated");
        if (finding->rule == DEPV_RULE_UNWRITTEN_READ)
            unwritten[model_task(&model, finding->second.id)] = true;
        else if (finding->rule != DEPV_RULE_INCOMPLETE_TRACE)
            CU_ASSERT_TRUE(is_sound(finding));
    }
    for (int task = 0; task < model.task_count && checks_unwritten; task++) {
        CU_ASSERT_EQUAL(unwritten[task], model_reads_unwritten(&model, task));
        has_error |= unwritten[task];
    }
    CU_ASSERT_EQUAL(depv_result_verdict(result), has_error ? DEPV_FAIL : has_warning ? DEPV_INCONCLUSIVE : DEPV_PASS);
    verdict_counts[depv_result_verdict(result)]++;

    int hazards = 0;
    for (const depv_finding *finding = findings; finding < findings + count; finding++) {
        if (!finding->first.present)
            continue;
        hazards++;
        barrier_count += finding->needs_barrier;
        barrier_before[model.positions[model_task(&model, finding->second.id)]] |= finding->needs_barrier;
        model_add_edge(&model, model_task(&model, finding->first.id), model_task(&model, finding->second.id), false);
    }
    model_solve(&model);
    CU_ASSERT_FALSE(has_hazard(true, barrier_before));
    if (CU_get_number_of_failures() > failures_before)
        fprintf(stderr, "seed %llu: %s\n", (unsigned long long)seed, depv_result_summary(result));
    depv_result_free(result);
    return hazards;
}

/* Orders the conflicts as a runtime would, but forgets one in `forgets_one_in`. */
static void stitch(int forgets_one_in)
{
    FOR_EACH_ACCESS (a)
        FOR_EACH_ACCESS (b)
            if (a->task < b->task && model_conflict(a, b) && model_below(&model, forgets_one_in))
                model_add_edge(&model, a->task, b->task, false);
}

static void small_random_graphs(void)
{
    for (uint64_t seed = 0; seed < 5000; seed++) {
        model_start(&model, seed, 2 + (int)(seed % 23), seed % 2);
        for (int i = model_below(&model, 3 * model.task_count); i >= 0; i--)
            model_add_random_access(&model, model_below(&model, model.task_count), seed % 5 == 0);
        for (int i = model_below(&model, 2 * model.task_count); i > 0; i--) {
            int to = 1 + model_below(&model, model.task_count - 1);
            model_add_edge(&model, model_below(&model, to), to, model_below(&model, 4) == 0);
        }
        if (seed % 3)
            stitch(2 + model_below(&model, 40));
        keeps_promises(seed, true);
    }
    CU_ASSERT_TRUE(verdict_counts[DEPV_PASS] > 300 && verdict_counts[DEPV_FAIL] > 300 &&
                   verdict_counts[DEPV_INCONCLUSIVE] > 5);
}

/* Two views alone, so that no other conflict can make up for a wrong comparison. */
static void pairs_of_views(void)
{
    for (uint64_t seed = 0; seed < 4000; seed++) {
        model_start(&model, seed, 2, false);
        while (model.access_count < 2) {
            model_add_random_access(&model, model.access_count, false);
            model.accesses[model.access_count - 1].kind = 'W';
            model.access_count -= model.accesses[model.access_count - 1].slot != MODEL_MEMORY;
        }
        keeps_promises(seed, true);
    }
}

/* Each cell has one writer and one reader, so the findings are exactly the unordered pairs. */
static void large_graphs_with_far_questions(void)
{
    static const int widths[] = {2, 8, 40, 300};
    for (uint64_t seed = 0; seed < 12; seed++) {
        int width = widths[seed % 4], unordered = 0;
        model_start(&model, seed, MODEL_TASKS, seed % 3 == 2);
        for (int task = width; task < MODEL_TASKS; task++) {
            if (model_below(&model, 200))
                model_add_edge(&model, task - width, task, seed % 2);
            if (model_below(&model, seed < 6 ? 3 : 60) == 0)
                model_add_edge(&model, task - 1 - model_below(&model, width), task, false);
        }
        model_solve(&model);
        for (int cell = 0; cell < 2 * MODEL_PLACES; cell++) {
            int writer = model_below(&model, MODEL_TASKS / 2),
                reader = writer + 1 + model_below(&model, MODEL_TASKS / 2 - 1);
            model_add_cells(&model, writer, 'W', 1 + cell / MODEL_PLACES, &(int){cell % MODEL_PLACES}, 1);
            model_add_cells(&model, reader, 'R', 1 + cell / MODEL_PLACES, &(int){cell % MODEL_PLACES}, 1);
            unordered += !model_ordered(&model, writer, reader);
        }
        int reported = keeps_promises(seed, false);
        CU_ASSERT_TRUE(reported <= unordered && reported + 5 > unordered);
    }
}

/* Phases in which every task meets every task of the next, on streams that wait for each other, or nearly all do. */
static void crowded_phases(void)
{
    enum { SIDE = 22, PHASE = 480, PHASES = 4 };
    for (uint64_t seed = 0; seed < 18; seed++) {
        int streams = (int[]){3, 8, 60}[seed % 3];
        model_start(&model, seed, PHASE * PHASES, false);
        for (int task = 0; task < PHASE * PHASES; task++) {
            int phase = task / PHASE, place = task % PHASE, line = place % SIDE;
            if (place >= streams && seed < 15)
                model_add_edge(&model, task - streams, task, seed % 2);
            for (int other = 1; phase > 0 && place < streams && other <= streams; other++)
                if (seed < 6 || model_below(&model, 2 * streams))
                    model_add_edge(&model, phase * PHASE - other, task, false);
            int offset[] = {phase % 2 ? line : place % 7, phase % 2 ? place % 5 : line};
            int shape[] = {phase % 2 ? 1 : 15 - place / 60, phase % 2 ? 17 - place / 60 : 1};
            model_add_view(&model, task, phase % 2 ? 'R' : 'A', 0, 8, 2, offset, shape, (int[]){SIDE, SIDE});
        }
        keeps_promises(seed, false);
    }
    CU_ASSERT_TRUE(barrier_count > 0);
}

/* Updates, a few joins that most of them reach, and then readers that each follow one join or another reader. */
static void readers_behind_gates(void)
{
    enum { WRITERS = 500, JOINS = 3, TASKS = 1400 };
    for (uint64_t seed = 0; seed < 12; seed++) {
        int lost_one_in = (int[]){1000000, 700, 3}[seed % 3];
        model_start(&model, seed, TASKS, seed >= 9);
        for (int task = 0; task < TASKS; task++) {
            bool is_reader = task >= WRITERS + JOINS;
            for (int join = 0; join < JOINS && task < WRITERS; join++)
                if (model_below(&model, lost_one_in))
                    model_add_edge(&model, task, WRITERS + join, false);
            if (is_reader)
                model_add_edge(&model, WRITERS + model_below(&model, seed % 2 ? JOINS : task - WRITERS), task, false);
            int offset = model_below(&model, 4);
            if (is_reader || task < WRITERS)
                model_add_view(&model, task, is_reader ? 'R' : 'A', 0, 8, 1, &offset, &(int){3}, &(int){8});
        }
        keeps_promises(seed, false);
    }
}

static void unordered_writers_are_one_finding_each(void)
{
    for (int layout = 0; layout < 3; layout++) {
        model_start(&model, 1, 40, false);
        for (int task = 0; task < model.task_count; task++)
            if (layout == 2)
                model_add_view(&model, task, 'W', 0, 8, 1, &task, &(int){100 - 2 * task}, &(int){100});
            else
                model_add_cells(&model, task, 'W', 1, (int[]){0, task + 1}, 1 + layout);
        CU_ASSERT_EQUAL(keeps_promises(1, true), model.task_count - 1);
    }
}

static int hazards_between_groups(int atomics, int readers)
{
    model_start(&model, 1, atomics + readers, false);
    for (int task = 0; task < model.task_count; task++)
        model_add_cells(&model, task, task < atomics ? 'A' : 'R', 1, &(int){0}, 1);
    barrier_count = 0;
    return keeps_promises(1, true);
}

static void over_a_thousand_pairs_get_a_barrier(void)
{
    CU_ASSERT_EQUAL(hazards_between_groups(25, 40), 1000);
    CU_ASSERT_EQUAL(barrier_count, 0);
    CU_ASSERT_EQUAL(hazards_between_groups(26, 40), 26 + 40 - 1);
    CU_ASSERT_EQUAL(barrier_count, 26 + 40 - 1);
    CU_ASSERT_EQUAL(hazards_between_groups(1000, 1500), 1000 + 1500 - 1);
}

int main(void)
{
    /* Thousands of small traces would keep a disk busy for longer than the checks take. */
    if (access("/dev/shm", W_OK) == 0)
        setenv("TMPDIR", "/dev/shm", 0);
    return RUN_TESTS(TEST(small_random_graphs), TEST(pairs_of_views), TEST(large_graphs_with_far_questions),
                     TEST(crowded_phases), TEST(readers_behind_gates), TEST(unordered_writers_are_one_finding_each),
                     TEST(over_a_thousand_pairs_get_a_barrier));
}
