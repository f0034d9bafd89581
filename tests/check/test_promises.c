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

struct suppression {
    int rule, slot; /* or ANY */
    char label;     /* or 0 */
};
enum { ANY = -2 };
static struct suppression suppressions[3];
static int suppression_count;

static depv_rule rule_of(const struct model_access *first, const struct model_access *second)
{
    if (first->kind == 'R')
        return DEPV_RULE_WRITE_AFTER_READ;
    return second->kind == 'R' ? DEPV_RULE_READ_BEFORE_WRITE : DEPV_RULE_WRITE_AFTER_WRITE;
}

static bool is_suppressed(depv_rule rule, const struct model_access *a, const struct model_access *b)
{
    for (const struct suppression *row = suppressions; row < suppressions + suppression_count; row++)
        if ((row->rule == ANY || row->rule == (int)rule) && (row->slot == ANY || row->slot == a->slot) &&
            (!row->label || row->label == model.labels[a->task] || row->label == model.labels[b->task]))
            return true;
    return false;
}

/* What a report may say of two accesses, of which the first is the earlier. Where an unknown region is covered by one
 * that is not plain, either form will do. */
struct reading {
    bool may_be_exact, may_be_vague; /* under its own rule, or as unknown_region */
    bool is_error;                   /* if it is exact */
};

static struct reading reading_of(const struct model_access *first, const struct model_access *second)
{
    if (model.positions[first->task] >= model.positions[second->task] ||
        model_ordered(&model, first->task, second->task, false) || !model_conflict(&model, first, second))
        return (struct reading){0};
    const struct model_access *part = first->unknown ? first : second, *whole = first->unknown ? second : first;
    bool is_sure = !part->unknown || (!whole->unknown && model_covers(whole, part));
    return (struct reading){is_sure, part->unknown && !(is_sure && whole->is_plain),
                            !first->uncertain && !second->uncertain &&
                                !model_ordered(&model, first->task, second->task, true)};
}

static bool is_sound(const depv_finding *finding)
{
    int first = model_task(&model, finding->first.id), second = model_task(&model, finding->second.id);
    bool is_error = finding->level == DEPV_LEVEL_ERROR;
    FOR_EACH_ACCESS (a)
        if (a->task == first && a->slot == finding->slot)
            FOR_EACH_ACCESS (b) {
                struct reading reading = b->task == second ? reading_of(a, b) : (struct reading){0};
                bool fits =
                    finding->rule == DEPV_RULE_UNKNOWN_REGION
                        ? reading.may_be_vague && !is_error
                        : reading.may_be_exact && finding->rule == rule_of(a, b) && reading.is_error == is_error;
                if (fits && !is_suppressed(finding->rule, a, b))
                    return true;
            }
    return false;
}

/* The verdict that the hazards demand at least. Tasks on both sides of a barrier count as ordered; it stands before the
 * earliest task that was told to wait. */
static depv_verdict least_verdict(const bool *barrier_before)
{
    static int barriers_passed[MODEL_TASKS];
    for (int position = 0, passed = 0; position < model.task_count; position++)
        barriers_passed[position] = passed += barrier_before && barrier_before[position];
    depv_verdict verdict = DEPV_PASS;
    FOR_EACH_ACCESS (a)
        FOR_EACH_ACCESS (b) {
            if (barriers_passed[model.positions[a->task]] != barriers_passed[model.positions[b->task]])
                continue;
            struct reading reading = reading_of(a, b);
            if ((!reading.may_be_exact && !reading.may_be_vague) ||
                (reading.may_be_exact && is_suppressed(rule_of(a, b), a, b)) ||
                (reading.may_be_vague && is_suppressed(DEPV_RULE_UNKNOWN_REGION, a, b)))
                continue;
            if (!reading.may_be_vague && reading.is_error)
                return DEPV_FAIL;
            verdict = DEPV_INCONCLUSIVE;
        }
    return verdict;
}

static bool is_repeat(const depv_finding *a, const depv_finding *b)
{
    return a->rule == b->rule && a->slot == b->slot && a->second.id == b->second.id && a->first.id == b->first.id;
}

