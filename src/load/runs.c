#include "load/runs.h"

#include "base/numbering.h"
#include "load/files.h"

#include <errno.h>
#include <fnmatch.h>
#include <fts.h>

/* The recorder ends the name of a link to a run with eight hex digits. */
#define RECORDER_LINK_NAME "*.[0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f]"
#define NO_TRACE_HERE "%s: no trace here: expected " DUMP_FOLDER "/*.csv or %s"

/* With `of_graph`, for the one file that stands in the run directory, and else for those of the dump folder. */
static bool has_trace_files(const char *folder, bool of_graph)
{
    struct listed_file *files = list_trace_files(folder);
    bool found = false;
    FOR_EACH (file, files)
        found |= !file->only_names && (file->format == &dv_topo_file) == of_graph;
    arrfree(files);
    return found;
}

static const char *parent_if_dump_folder(const char *path)
{
    struct stat self, named;
    const char *parent = mem_printf("%s/..", path);
    if (stat(path, &self) != 0 || stat(mem_printf("%s/" DUMP_FOLDER, parent), &named) != 0 ||
        self.st_ino != named.st_ino || self.st_dev != named.st_dev)
        return path;
    const char *slash = strrchr(path, '/');
    if (strcmp(slash ? slash + 1 : path, DUMP_FOLDER) != 0)
        return parent;
    return slash ? mem_printf("%.*s", (int)GREATER(slash - path, 1), path) : ".";
}

static char *without_last_slashes(const char *path)
{
    int length = (int)strlen(path);
    while (length > 1 && path[length - 1] == '/')
        length--;
    return mem_printf("%.*s", length, path);
}

/* The run that has the folder as its directory, and then the one that has its files right in it. */
static void add_runs_at(const char *folder, struct run_paths **runs)
{
    char *path = without_last_slashes(folder), *dump_dir = mem_printf("%s/" DUMP_FOLDER, path);
    bool is_flat = has_trace_files(path, false);
    size_t count_before = arrlenu(*runs);
    if (has_trace_files(dump_dir, false) || (!is_flat && has_trace_files(path, true)))
        arrput(*runs, ((struct run_paths){path, dump_dir}));
    if (is_flat)
        arrput(*runs, ((struct run_paths){parent_if_dump_folder(path), path}));
    if (arrlenu(*runs) == count_before) {
        mem_free(path);
        mem_free(dump_dir);
    }
}

static void require_directory(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        fail("%s: %s", path, strerror(errno));
    if (!S_ISDIR(status.st_mode))
        fail("%s: this is a file; give the run directory that holds " DUMP_FOLDER "/", path);
}

struct run_paths locate_run(const char *path)
{
    require_directory(path);
    struct run_paths *runs = NULL;
    add_runs_at(path, &runs);
    if (!runs)
        fail(NO_TRACE_HERE, path, dv_topo_file.name);
    return runs[0];
}

struct search {
    const char *path;
    FTS *tree;
    const FTSENT *entry;
    struct run_paths *here;
    struct found_run *found;
    struct numbering seen;
    bool path_has_run;
};

static bool is_new(struct search *search, struct run_paths run)
{
    struct stat status;
    if (!path_exists(run.dump_dir, &status) && !path_exists(run.run_dir, &status))
        return true;
    uint64_t folder[] = {status.st_dev, status.st_ino};
    return is_new_key(&search->seen, folder, sizeof folder);
}

static void visit_entry(void *context)
{
    struct search *search = context;
    const FTSENT *entry = search->entry;
    if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR || entry->fts_info == FTS_NS)
        fail("%s: %s", entry->fts_path, strerror(entry->fts_errno));
    if (entry->fts_info == FTS_SLNONE && fnmatch(RECORDER_LINK_NAME, entry->fts_name, 0) == 0)
        fail("%s: this is a link to a run that is gone", entry->fts_path);
    arrclear(search->here);
    if (entry->fts_info == FTS_D)
        add_runs_at(entry->fts_path, &search->here);
    FOR_EACH (run, search->here) {
        search->path_has_run = true;
        if (is_new(search, *run))
            arrput(search->found, ((struct found_run){*run, NULL}));
    }
}

static void add_problem(struct search *search, const char *path, const char *problem)
{
    search->path_has_run = true;
    const struct found_run *last = arrlenu(search->found) ? &arrlast(search->found) : NULL;
    /* A folder that cannot be read is met once from its parent, and then itself. */
    if (!last || !last->problem || strcmp(last->problem, problem) != 0)
        arrput(search->found, ((struct found_run){{mem_printf("%s", path), NULL}, problem}));
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strverscmp((*a)->fts_name, (*b)->fts_name);
}

static void walk_tree(void *context)
{
    struct search *search = context;
    require_directory(search->path);
    search->tree = fts_open((char *[]){without_last_slashes(search->path), NULL}, FTS_LOGICAL | FTS_NOCHDIR, by_name);
    if (!search->tree)
        fail("%s: %s", search->path, strerror(errno));
    while ((search->entry = fts_read(search->tree))) {
        const char *problem = scope_try(current_scope(), visit_entry, search);
        if (problem)
            add_problem(search, search->entry->fts_path, problem);
    }
}

static void search_path(struct search *search, const char *path)
{
    search->path = path;
    search->tree = NULL;
    search->path_has_run = false;
    const char *problem = scope_try(current_scope(), walk_tree, search);
    if (search->tree)
        fts_close(search->tree);
    if (problem)
        add_problem(search, path, problem);
}

struct found_run *search_runs(const char *const *paths, size_t count)
{
    struct search search = {0};
    for (size_t i = 0; i < count; i++) {
        search_path(&search, paths[i]);
        if (!search.path_has_run)
            add_problem(&search, paths[i], mem_printf(NO_TRACE_HERE, paths[i], dv_topo_file.name));
    }
    return search.found;
}
