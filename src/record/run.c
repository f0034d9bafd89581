#include "record/run.h"

#include "format/folders.h"
#include "record/fresh_dir.h"
#include "record/links.h"
#include "record/mutex.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <utlist.h>

enum {
    MOST_COMPLAINTS = 16,
    MOST_MOVES = 100,
    /* Past this many streams and events of traces that rest, those of the oldest traces are forgotten. */
    MOST_RESTING_HANDLES = 16384,
};

static struct run *runs_by_path;

/* A thread may still refer to a run that can no longer be continued, so it is kept. */
static struct run *disowned_runs;

static struct run *resting_runs;
static size_t resting_handles;

static struct {
    uint64_t run_number;
    size_t count;
    struct loss losses[MOST_COMPLAINTS];
} complaints;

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
        for (const struct trace_file *file = dv_trace_files; file->format && !error; file++)
            error = refuse_if_present(run->dump_folder, file->format->name);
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
        *run = (struct run){.number = ++run_count, .chosen_path = path, .path = path, .dump_folder = dump_folder};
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

static int find_run(const char *directory, const struct run *current, struct run **run)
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

int dv_run_find(const char *directory, const struct run *current, struct run **run)
{
    dv_begin_slow_work();
    int error = find_run(directory, current, run);
    dv_end_slow_work();
    return error;
}

static void stop_resting(struct run *run)
{
    if (!run->resting_handles)
        return;
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a listed run has a prev */
    DL_DELETE(resting_runs, run);
    resting_handles -= run->resting_handles;
    run->resting_handles = 0;
}

static void start_resting(struct run *run)
{
    run->resting_handles = HASH_COUNT(run->order.handles);
    if (!run->resting_handles)
        return;
    DL_APPEND(resting_runs, run);
    resting_handles += run->resting_handles;
}

void dv_run_resume(struct run *run)
{
    run->first_error = 0;
    complaints.count = 0;
    stop_resting(run);
    while (resting_handles > MOST_RESTING_HANDLES && resting_runs && resting_runs->next) {
        dv_forget_order(&resting_runs->order);
        stop_resting(resting_runs);
    }
}

bool dv_run_is_news(const struct run *run, struct loss loss)
{
    if (complaints.run_number != run->number)
        complaints.count = 0;
    complaints.run_number = run->number;
    for (const struct loss *old = complaints.losses; old < complaints.losses + complaints.count; old++)
        if (old->error == loss.error && old->cause == loss.cause && (old->what == loss.what || !loss.cause))
            return false;
    if (complaints.count == MOST_COMPLAINTS)
        return false;
    complaints.losses[complaints.count++] = loss;
    return true;
}

static void note_loss(struct run *run, uint64_t rows, struct loss loss)
{
    run->dropped_rows += rows;
    run->first_error = run->first_error ?: loss.error;
    if (!dv_run_is_news(run, loss))
        return;
    char words[128], text[FIRST_DROP_BYTES];
    snprintf(text, sizeof text, "%s: %s", loss.what, loss.cause ?: strerror_r(loss.error, words, sizeof words));
    dv_complain("depverify: dropped %s; the trace in %s is incomplete", text, run->path);
    if (!run->first_drop)
        run->first_drop = strdup(text);
}

static int write_tally(struct run *run, bool closed)
{
    struct tally tally = {run->is_format_2, run->dropped_rows, run->first_drop};
    for (const struct run_file *file = run->files; file; file = file->next)
        if (file->kind)
            tally.rows[file->kind - dv_trace_files] = file->rows;
    return dv_info_write(&run->info, run->dump_folder, closed, &tally);
}

static int move_within(struct run *run, unsigned attempt)
{
    char *path = dv_fresh_dir_within(run->chosen_path, attempt);
    char *dump_folder = path ? dv_path_join(path, DUMP_FOLDER) : NULL;
    if (!dump_folder) {
        free(path);
        return ENOMEM;
    }
    if (run->path != run->chosen_path)
        free(run->path);
    free(run->dump_folder);
    run->path = path;
    run->dump_folder = dump_folder;
    return 0;
}

/* Whoever creates trace_info.csv has the directory. */
static int try_to_claim(struct run *run)
{
    return refuse_other_trace(run) ?: dv_make_folders(run->dump_folder) ?: write_tally(run, false);
}

