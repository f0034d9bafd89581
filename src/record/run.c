#include "record/run.h"

#include "record/links.h"

#include <errno.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>
#include <utlist.h>

struct run_file {
    const struct file_format *format;
    struct run_file *next;
    uint64_t rows;
    bool is_lost;
    struct log log;
};

static const struct file_format *const trace_files[] = {
    &dv_info_file,     &dv_cell_file,
    &dv_edge_file,     &dv_memory_file,
    &dv_slot_file,     &dv_grid_file,
    &dv_instance_file, &dv_function_file,
    &dv_shape_file,    &dv_launch_file,
    &dv_label_file,    &dv_range_file,
    &dv_static_file,   NULL,
};

static struct run *runs_by_path;

/* A thread may still refer to a run that can no longer be continued, so it is kept. */
static struct run *disowned_runs;

bool dv_is_trace_file(const char *name)
{
    const struct file_format *const *file = trace_files;
    while (*file && strcasecmp((*file)->name, name) != 0)
        file++;
    return *file != NULL;
}

static int refuse_if_present(const char *folder, const char *name)
{
    char *path = dv_path_join(folder, name);
    int error = !path ? ENOMEM : access(path, F_OK) == 0 ? EEXIST : 0;
    free(path);
    return error;
}

static int refuse_other_trace(const struct run *run)
{
    int error = refuse_if_present(run->path, dv_topo_file.name);
    if (access(run->dump_folder, F_OK) == 0)
        for (const struct file_format *const *file = trace_files; *file && !error; file++)
            error = refuse_if_present(run->dump_folder, (*file)->name);
    return error;
}

static void disown(struct run *run)
{
    HASH_DEL(runs_by_path, run);
    LL_PREPEND2(disowned_runs, run, next_disowned);
}

void dv_run_disown_all(void)
{
    while (runs_by_path)
        disown(runs_by_path);
}

/* Takes over the path. */
static int add_run(char *path, struct run **added)
{
    static uint64_t run_count;
    struct run *run = calloc(1, sizeof *run);
    char *dump_folder = dv_path_join(path, DUMP_FOLDER);
    int error = ENOMEM;
    if (run && dump_folder) {
        *run = (struct run){.number = ++run_count, .path = path, .dump_folder = dump_folder};
        error = refuse_other_trace(run);
    }
    if (!error) {
        HASH_ADD_KEYPTR(hh, runs_by_path, path, strlen(path), run);
        if (WAS_ADDED(run)) {
            *added = run;
            return 0;
        }
        error = ENOMEM;
    }
    free(dump_folder);
    free(run);
    free(path);
    return error;
}

static bool can_continue(const struct run *run, bool is_current)
{
    struct stat status;
    if (!run->info.file.path)
        return refuse_other_trace(run) != EEXIST;
    return is_current ? dv_file_is_in_place(&run->info.file, &status) : dv_info_is_untouched(&run->info);
}

int dv_run_find(const char *directory, const struct run *current, struct run **run)
{
    char *path = dv_path_resolve(directory);
    if (!path)
        return errno;
    struct run *known;
    HASH_FIND_STR(runs_by_path, path, known);
    if (known && can_continue(known, known == current)) {
        free(path);
        *run = known;
        return 0;
    }
    int error = add_run(path, run);
    if (known && !error)
        disown(known);
    return error;
}

static struct run_file *find_file(const struct run *run, const struct file_format *format)
{
    struct run_file *file;
    LL_SEARCH_SCALAR(run->files, file, format, format);
    return file;
}

static uint64_t rows_in(const struct run *run, const struct file_format *format)
{
    const struct run_file *file = find_file(run, format);
    return file ? file->rows : 0;
}

static void note_error(struct run *run, int error, const char *what)
{
    if (run->first_error)
        return;
    run->first_error = error;
    char cause[128];
    dv_complain("depverify: dropped %s: %s; the trace in %s is incomplete", what,
                strerror_r(error, cause, sizeof cause), run->path);
}

/* The rows are worth having without the link, so only the folder can fail. */
static int make_directory(struct run *run)
{
    int error = refuse_other_trace(run);
    if (!error)
        error = dv_make_folder(run->dump_folder);
    int link_error = error ? 0 : dv_links_add(run->path);
    if (link_error) {
        dv_links_report_loss();
        run->dropped_rows++;
        note_error(run, link_error, "the link for 'depverify run'");
    }
    return error;
}

__attribute__((cold)) static int write_info(struct run *run, bool closed)
{
    int error = run->info.file.path ? 0 : make_directory(run);
    struct tally tally = {run->dropped_rows, rows_in(run, &dv_cell_file), rows_in(run, &dv_memory_file),
                          rows_in(run, &dv_edge_file)};
    if (!error)
        error = dv_info_write(&run->info, run->dump_folder, closed, &tally);
    if (!run->info.file.path)
        dv_links_report_loss();
    run->is_recording = !error && !closed;
    run->needs_seal = !closed;
    return error;
}

void dv_run_drop(struct run *run, uint64_t rows, int error, const char *what)
{
    run->dropped_rows += rows;
    write_info(run, false);
    note_error(run, error, what);
}

__attribute__((cold, noinline)) static int create_file(struct run *run, const struct file_format *format,
                                                       struct run_file **created)
{
    /* In a folder that was deleted and made again, rows would have nothing to say that others are lost. */
    struct stat status;
    if (!dv_file_is_in_place(&run->info.file, &status))
        return ENOENT;
    struct run_file *file = calloc(1, sizeof *file);
    if (!file)
        return ENOMEM;
    struct row header;
    dv_row_header(&header, format);
    size_t size = dv_row_finish(&header);
    int error =
        header.error ? header.error : dv_log_create(&file->log, run->dump_folder, format->name, header.start, size);
    dv_row_free(&header);
    if (error) {
        free(file);
        return error;
    }
    file->format = format;
    LL_PREPEND(run->files, file);
    *created = file;
    return 0;
}

void dv_run_append(struct run *run, const struct file_format *format, const char *row, size_t size)
{
    struct run_file *file = find_file(run, format);
    int error = run->is_recording ? 0 : write_info(run, false);
    if (!error && !file)
        error = create_file(run, format, &file);
    if (!error)
        error = dv_log_append(&file->log, row, size);
    if (error)
        dv_run_drop(run, 1, error, format->name);
    else
        file->rows++;
}

void dv_run_seal(struct run *run)
{
    if (!run->needs_seal)
        return;
    for (struct run_file *file = run->files; file; file = file->next) {
        int error = dv_log_trim(&file->log);
        if (error && !file->is_lost) {
            file->is_lost = true;
            dv_run_drop(run, file->rows, error, file->format->name);
        }
    }
    int error = write_info(run, true);
    if (error)
        note_error(run, error, dv_info_file.name);
}

void dv_run_release(struct run *run)
{
    for (struct run_file *file = run->files; file; file = file->next)
        dv_log_release(&file->log);
    dv_info_release(&run->info);
}
