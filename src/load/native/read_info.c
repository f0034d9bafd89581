/* trace_info.csv, and what it means for how far a recorded trace can be trusted. */
#include "csv/csv_field.h"
#include "load/loader.h"

#include <inttypes.h>

static void take_info_row(struct csv_row *row)
{
    static const char *const keys[] = {INFO_FORMAT,      INFO_CLOSED,    INFO_DROPPED, INFO_CELL_ROWS,
                                       INFO_MEMORY_ROWS, INFO_EDGE_ROWS, NULL};
    struct loader *loader = row->context;
    int64_t key;
    if (!csv_given(row, INFO_VALUE) || convert_word(keys, row->values[INFO_KEY].text, &key) != FIELD_OK)
        return;
    const struct column column = {key == KEY_CLOSED ? COLUMN_FLAG : COLUMN_INTEGER, .max = INT64_MAX};
    const char *text = row->values[INFO_VALUE].text;
    struct csv_value value = {0};
    enum field_fault fault = convert_field(&column, text, strlen(text), &value);
    if (fault != FIELD_OK)
        csv_reject(row, INFO_VALUE, "%s", explain_field_fault(fault, &column, text, strlen(text)));
    else if (key == KEY_FORMAT && value.number > FORMAT_VERSION)
        csv_reject(row, INFO_VALUE, "format %" PRId64 " is newer than format %d, which this version reads; upgrade it",
                   value.number, FORMAT_VERSION);
    else if (loader->info[key] != NOT_STATED && loader->info[key] != value.number)
        csv_reject(row, INFO_VALUE, "an earlier row gives %s another value", keys[key]);
    else
        loader->info[key] = value.number;
}

static bool is_closed(const struct loader *loader)
{
    return loader->info[KEY_CLOSED] == 1;
}

static bool is_whole(const struct loader *loader)
{
    return is_closed(loader) && loader->info[KEY_DROPPED] <= 0;
}

void read_info(struct loader *loader)
{
    static const struct column columns[] = {
        [INFO_KEY] = {COLUMN_TEXT}, [INFO_VALUE] = {COLUMN_TEXT, .may_be_empty = true}};
    for (size_t key = 0; key < INFO_KEY_COUNT; key++)
        loader->info[key] = NOT_STATED;
    loader->may_be_torn = TORN_LAST_ROW;
    if (!read_small_file(loader, &dv_info_file, columns, take_info_row).exists) {
        loader->info[KEY_CLOSED] = 1;
        loader->info[KEY_DROPPED] = 0;
    }
    loader->may_be_torn = is_whole(loader) ? TORN_NOTHING : TORN_LAST_LINES;
}

enum torn_policy torn_policy_of(const char *dump_dir)
{
    struct loader loader = {.trace = &(struct trace){.dump_dir = dump_dir}};
    read_info(&loader);
    return loader.may_be_torn;
}

void doubt_all_batches(struct trace *trace, enum doubt doubt)
{
    FOR_EACH (batch, trace->batches)
        batch->doubt = (uint8_t)doubt;
}

/* A crash leaves every file padded with blank lines. One without them, beside one with them, has lost its end. */
static void look_for_cut(struct loader *loader, struct csv_outcome file, const struct table *rows)
{
    bool another_is_padded = loader->cell_file.padded || loader->memory_file.padded || loader->edge_file.padded;
    if (file.exists && !file.padded && (file.unterminated || another_is_padded))
        loader->first_cut_seq = LESSER(loader->first_cut_seq, arrlenu(rows->runs) ? arrlast(rows->runs).seq : 0);
}

/* Lost memory rows can only hide findings, but lost edges and lost writes to cells make false ones. */
void look_for_cut_files(struct loader *loader)
{
    loader->first_cut_seq = UINT32_MAX;
    look_for_cut(loader, loader->edge_file, &loader->trace->edges);
    look_for_cut(loader, loader->cell_file, &loader->trace->cells);
}

static void report_short_file(struct loader *loader, const struct file_format *format, uint64_t found, int64_t counted)
{
    add_incomplete(
        loader,
        mem_printf("%s has %" PRIu64 " of the %" PRId64 " rows that were recorded", format->name, found, counted),
        "a spreadsheet keeps 1,048,576 rows at most, and a filter may have hidden some; check the original file");
}

static void judge_access_file(struct loader *loader, const struct file_format *format, struct csv_outcome file,
                              int64_t counted)
{
    if ((int64_t)file.rows < counted && !file.empty)
        report_short_file(loader, format, file.rows, counted);
    loader->trace->writes_are_missing |= (int64_t)file.rows < counted || (file.empty && is_whole(loader));
}

/* Edges are also deleted on purpose, to see what follows, so only what a spreadsheet does counts as a loss. */
static void judge_edge_file(struct loader *loader)
{
    struct csv_outcome file = loader->edge_file;
    int64_t counted = loader->info[KEY_EDGE_ROWS];
    if ((int64_t)file.rows < counted && (file.empty || file.rows == SPREADSHEET_ROWS - 1)) {
        report_short_file(loader, &dv_edge_file, file.rows, counted);
        doubt_all_batches(loader->trace, DOUBT_DROPPED_ROWS);
    }
}

static void judge_empty_files(struct loader *loader)
{
    FOR_EACH (name, loader->torn_files)
        if (is_whole(loader) && *name != dv_edge_file.name)
            add_incomplete(loader, mem_printf("%s is empty or was cut short", *name),
                           "check the original file, or delete this one if it has no rows");
}

void judge_completeness(struct loader *loader)
{
    struct trace *trace = loader->trace;
    int64_t dropped_rows = loader->info[KEY_DROPPED];
    judge_access_file(loader, &dv_cell_file, loader->cell_file, loader->info[KEY_CELL_ROWS]);
    judge_access_file(loader, &dv_memory_file, loader->memory_file, loader->info[KEY_MEMORY_ROWS]);
    judge_edge_file(loader);
    judge_empty_files(loader);
    if (!is_closed(loader)) {
        add_incomplete(loader, "the trace was not closed: the program crashed or is still running",
                       "edges of the last batch may be missing; run the program to its end");
        FOR_EACH (batch, trace->batches)
            if (!batch->doubt && (batch == &arrlast(trace->batches) || batch->seq >= loader->first_cut_seq))
                batch->doubt = DOUBT_NOT_CLOSED;
    } else if (dropped_rows == NOT_STATED) {
        add_incomplete(loader, mem_printf("%s lacks " INFO_DROPPED ", so rows may be missing", dv_info_file.name),
                       "check the original file");
    }
    if (dropped_rows > 0) {
        add_incomplete(loader,
                       mem_printf("the recorder dropped %" PRId64 " row%s", dropped_rows, dropped_rows == 1 ? "" : "s"),
                       "the program's standard error says why; remove the cause and run it again");
        doubt_all_batches(trace, DOUBT_DROPPED_ROWS);
    }
    if (arrlenu(trace->shared_edges) && arrlenu(trace->batches) > 1)
        add_incomplete(loader,
                       mem_printf("%s has edges without a seqNo, and the trace has several batches", dv_edge_file.name),
                       "each such edge was given to every batch, which may hide a hazard; add the seqNo column");
    if (!trace->access_rows)
        add_incomplete(loader, "the trace has no accesses, so there was nothing to check",
                       "record what each task reads and writes; a profiler's capture holds no addresses");
}
