#include "outputs.h"

#include "format/trace_files.h"
#include "load/files.h"

#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

void plan_traces(struct plan *plan, const char *const *paths, size_t count)
{
    plan->subjects = find_subjects(paths, count);
    FOR_EACH (subject, plan->subjects) {
        const char **files = subject_files(subject);
        arrappend(plan->inputs, files, arrlenu(files));
    }
}

static struct output *add_output(struct plan *plan, const char *path, bool is_default)
{
    arrput(plan->outputs, ((struct planned_output){.output = output_at(path), .is_default = is_default}));
    return arrlast(plan->outputs).output;
}

struct output *plan_output(struct plan *plan, const char *path)
{
    return add_output(plan, path, false);
}

struct output *plan_default_output(struct plan *plan, const struct subject *subject, const char *name)
{
    for (size_t i = 1; i < arrlenu(subject->runs); i++)
        add_output(plan, mem_printf("%s/%s", subject->runs[i].run_dir, name), true);
    return add_output(plan, mem_printf("%s/%s", subject->runs ? subject->runs->run_dir : subject->name, name), true);
}

/* What all names of a file have in common: its inode or, until it exists, its folder's inode and its last name. */
struct identity {
    dev_t device;
    ino_t inode;
    const char *name;
    const struct planned_output *planned;
};

static const char *last_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static struct identity identity_of(const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0)
        return (struct identity){status.st_dev, status.st_ino, "", NULL};
    if (stat(mem_printf("%.*s.", (int)(last_name(path) - path), path), &status) == 0)
        return (struct identity){status.st_dev, status.st_ino, last_name(path), NULL};
    return (struct identity){0, 0, path, NULL};
}

static int compare_identities(const void *first, const void *second)
{
    const struct identity *a = first, *b = second;
    return a->device != b->device ? COMPARE(a->device, b->device)
           : a->inode != b->inode ? COMPARE(a->inode, b->inode)
                                  : strcmp(a->name, b->name);
}

/* Devices are left out: any number of outputs may go to /dev/null. */
static struct identity *sorted_identities(const struct plan *plan)
{
    struct identity *identities = NULL;
    FOR_EACH (planned, plan->outputs) {
        const struct output *output = planned->output;
        bool is_shareable = S_ISCHR(output->old.st_mode) && strcmp(output->path, "-") != 0;
        if (!output->target && (is_shareable || !output->old.st_mode))
            continue;
        arrput(identities, output->target ? identity_of(output->target)
                                          : ((struct identity){output->old.st_dev, output->old.st_ino, "", NULL}));
        arrlast(identities).planned = planned;
    }
    if (identities)
        qsort(identities, arrlenu(identities), sizeof *identities, compare_identities);
    return identities;
}

static const char *shown_path(const struct planned_output *planned)
{
    return planned->output->is_standard_output ? "standard output" : planned->output->path;
}

static void refuse_clashes(const struct plan *plan)
{
    const struct identity *identities = sorted_identities(plan);
    for (size_t i = 1; i < arrlenu(identities); i++) {
        const struct planned_output *a = identities[i - 1].planned, *b = identities[i].planned;
        /* A copy of a run that was made with hard links shares its report, until either is replaced. */
        if (compare_identities(&identities[i - 1], &identities[i]) == 0 && !(a->is_default && b->is_default))
            fail("two outputs cannot both go to %s", shown_path(b));
    }
    for (size_t i = 0; identities && i < arrlenu(plan->inputs); i++) {
        struct identity input = identity_of(plan->inputs[i]);
        const struct identity *same =
            bsearch(&input, identities, arrlenu(identities), sizeof input, compare_identities);
        if (same)
            fail("writing to %s would destroy the input %s; %s", shown_path(same->planned), plan->inputs[i],
                 same->planned->is_default ? "copy that elsewhere, or name another output" : "name another output");
    }
}

/* Wherever it lies, such a file is some run's trace, or would be read as one. */
static void refuse_trace_names(const struct output *output)
{
    const char *name = last_name(output->target ? output->target : "");
    struct listed_file taken = file_taken_for(name);
    if (dv_trace_file_named(name) || (taken.format && !taken.only_names) || !strcmp(name, OVERVIEW_FILE))
        fail("cannot write %s: %s would be taken for a trace's file; name another output", output->path, name);
}

/* A runtime's own tables may have any name. Unlike the CSV that a command writes, they have no byte-order mark. */
static void refuse_recorded_tables(const struct output *output)
{
    char path[PATH_MAX], start[sizeof BYTE_ORDER_MARK] = "";
    if (!output->target || !realpath(output->target, path) || fnmatch("*/" DUMP_FOLDER "/*.csv", path, 0) != 0)
        return;
    FILE *file = fopen(path, "re");
    bool is_recorded = file && fgets(start, sizeof start, file) && strcmp(start, BYTE_ORDER_MARK) != 0;
    if (file)
        fclose(file);
    if (is_recorded)
        fail("writing to %s would destroy a table of a trace; name another output", output->path);
}

/* A pipe stays open, since its reader would take a close for the end. */
static void try_opening(struct output *output)
{
    output_open(output);
    if (output->draft)
        output_abandon(output);
}

static void write_interim(void *context)
{
    const struct planned_output *planned = context;
    output_write(planned->output, planned->write_interim, planned->context);
}

static void void_old_file(struct planned_output *planned)
{
    struct output *output = planned->output;
    if (!output->target || !output->old.st_mode)
        return;
    bool is_replaced = planned->write_interim && !scope_try(current_scope(), write_interim, planned);
    if (!is_replaced && unlink(output->target) != 0 && errno != ENOENT && !planned->is_default)
        fail("cannot write %s: %s", output->path, strerror(errno));
}

void claim_outputs(struct plan *plan)
{
    refuse_clashes(plan);
    FOR_EACH (planned, plan->outputs) {
        refuse_trace_names(planned->output);
        if (!planned->is_default && !planned->is_claimed)
            refuse_recorded_tables(planned->output);
    }
    FOR_EACH (planned, plan->outputs)
        if (!planned->is_claimed && !planned->is_default)
            try_opening(planned->output);
    FOR_EACH (planned, plan->outputs) {
        if (!planned->is_claimed)
            void_old_file(planned);
        planned->is_claimed = true;
    }
}