static depv_result *check_model(uint64_t seed)
{
    const char *run = scratch_root();
    model_write(&model, run);
    char path[4096];
    snprintf(path, sizeof path, "%s/accepted.csv", run);
    FILE *file = fopen(path, "w");
    CU_ASSERT_PTR_NOT_NULL_FATAL(file);
    fputs("rule,slot,tensor,func\n", file);
    for (const struct suppression *row = suppressions; row < suppressions + suppression_count; row++)
        fprintf(file, "%s,%s,,%.1s\n", row->rule == ANY ? "" : depv_rule_name((depv_rule)row->rule),
                row->slot == ANY ? "" : text("%d", row->slot), &row->label);
    fclose(file);
    return depv_check(run, &(depv_check_options){.jobs = 1 + seed % 3, .suppress = (const char *[]){path, NULL}});
}

/* Returns the number of hazards reported. */
static int keeps_promises(uint64_t seed, bool checks_unwritten)
{
    static bool unwritten[MODEL_TASKS], barrier_before[MODEL_TASKS];
    static depv_finding findings[MODEL_EDGES];
    memset(unwritten, 0, sizeof unwritten);
    memset(barrier_before, 0, sizeof barrier_before);
    depv_result *result = check_model(seed);
    model_solve(&model);

    unsigned failures_before = CU_get_number_of_failures();
    int count = 0;
    bool has_error = false;
    for (const depv_finding *finding; (finding = depv_result_finding(result, (size_t)count)); count++) {
        findings[count] = *finding;
        for (int i = 0; i < count; i++)
            if (is_repeat(&findings[i], finding))
                CU_FAIL("a finding is repeated");
        if (finding->rule == DEPV_RULE_UNWRITTEN_READ)
            unwritten[model_task(&model, finding->second.id)] = true;
        else
            CU_ASSERT_TRUE(finding->rule == DEPV_RULE_INCOMPLETE_TRACE ? model.access_count == 0 : is_sound(finding));
        has_error |= finding->first.present && finding->level == DEPV_LEVEL_ERROR;
    }
    for (int task = 0; task < model.task_count && checks_unwritten; task++)
        CU_ASSERT_EQUAL(unwritten[task], model_reads_unwritten(&model, task));
    CU_ASSERT_TRUE(has_error || least_verdict(NULL) != DEPV_FAIL);
    CU_ASSERT_TRUE(depv_result_verdict(result) == DEPV_FAIL || !has_error);
    CU_ASSERT_EQUAL(depv_result_verdict(result) == DEPV_PASS, count == 0);
    CU_ASSERT_NOT_EQUAL(depv_result_verdict(result), DEPV_UNUSABLE);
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
    bool was_sampled = strstr(depv_result_summary(result), "there may be more");
    CU_ASSERT_TRUE(was_sampled ? hazards > 100 : least_verdict(barrier_before) == DEPV_PASS);
    if (CU_get_number_of_failures() > failures_before)
        fprintf(stderr, "seed %llu: %s\n", (unsigned long long)seed, depv_result_summary(result));
    depv_result_free(result);
    suppression_count = 0;
    return hazards;
}

/* Orders the conflicts as a runtime would, but forgets one in `forgets_one_in`. */
static void stitch(int forgets_one_in)
{
    FOR_EACH_ACCESS (a)
        FOR_EACH_ACCESS (b)
            if (a->task < b->task && model_conflict(&model, a, b) && model_below(&model, forgets_one_in))
                model_add_edge(&model, a->task, b->task, false);
}

static void add_random_graph(uint64_t seed, bool has_doubts)
{
    model_start(&model, seed, 2 + (int)(seed % 23), seed % 2);
    for (int i = model_below(&model, 3 * model.task_count); i >= 0; i--)
        model_add_random_access(&model, model_below(&model, model.task_count), has_doubts);
    for (int i = model_below(&model, 2 * model.task_count); i > 0; i--) {
        int to = 1 + model_below(&model, model.task_count - 1);
        model_add_edge(&model, model_below(&model, to), to, model_below(&model, 4) == 0);
    }
    if (seed % 3)
        stitch(2 + model_below(&model, 40));
    for (int i = 0; has_doubts && seed % 7 < 3 && i < model.edge_count; i++)
        model.edges[i].uncertain = model_below(&model, 10) == 0;
}

static void hand_out_locks(void)
{
    for (int task = 0; task < model.task_count; task++)
        model.locks[task] = model_below(&model, 2) ? 1 + (unsigned)model_below(&model, (1 << MODEL_LOCKS) - 1) : 0;
}

