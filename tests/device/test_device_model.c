/* Holds the checker to the definitions of the device model, on random programs. */
#include "device/runs.h"
#include "support/support.h"

#include <depverify/check.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* DEPVERIFY_PROGRAMS asks for more. */
enum { RULES = DEPV_RULE_LOST_SIGNAL + 1, USUAL_PROGRAMS = 1500 };

/* By rule and first task, the second tasks. */
typedef task_set pairs[RULES][MOST_TASKS];

static int verdict_counts[DEPV_INCONCLUSIVE + 1], rule_counts[RULES], raised_waits;

static int task_of(const struct program *program, const depv_finding_task *named)
{
    FOR_EACH_TASK (task, program)
        if (named->present && program->tasks[task].id == named->id >> 16)
            return task;
    return NOBODY;
}

static void require(const struct runs *runs, pairs faults, depv_rule rule, int first, int second)
{
    if (first != NOBODY && second != NOBODY && first != second && !comes_before(runs, first, second))
        faults[rule][first] |= ONLY(second);
}

/* The first task that frees what `allocator` allocated, or NOBODY; `first_free` is then its call. */
static int freer_of(const struct program *program, int allocator, const struct call **first_free)
{
    FOR_EACH_TASK (task, program)
        FOR_EACH_CALL (call, program, task)
            if (call->verb == FREE && call->value == allocator) {
                *first_free = call;
                return task;
            }
    return NOBODY;
}

static void add_lifetime_faults(const struct runs *runs, pairs faults)
{
    const struct program *program = runs->program;
    int holders[MOST_RANKS][BLOCKS];
    memset(holders, NOBODY, sizeof holders);
    FOR_EACH_TASK (task, program)
        FOR_EACH_CALL (call, program, task) {
            const struct call *first_free = NULL;
            if (call->verb == ALLOCATE) {
                int *holder = &holders[program->tasks[task].rank][call->object];
                if (!call->value)
                    require(runs, faults, DEPV_RULE_WRITE_AFTER_WRITE, freer_of(program, *holder, &first_free), task);
                *holder = task;
            } else if (call->verb == BLOCK_ACCESS || call->verb == USE || call->verb == FREE) {
                int freer = freer_of(program, call->value, &first_free);
                if (call->verb == FREE && call != first_free) {
                    faults[DEPV_RULE_USE_AFTER_FREE][freer] |= ONLY(task);
                    continue;
                }
                require(runs, faults, DEPV_RULE_USE_BEFORE_ALLOCATION, call->value, task);
                require(runs, faults, DEPV_RULE_USE_AFTER_FREE, task, freer);
            }
        }
}

static void add_lost_signals(const struct runs *runs, pairs faults)
{
    for (int flag = 0; flag < MOST_RANKS + OBJECTS; flag++)
        for (int turn = 1, setter; (setter = flag_user(runs->program, flag, SET, turn)) != NOBODY; turn++) {
            int taker = flag_user(runs->program, flag, TAKE, turn - 1);
            require(runs, faults, DEPV_RULE_LOST_SIGNAL, taker, setter);
            if (taker == NOBODY)
                faults[DEPV_RULE_LOST_SIGNAL][flag_user(runs->program, flag, SET, turn - 1)] |= ONLY(setter);
        }
}

static bool share_a_lock(const struct program *program, int a, int b)
{
    FOR_EACH_CALL (one, program, a)
        FOR_EACH_CALL (other, program, b)
            if (one->verb == HOLD && other->verb == HOLD &&
                object_in_job(&program->tasks[a], one) == object_in_job(&program->tasks[b], other))
                return true;
    return false;
}

static bool covers(const struct call *exact, const struct call *part)
{
    return exact->access < DEPV_READ_SOME && exact->begin <= part->begin && part->end <= exact->end;
}

enum clash { NONE, POSSIBLE, CERTAIN };

static enum clash clash_of(const struct task *a, const struct call *one, const struct task *b, const struct call *other)
{
    bool meet = one->verb == other->verb && one->verb <= BLOCK_ACCESS && one->begin < other->end &&
                other->begin < one->end &&
                (one->verb == ACCESS ? object_in_job(a, one) == object_in_job(b, other) : one->value == other->value);
    int kind = (int)one->access % DEPV_READ_SOME;
    if (!meet || (kind == (int)other->access % DEPV_READ_SOME && kind != DEPV_WRITE))
        return NONE;
    bool are_exact = one->access < DEPV_READ_SOME && other->access < DEPV_READ_SOME;
    return are_exact || covers(one, other) || covers(other, one) ? CERTAIN : POSSIBLE;
}

