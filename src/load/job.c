#include "load/job.h"

#include "base/parallel.h"
#include "base/text.h"
#include "load/declarations.h"
#include "load/native/source.h"
#include "load/sources.h"
#include "trace/build.h"
#include "trace/join.h"

#define KEEP_LAUNCHES_APART "record each launch of a job in a folder of its own, or under another name"

enum { RANKS_PER_THREAD = 8, SHOWN_RANK_RUNS = 16 };

struct member {
    uint64_t rank;
    struct run_paths run;
    struct trace *trace;
};

struct wave {
    struct member *members;
    depv_check_options options;
};

static struct member *list_members(const char *job, const struct run_paths *runs, uint32_t *size)
{
    struct member *members = NULL;
    FOR_EACH (run, runs) {
        struct membership membership = read_membership(run->dump_dir);
        if (members && membership.size != *size)
            fail("job %s has %u ranks by %s, but %u by %s; " KEEP_LAUNCHES_APART, job, *size, runs->run_dir,
                 membership.size, run->run_dir);
        *size = membership.size;
        arrput(members, ((struct member){membership.rank, *run}));
    }
    sort_records(members, arrlenu(members), sizeof *members, leading_key, NULL);
    for (size_t i = 1; i < arrlenu(members); i++)
        if (members[i].rank == members[i - 1].rank)
            fail("job %s has rank %u twice, in %s and %s; if it was launched twice, " KEEP_LAUNCHES_APART, job,
                 (uint32_t)members[i].rank, members[i - 1].run.run_dir, members[i].run.run_dir);
    return members;
}

static void load_member(void *context, size_t index, unsigned worker)
{
    (void)worker;
    struct wave *wave = context;
    struct member *member = &wave->members[index];
    member->trace = load_run(member->run, &wave->options);
    if (member->trace->lists_tasks)
        fail("%s: only a trace of the recorder's can be a rank of a job", member->run.run_dir);
}

/* A few ranks at a time, so that few rows are in memory twice. */
static void join_members(struct joining *joining, struct member *members)
{
    size_t count = arrlenu(members), jobs = joining->job->jobs, wave_size = jobs * RANKS_PER_THREAD;
    struct wave wave = {.options = {.jobs = (unsigned)GREATER(jobs / count, 1)}};
    for (size_t first = 0; first < count; first += wave_size) {
        size_t end = LESSER(first + wave_size, count);
        wave.members = members + first;
        parallel_for((unsigned)jobs, end - first, load_member, &wave);
        for (size_t i = first; i < end; i++)
            join_rank(joining, (uint32_t)members[i].rank, members[i].trace);
    }
}

/* "rank 3", "ranks 0-7, 9". `ranks` is an array that ascends. */
static const char *ranks_as_text(const uint32_t *ranks)
{
    char *text = NULL;
    text_add(&text, arrlenu(ranks) == 1 ? "rank " : "ranks ");
    for (size_t first = 0, last, shown = 0; first < arrlenu(ranks); first = last + 1) {
        if (shown++ == SHOWN_RANK_RUNS) {
            text_printf(&text, " and %zu more", arrlenu(ranks) - first);
            break;
        }
        for (last = first; last + 1 < arrlenu(ranks) && ranks[last + 1] == ranks[last] + 1;)
            last++;
        text_printf(&text, first ? ", %u" : "%u", ranks[first]);
        if (last > first)
            text_printf(&text, "-%u", ranks[last]);
    }
    return text;
}

struct common_flaw {
    const struct flaw_kind *kind;
    uint32_t *ranks;
    UT_hash_handle hh;
};

