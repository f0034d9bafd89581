#include "load/runs.h"

#include "base/containers.h"
#include "format/op_format.h"

#include <errno.h>
#include <fts.h>
#include <sys/stat.h>

static const struct file_format *const telltale_files[] = {
    &dv_info_file, &dv_cell_file, &dv_memory_file, &dv_edge_file, &dv_static_file, &dv_op_file, &dv_import_file};

/* What cannot be looked at may be a trace, so it is an error and not an absence. */
static bool exists(const char *path, struct stat *status)
{
    if (stat(path, status) == 0)
        return true;
    if (errno != ENOENT && errno != ENOTDIR)
        fail("%s: %s", path, strerror(errno));
    if (lstat(path, status) == 0)
        fail("%s: this is a link to nothing", path);
    return false;
}

bool has_file(const char *path)
{
    static const char *const workbook_suffixes[] = {".xlsx", ".xls", ".ods"};
    struct stat status;
    if (exists(path, &status)) {
        if (!S_ISREG(status.st_mode))
            fail("%s: this is not a regular file", path);
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(workbook_suffixes); i++) {
        char *workbook = mem_printf("%.*s%s", (int)(strrchr(path, '.') - path), path, workbook_suffixes[i]);
        if (exists(workbook, &status))
            fail(
                "%s: this is a workbook, not CSV text; save it from the spreadsheet as \"CSV UTF-8\" under the name %s",
                workbook, strrchr(path, '/') + 1);
        mem_free(workbook);
    }
    return false;
}

static bool folder_has(const char *folder, const struct file_format *format)
{
    char *path = mem_printf("%s/%s", folder, format->name);
    bool found = has_file(path);
    mem_free(path);
    return found;
}

static bool has_trace_files(const char *folder)
{
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(telltale_files); i++)
        found |= folder_has(folder, telltale_files[i]);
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

static struct run_paths run_at(const char *path)
{
    int length = (int)strlen(path);
    while (length > 1 && path[length - 1] == '/')
        length--;
    path = mem_printf("%.*s", length, path);
    const char *dump_dir = mem_printf("%s/" DUMP_FOLDER, path);
    bool has_graph = folder_has(path, &dv_topo_file);
    if (exists(dump_dir, &(struct stat){0}) && has_trace_files(dump_dir))
        return (struct run_paths){path, dump_dir};
    if (has_trace_files(path))
        return (struct run_paths){parent_if_dump_folder(path), path};
    return (struct run_paths){has_graph ? path : NULL, dump_dir};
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
    struct run_paths run = run_at(path);
    if (!run.run_dir)
        fail("%s: no trace here: expected " DUMP_FOLDER "/*.csv or %s", path, dv_topo_file.name);
    return run;
}

struct walk {
    FTS *tree;
    const char **runs;
};

static void walk_tree(void *context)
{
    struct walk *walk = context;
    for (FTSENT *entry; (entry = fts_read(walk->tree));) {
        if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR)
            fail("%s: %s", entry->fts_path, strerror(entry->fts_errno));
        const char *run = entry->fts_info == FTS_D ? run_at(entry->fts_path).run_dir : NULL;
        if (run) {
            arrput(walk->runs, run);
            fts_set(walk->tree, entry, FTS_SKIP);
        }
    }
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strverscmp((*a)->fts_name, (*b)->fts_name);
}

const char **find_runs(const char *path)
{
    require_directory(path);
    struct walk walk = {fts_open((char *[]){mem_printf("%s", path), NULL}, FTS_LOGICAL | FTS_NOCHDIR, by_name), NULL};
    if (!walk.tree)
        fail("%s: %s", path, strerror(errno));
    const char *failure = scope_try(current_scope(), walk_tree, &walk);
    fts_close(walk.tree);
    if (failure)
        fail("%s", failure);
    return walk.runs;
}