static enum clash hazard_of(const struct runs *runs, int a, int b)
{
    const struct program *program = runs->program;
    if (a == b || comes_before(runs, a, b) || comes_before(runs, b, a) || share_a_lock(program, a, b))
        return NONE;
    enum clash worst = program->pairs_conflict ? CERTAIN : NONE;
    FOR_EACH_CALL (one, program, a)
        FOR_EACH_CALL (other, program, b) {
            enum clash clash = clash_of(&program->tasks[a], one, &program->tasks[b], other);
            worst = clash > worst ? clash : worst;
        }
    return worst;
}

static enum clash worst_hazard(const struct runs *runs, const task_set *excused)
{
    enum clash worst = NONE;
    FOR_EACH_TASK (a, runs->program)
        FOR_EACH_TASK (b, runs->program) {
            enum clash clash = excused[a] & ONLY(b) || excused[b] & ONLY(a) ? NONE : hazard_of(runs, a, b);
            worst = clash > worst ? clash : worst;
        }
    return worst;
}

static bool would_hang(struct runs runs, int first, int second)
{
    runs.needs[second] |= ONLY(first);
    solve(&runs);
    return runs.unfinished != 0;
}

/* Some wait for the value that the advice names must do what it promises. */
static void try_raised_wait(const struct program *program, const depv_finding *finding, int first, int second)
{
    const char *advice = strstr(finding->fix, "raise "), *from = advice ? strstr(advice, " from ") : NULL;
    if (!from)
        return;
    char *rest;
    long old = strtol(from + strlen(" from "), &rest, 10), raised = strtol(rest + strlen(" to "), NULL, 10);
    bool helps = false;
    FOR_EACH_TASK (task, program)
        FOR_EACH_CALL (call, program, task) {
            if (helps || call->verb != WAIT || call->value != old)
                continue;
            struct program changed = *program;
            changed.tasks[task].calls[call - program->tasks[task].calls].value = (int)raised;
            struct runs runs = runs_of(&changed);
            helps = !runs.unfinished && (comes_before(&runs, first, second) || comes_before(&runs, second, first));
        }
    CU_ASSERT_TRUE(helps);
    raised_waits++;
}

static void judge_deadlock(const struct runs *runs, depv_result *result)
{
    bool is_named = false;
    for (size_t i = 0; i < depv_result_count(result); i++) {
        const depv_finding *finding = depv_result_finding(result, i);
        if (finding->rule != DEPV_RULE_DEADLOCK)
            continue;
        is_named |= finding->level == DEPV_LEVEL_ERROR;
        CU_ASSERT_TRUE(runs->unfinished & ONLY(task_of(runs->program, &finding->second)));
        for (size_t step = 0; step < finding->step_count; step++)
            CU_ASSERT_TRUE(runs->unfinished & ONLY(task_of(runs->program, &finding->steps[step].task)));
    }
    CU_ASSERT_TRUE(is_named);
}