static void suppress_at_random(void)
{
    static const int rules[] = {ANY,
                                ANY,
                                DEPV_RULE_READ_BEFORE_WRITE,
                                DEPV_RULE_WRITE_AFTER_READ,
                                DEPV_RULE_WRITE_AFTER_WRITE,
                                DEPV_RULE_UNKNOWN_REGION};
    for (int task = 0; task < model.task_count; task++)
        model.labels[task] = (char)('a' + model_below(&model, MODEL_LABELS));
    for (suppression_count = 0; suppression_count == 0 || (suppression_count < 3 && model_below(&model, 2));) {
        struct suppression row = {rules[model_below(&model, 6)],
                                  model_below(&model, 3) ? ANY : model_below(&model, MODEL_SLOTS)};
        if (model_below(&model, 4) || (row.rule == ANY && row.slot == ANY))
            row.label = (char)('a' + model_below(&model, MODEL_LABELS));
        suppressions[suppression_count++] = row;
    }
}

static void small_random_graphs(void)
{
    for (uint64_t seed = 0; seed < 4000; seed++) {
        add_random_graph(seed, seed % 5 < 2);
        if (seed % 11 < 3)
            hand_out_locks();
        keeps_promises(seed, true);
    }
    CU_ASSERT_TRUE(verdict_counts[DEPV_PASS] > 200 && verdict_counts[DEPV_FAIL] > 200 &&
                   verdict_counts[DEPV_INCONCLUSIVE] > 5);
}

static void suppressions_hide_nothing_else(void)
{
    for (uint64_t seed = 0; seed < 2500; seed++) {
        add_random_graph(seed, seed % 5 == 0);
        if (seed % 11 == 0)
            hand_out_locks();
        suppress_at_random();
        keeps_promises(seed, false);
    }
}

/* Boxes of one tensor that grow, slide or jump from task to task of a stream. With a few streams that sometimes wait
 * for each other, this is what precedents, landmarks and the shadow's folds are for. */
static void add_drifting_boxes(int streams, bool has_doubts)
{
    static const int layouts[][3] = {{1, 1, 480}, {1, 20, 24}, {1, 40, 12}, {6, 8, 10}, {1, 6, 80}};
    struct {
        const int *raw_shape;
        int offset[3], shape[3];
    } boxes[8] = {0};
    int usual = model_below(&model, 5), reads_in_ten = model_below(&model, 10);
    for (int task = 0; task < model.task_count; task++) {
        __typeof__(*boxes) *box = &boxes[task % streams];
        bool jumps = !box->raw_shape || model_below(&model, 8) == 0;
        box->raw_shape = jumps ? layouts[model_below(&model, 6) ? usual : model_below(&model, 5)] : box->raw_shape;
        for (int d = 0; d < 3; d++) {
            int room = box->raw_shape[d] - box->offset[d] - box->shape[d], moves = model_below(&model, 4);
            if (jumps) {
                box->offset[d] = model_below(&model, 2) ? model_below(&model, box->raw_shape[d]) : 0;
                box->shape[d] = 1 + model_below(&model, box->raw_shape[d] - box->offset[d]);
            } else if (room > 0 && moves < 2) {
                ++*(moves ? &box->shape[d] : &box->offset[d]);
            }
        }
        int dot[3], ones[] = {1, 1, 1};
        for (int d = 0; d < 3; d++)
            dot[d] = model_below(&model, box->raw_shape[d]);
        char kind = "RWWA"[model_below(&model, 10) <= reads_in_ten ? 0 : 1 + model_below(&model, 3)];
        model_add_view(&model, task, kind, 0, 8, 3, box->offset, box->shape, box->raw_shape)->unknown =
            has_doubts && model_below(&model, 12) == 0;
        model_add_view(&model, task, 'W', 0, 8, 3, dot, ones, box->raw_shape);
    }
}

