#include "load/load.h"

#include "format/trace_files.h"
#include "load/job.h"
#include "load/native/source.h"
#include "load/runs.h"
#include "load/sources.h"
#include "trace/build.h"

struct known_job {
    size_t subject;
    UT_hash_handle hh;
};

struct membership_query {
    struct run_paths run;
    const char *job;
};

static void ask_for_job(void *context)
{
    struct membership_query *query = context;
    query->job = read_membership(query->run.dump_dir).job;
}

/* A run whose job cannot be read stays alone, and fails when it is loaded. */
static const char *job_of(const struct found_run *run)
{
    struct membership_query query = {run->paths, NULL};
    if (!run->problem)
        scope_try(current_scope(), ask_for_job, &query);
    return query.job;
}

struct subject *find_subjects(const char *const *paths, size_t count)
{
    struct subject *subjects = NULL;
    struct known_job *jobs = NULL, *known;
    struct found_run *runs = search_runs(paths, count);
    FOR_EACH (run, runs) {
        const char *job = job_of(run);
        known = NULL;
        if (job)
            HASH_FIND_STR(jobs, job, known);
        size_t place = known ? known->subject : arrlenu(subjects);
        if (!known)
            arrput(subjects,
                   ((struct subject){job ? mem_printf("job %s", job) : run->paths.run_dir, job, NULL, run->problem}));
        if (!known && job) {
            *(known = NEW_ARRAY(struct known_job, 1)) = (struct known_job){place};
            HASH_ADD_KEYPTR(hh, jobs, job, strlen(job), known);
        }
        if (!run->problem)
            arrput(subjects[place].runs, run->paths);
    }
    return subjects;
}

struct subject only_subject_of(const char *const *paths, size_t count, size_t *others)
{
    struct subject *subjects = find_subjects(paths, count);
    *others = arrlenu(subjects) - 1;
    const char *first = subjects->runs ? subjects->runs->run_dir : subjects->name;
    if (*others && count > 1) {
        FOR_EACH (subject, subjects)
            if (subject->problem)
                fail("%s", subject->problem);
        fail("these paths hold %zu runs or jobs; give one run, or the ranks of one job", *others + 1);
    }
    if (*others && strlen(first) > strlen(*paths))
        fail("%s holds %zu runs or jobs; name one, such as %s%s", *paths, *others + 1, first,
             subjects->job ? " and the other ranks of its job" : "");
    return subjects[0];
}

struct subject only_subject(const char *path, size_t *others)
{
    return only_subject_of(&path, 1, others);
}

struct trace *load_subject(const struct subject *subject, const depv_check_options *options)
{
    if (subject->problem)
        fail("%s", subject->problem);
    return subject->job ? load_job(subject->job, subject->runs, options) : load_run(subject->runs[0], options);
}

const char **subject_files(const struct subject *subject)
{
    const char **paths = NULL;
    FOR_EACH (run, subject->runs) {
        for (const struct trace_file *file = dv_trace_files; file->format; file++)
            arrput(paths, mem_printf("%s/%s", run->dump_dir, file->format->name));
        add_files_of_sources(*run, &paths);
    }
    return paths;
}