static void judge_findings(const struct runs *runs, depv_result *result)
{
    const struct program *program = runs->program;
    pairs expected = {{0}}, found = {{0}}, nothing = {{0}};
    add_lifetime_faults(runs, expected);
    add_lost_signals(runs, expected);
    /* A task of several rendezvous spans others in every order, so each fix is then safe alone, but not all at once. */
    bool has_groups = false;
    FOR_EACH_TASK (task, program)
        has_groups |= program->tasks[task].calls[1].verb == MEET;
    struct runs mended = *runs;
    task_set named[MOST_TASKS] = {0}, beyond_order[MOST_TASKS] = {0};
    for (size_t i = 0; i < depv_result_count(result); i++) {
        const depv_finding *finding = depv_result_finding(result, i);
        int first = task_of(program, &finding->first), second = task_of(program, &finding->second);
        CU_ASSERT_FATAL(first != NOBODY && second != NOBODY);
        bool is_hazard = finding->rule <= DEPV_RULE_WRITE_AFTER_WRITE || finding->rule == DEPV_RULE_UNKNOWN_REGION;
        if (!is_hazard || !strcmp(finding->first.action, "freed")) {
            CU_ASSERT_EQUAL(finding->level, DEPV_LEVEL_ERROR);
            found[finding->rule][first] |= ONLY(second);
            continue;
        }
        CU_ASSERT_TRUE(hazard_of(runs, first, second) >= (finding->level == DEPV_LEVEL_ERROR ? CERTAIN : POSSIBLE));
        named[first] |= ONLY(second);
        if (strstr(finding->fix, "no wait can order them")) {
            CU_ASSERT_TRUE(would_hang(*runs, first, second));
            beyond_order[first] |= ONLY(second);
        } else {
            CU_ASSERT_FALSE(has_groups && would_hang(*runs, first, second));
            mended.needs[second] |= ONLY(first);
        }
        if (i < 4)
            try_raised_wait(program, finding, first, second);
    }
    CU_ASSERT_EQUAL(memcmp(expected, found, sizeof found), 0);
    enum clash worst = memcmp(expected, nothing, sizeof nothing) ? CERTAIN : worst_hazard(runs, nothing[0]);
    CU_ASSERT_EQUAL(depv_result_verdict(result), worst == CERTAIN ? DEPV_FAIL : worst ? DEPV_INCONCLUSIVE : DEPV_PASS);
    solve(&mended);
    CU_ASSERT_TRUE(has_groups || !mended.unfinished);
    if (program->pairs_conflict)
        CU_ASSERT_EQUAL(worst_hazard(runs, named), NONE);
    bool all_can_be_ordered = !memcmp(beyond_order, nothing[0], sizeof beyond_order) &&
                              !memcmp(found[DEPV_RULE_WRITE_AFTER_WRITE], nothing[0], sizeof beyond_order);
    if (all_can_be_ordered)
        CU_ASSERT_EQUAL(worst_hazard(&mended, nothing[0]), NONE);
}

static void try_programs(bool with_memory)
{
    const char *wanted = getenv("DEPVERIFY_PROGRAMS");
    uint64_t count = wanted ? strtoull(wanted, NULL, 10) : USUAL_PROGRAMS;
    for (uint64_t seed = 1; seed <= count && CU_get_number_of_failures() < 5; seed++) {
        struct program program = random_program(seed, with_memory);
        struct runs runs = runs_of(&program);
        char *folder = strdup(text("%s/%d_%llu", scratch_root(), with_memory, (unsigned long long)seed));
        record_program(&program, folder);
        depv_result *result = depv_check(folder, &(depv_check_options){.jobs = 1 + seed % 2});
        unsigned failures = CU_get_number_of_failures();
        (runs.unfinished ? judge_deadlock : judge_findings)(&runs, result);
        verdict_counts[depv_result_verdict(result)]++;
        bool has_failed = CU_get_number_of_failures() > failures;
        for (size_t i = 0; i < depv_result_count(result); i++) {
            rule_counts[depv_result_finding(result, i)->rule]++;
            if (has_failed && i < 8)
                fprintf(stderr, "  %s\n", depv_result_finding(result, i)->message);
        }
        if (has_failed)
            fprintf(stderr, "seed %llu: %s\n", (unsigned long long)seed, depv_result_summary(result));
        depv_result_free(result);
        remove_tree(folder);
        free(folder);
    }
}

static void every_pair_has_the_order_that_all_runs_give_it(void)
{
    try_programs(false);
    CU_ASSERT_TRUE(rule_counts[DEPV_RULE_DEADLOCK] > 50 && rule_counts[DEPV_RULE_LOST_SIGNAL] > 50);
    CU_ASSERT_TRUE(raised_waits > 20);
}

static void accesses_locks_and_lifetimes_get_their_findings(void)
{
    memset(verdict_counts, 0, sizeof verdict_counts);
    try_programs(true);
    CU_ASSERT_TRUE(verdict_counts[DEPV_PASS] > 100 && verdict_counts[DEPV_INCONCLUSIVE] > 10);
    CU_ASSERT_TRUE(rule_counts[DEPV_RULE_USE_AFTER_FREE] > 50 && rule_counts[DEPV_RULE_USE_BEFORE_ALLOCATION] > 50);
}

int main(void)
{
    return RUN_TESTS(TEST(every_pair_has_the_order_that_all_runs_give_it),
                     TEST(accesses_locks_and_lifetimes_get_their_findings));
}