static int claim_directory(struct run *run)
{
    int error = try_to_claim(run);
    for (unsigned attempt = 1; error == EEXIST && attempt <= MOST_MOVES; attempt++)
        error = move_within(run, attempt) ?: try_to_claim(run);
    /* The rows are worth having without the link. */
    int link_error = run->info.file.path ? dv_links_add(run->path) : 0;
    if (link_error)
        note_loss(run, 1, (struct loss){link_error, "the link for 'depverify run'"});
    if (link_error || !run->info.file.path)
        dv_links_report_loss();
    return error;
}

static int write_info(struct run *run, bool closed)
{
    dv_begin_slow_work();
    int error = (run->info.file.path ? 0 : claim_directory(run)) ?: write_tally(run, closed);
    run->is_recording = !error && !closed;
    run->needs_seal = !closed;
    dv_end_slow_work();
    return error;
}

void dv_run_restate(struct run *run)
{
    if (run->info.file.path)
        write_info(run, false);
}

void dv_run_drop(struct run *run, uint64_t rows, struct loss loss)
{
    note_loss(run, rows, loss);
    write_info(run, false);
}

int dv_log_create_with_header(struct log *log, const char *folder, const char *name, const struct file_format *format)
{
    struct row header;
    dv_row_header(&header, format);
    dv_row_finish(&header);
    int error = header.error ?: dv_log_create(log, folder, name, header.start, dv_row_size(&header));
    dv_row_free(&header);
    return error;
}

static int create_file(struct run *run, const struct file_format *format, const struct trace_file *kind)
{
    /* In a folder that was deleted and made again, rows would have nothing to say that others are lost. */
    struct stat status;
    if (!dv_file_is_in_place(&run->info.file, &status))
        return ENOENT;
    struct run_file *file = calloc(1, sizeof *file);
    if (!file)
        return ENOMEM;
    struct file_format columns = *format;
    if (format == &dv_memory_file && !run->is_wide)
        columns.column_count = MEMORY_STRIDES;
    int error = dv_log_create_with_header(&file->log, run->dump_folder, format->name, &columns);
    if (error) {
        free(file);
        return error;
    }
    file->format = format;
    file->kind = kind;
    LL_PREPEND(run->files, file);
    return 0;
}

struct run_file *dv_run_prepare(struct run *run, const struct row *row)
{
    struct run_file *file;
    LL_SEARCH_SCALAR(run->files, file, format, row->file);
    const struct trace_file *kind = dv_trace_file_named(row->file->name);
    if (kind && kind->first_format > FIRST_FORMAT)
        dv_run_use_format_2(run);
    dv_begin_slow_work();
    int error = row->error ?: run->is_recording ? 0 : write_info(run, false);
    if (!error && !file && !(error = create_file(run, row->file, kind)))
        file = run->files;
    if (error)
        dv_run_drop(run, 1, (struct loss){error, row->file->name, error == E2BIG ? "a row is past 256 MiB" : NULL});
    dv_end_slow_work();
    return error ? NULL : file;
}

static void seal_file(struct run *run, struct run_file *file)
{
    if (file->rows == file->sealed_rows && file->log.size == file->log.capacity)
        return;
    file->sealed_rows = file->rows;
    int error = dv_log_finish(&file->log);
    if (error && !file->is_lost) {
        file->is_lost = true;
        note_loss(run, file->rows, (struct loss){error, file->format->name});
    }
}

void dv_run_seal(struct run *run)
{
    if (!run->needs_seal)
        return;
    dv_begin_slow_work();
    for (struct run_file *file = run->files; file; file = file->next)
        seal_file(run, file);
    int error = write_info(run, true);
    if (error) {
        note_loss(run, 0, (struct loss){error, dv_info_file.name});
    } else if ((error = dv_file_finish(&run->info.file))) {
        note_loss(run, 1, (struct loss){error, dv_info_file.name});
        write_info(run, true);
    }
    dv_end_slow_work();
}

void dv_run_release(struct run *run)
{
    dv_begin_slow_work();
    for (struct run_file *file = run->files; file; file = file->next)
        dv_log_release(&file->log);
    dv_info_release(&run->info);
    dv_end_slow_work();
    start_resting(run);
}