static void streams_over_one_tensor(void)
{
    for (uint64_t seed = 0; seed < 600; seed++) {
        model_start(&model, seed, 20 + (int)(seed % 100), false);
        int streams = 1 + model_below(&model, 8);
        for (int task = streams; task < model.task_count; task++)
            model_add_edge(&model, task - streams, task, true);
        add_drifting_boxes(streams, seed % 7 == 0);
        if (seed % 5 == 0)
            hand_out_locks();
        /* Only conflicts that are still unordered get an edge, so that most order is through others. */
        model_solve(&model);
        for (int i = 0, forgets_one_in = 3 << model_below(&model, 6); i < model.access_count; i++)
            for (int j = i; j-- > 0;) {
                const struct model_access *a = &model.accesses[j], *b = &model.accesses[i];
                if (!model_conflict(&model, a, b) || model_ordered(&model, a->task, b->task, false) ||
                    !model_below(&model, forgets_one_in))
                    continue;
                model_add_edge(&model, a->task, b->task, false);
                for (int word = 0; word <= a->task / 64; word++)
                    model.reached[false][b->task][word] |= model.reached[false][a->task][word];
            }
        if (seed % 4 == 0)
            suppress_at_random();
        keeps_promises(seed, false);
    }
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
            unordered += !model_ordered(&model, writer, reader, false);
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

/* The readers share the writers' join, but only the first ones also follow the chain, which is the longest path. */
static void a_late_reader_lacks_what_the_others_have(void)
{
    enum { CHAIN = 64, WRITERS = 128, JOIN = CHAIN + WRITERS, READERS = 400, STEPS = 5 };
    model_start(&model, 1, JOIN + 1 + READERS * STEPS, false);
    for (int task = 0; task < JOIN; task++) {
        model_add_view(&model, task, 'W', 0, 8, 1, &task, &(int){1}, &(int){JOIN});
        if (task > 0)
            model_add_edge(&model, task < CHAIN ? task - 1 : task, task < CHAIN ? task : JOIN, false);
    }
    for (int first = JOIN + 1; first < model.task_count; first += STEPS) {
        if (first + STEPS < model.task_count)
            model_add_edge(&model, CHAIN - 1, first, false);
        for (int step = 1; step < STEPS; step++)
            model_add_edge(&model, first + step - 1, first + step, true);
        model_add_edge(&model, JOIN, first + STEPS - 1, false);
        model_add_view(&model, first + STEPS - 1, 'R', 0, 8, 1, &(int){0}, &(int){JOIN}, &(int){JOIN});
    }
    CU_ASSERT_EQUAL(keeps_promises(1, false), CHAIN);
}

/* Only the first write covers the unknown region, so the two halves that follow it must not take its place. */
static void halves_do_not_hide_a_whole(void)
{
    enum { WHOLE, BESIDE, LEFT, RIGHT, UNKNOWN, LAST };
    static const int offsets[] = {0, 8, 0, 4, 2, 0}, lengths[] = {8, 2, 4, 4, 4, 10};
    model_start(&model, 1, LAST + 1, false);
    for (int task = 0; task <= LAST; task++) {
        model_add_view(&model, task, 'W', 0, 8, 1, &offsets[task], &lengths[task], &(int){10})->unknown =
            task == UNKNOWN;
        if (task < LAST)
            model_add_edge(&model, task, LAST, false);
    }
    model_add_edge(&model, WHOLE, LEFT, false);
    model_add_edge(&model, WHOLE, RIGHT, false);
    CU_ASSERT_EQUAL(keeps_promises(1, false), 3);
}

/* The edge to the first reader would order the second only through an uncertain edge, so it needs one of its own. */
static void advice_leans_on_no_uncertain_edge(void)
{
    model_start(&model, 1, 3, false);
    for (int task = 0; task < 3; task++)
        model_add_view(&model, task, task ? 'R' : 'W', 0, 8, 1, &(int){0}, &(int){8}, &(int){8});
    model_add_edge(&model, 1, 2, false)->uncertain = true;
    CU_ASSERT_EQUAL(keeps_promises(1, false), 2);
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
    return RUN_TESTS(TEST(small_random_graphs), TEST(suppressions_hide_nothing_else), TEST(streams_over_one_tensor),
                     TEST(pairs_of_views), TEST(large_graphs_with_far_questions), TEST(crowded_phases),
                     TEST(readers_behind_gates), TEST(a_late_reader_lacks_what_the_others_have),
                     TEST(halves_do_not_hide_a_whole), TEST(advice_leans_on_no_uncertain_edge),
                     TEST(unordered_writers_are_one_finding_each), TEST(over_a_thousand_pairs_get_a_barrier));
}