/* What many ranks say of their whole trace, such as that it was not closed, is said once. */
static void gather_flaws_of_ranks(struct trace *job)
{
    struct common_flaw *flaws = NULL, *common;
    for (uint32_t rank = 0; rank < arrlenu(job->ranks); rank++)
        FOR_EACH (flaw, job->ranks[rank] ? job->ranks[rank]->flaws : NULL) {
            if (flaw->batch != NO_BATCH)
                continue;
            const char *headline = flaw->kind->headline;
            HASH_FIND_STR(flaws, headline, common);
            if (!common) {
                *(common = NEW_ARRAY(struct common_flaw, 1)) = (struct common_flaw){flaw->kind};
                HASH_ADD_KEYPTR(hh, flaws, headline, strlen(headline), common);
            }
            if (!common->ranks || arrlast(common->ranks) != rank)
                arrput(common->ranks, rank);
        }
    for (common = flaws; common; common = common->hh.next)
        add_incomplete(job, mem_printf("%s: %s", ranks_as_text(common->ranks), common->kind->headline),
                       common->kind->advice);
}

/* Returns the doubt that follows from it, if any. */
static uint8_t report_missing_ranks(struct trace *job)
{
    uint32_t *missing = NULL;
    for (uint32_t rank = 0; rank < arrlenu(job->ranks); rank++)
        if (!job->ranks[rank])
            arrput(missing, rank);
    if (!missing)
        return DOUBT_NONE;
    const char *headline =
        mem_printf("%s of the %zu in job %s left no trace here", ranks_as_text(missing), arrlenu(job->ranks), job->job);
    const char *remedy = "check the traces of all ranks together, also those on other hosts";
    add_incomplete(job, headline, mem_printf("what is missing was not checked; %s", remedy));
    return add_source_doubt(job, headline, remedy);
}

/* Rows that one rank lacks can order only the tasks of another that come after a wait for something shared. */
static void mark_waiting_batches(struct trace *job)
{
    bool has_waited = false;
    FOR_EACH (batch, job->batches) {
        has_waited &= batch != job->batches && batch->rank == batch[-1].rank;
        FOR_EACH_ROW (const struct signal_use, use, &job->signal_uses, (size_t)(batch - job->batches))
            has_waited |=
                job->sync_objects[use->object].is_shared &&
                (use->operation == SIGNAL_WAIT || use->operation == FLAG_TAKE || use->operation == RENDEZVOUS);
        batch->has_waited_for_peers = has_waited;
    }
}

/* Ranks that ran to their end did meet the missing ones, so they have the order of those rendezvous among themselves.
 */
static void excuse_missing_parties(struct trace *job, uint32_t missing)
{
    FOR_EACH (rank, job->ranks)
        if (*rank && (*rank)->is_unclosed)
            return;
    uint32_t *arrivals = NEW_ZEROED(uint32_t, arrlenu(job->sync_objects));
    FOR_ALL_ROWS (const struct signal_use, use, &job->signal_uses)
        arrivals[use->object]++;
    FOR_ALL_ROWS (struct signal_use, use, &job->signal_uses)
        if (use->operation == RENDEZVOUS && use->value - arrivals[use->object] <= missing)
            use->value = arrivals[use->object];
    mem_free(arrivals);
}

struct trace *load_job(const char *name, const struct run_paths *runs, const depv_check_options *options)
{
    struct declarations declarations = read_declarations(options);
    if (declarations.lanes)
        fail(
            "job %s: --parallel-batches cannot name batches here, since each rank numbers its own; record batches that "
            "may overlap as one",
            name);
    uint32_t size = 0;
    struct member *members = list_members(name, runs, &size);
    struct trace *job = trace_new(options->jobs);
    job->job = name;
    job->run_dir = members->run.run_dir;
    job->dump_dir = members->run.dump_dir;
    job->is_unclosed = arrlenu(members) < size;
    arrfill(job->ranks, size, 0);

    struct joining joining = {job};
    join_members(&joining, members);
    finish_join(&joining);
    gather_flaws_of_ranks(job);
    uint8_t doubt = report_missing_ranks(job);
    if (doubt)
        excuse_missing_parties(job, size - (uint32_t)arrlenu(members));
    if (!doubt && job->lacks_order)
        doubt = add_source_doubt(job, "the trace of another rank is incomplete", "run the job to its end");
    job->doubts.other_rank = doubt;
    if (doubt)
        mark_waiting_batches(job);
    declare_atomics(job, &declarations, NULL);
    report_if_empty(job);
    return job;
}
