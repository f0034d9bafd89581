/* trace_info.csv, and what it means for how far a recorded trace can be trusted. */
#include "trace/csv_field.h"
#include "trace/loader.h"

#include <inttypes.h>

enum { SPREADSHEET_ROWS = 1 << 20 };

enum info_key { KEY_FORMAT, KEY_CLOSED, KEY_DROPPED, KEY_CELL_ROWS, KEY_MEMORY_ROWS, KEY_EDGE_ROWS };

static void take_info_row(struct csv_row *row)
{
    static const char *const keys[] = {INFO_FORMAT,      INFO_CLOSED,    INFO_DROPPED, INFO_CELL_ROWS,
                                       INFO_MEMORY_ROWS, INFO_EDGE_ROWS, NULL};
    struct loader *loader = row->context;
    int64_t key;
    if (convert_word(keys, row->values[INFO_KEY].text, &key) != FIELD_OK)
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
    else if (key == KEY_CLOSED)
        loader->is_closed = value.number;
    else if (key == KEY_DROPPED)
        loader->dropped_rows = value.number;
    else if (key != KEY_FORMAT)
        *(key == KEY_CELL_ROWS   ? &loader->cell_rows
          : key == KEY_EDGE_ROWS ? &loader->edge_rows
                                 : &loader->memory_rows) = value.number;
}

void read_info(struct loader *loader)
{
    static const struct column columns[] = {
        [INFO_KEY] = {COLUMN_TEXT}, [INFO_VALUE] = {COLUMN_TEXT, .may_be_empty = true}};
    if (!read_small_file(loader, &dv_info_file, columns, take_info_row).exists)
        loader->is_closed = true;
    loader->may_be_torn = loader->is_closed && !loader->dropped_rows ? TORN_NOTHING : TORN_LAST_LINES;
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
    if (file.rows < (uint64_t)counted)
        report_short_file(loader, format, file.rows, counted);
    else if (file.empty && loader->may_be_torn == TORN_NOTHING)
        add_incomplete(loader, mem_printf("%s is empty, without even a header", format->name),
                       "check the original file, or delete this one if it has no rows");
    else
        return;
    loader->trace->writes_are_missing = true;
}

void judge_completeness(struct loader *loader)
{
    struct trace *trace = loader->trace;
    judge_access_file(loader, &dv_cell_file, loader->cell_file, loader->cell_rows);
    judge_access_file(loader, &dv_memory_file, loader->memory_file, loader->memory_rows);
    /* Edges are also deleted on purpose, to see what follows, so only a spreadsheet's cut counts as a loss. */
    if (loader->edge_file.rows == SPREADSHEET_ROWS - 1 && loader->edge_rows > SPREADSHEET_ROWS) {
        report_short_file(loader, &dv_edge_file, loader->edge_file.rows, loader->edge_rows);
        doubt_all_batches(trace, DOUBT_DROPPED_ROWS);
    }
    if (!loader->is_closed) {
        add_incomplete(loader, "the trace was not closed: the program crashed or is still running",
                       "edges of the last batch may be missing; run the program to its end");
        if (arrlenu(trace->batches) && !arrlast(trace->batches).doubt)
            arrlast(trace->batches).doubt = DOUBT_NOT_CLOSED;
    }
    if (loader->dropped_rows) {
        add_incomplete(loader,
                       mem_printf("the recorder dropped %" PRId64 " row%s", loader->dropped_rows,
                                  loader->dropped_rows == 1 ? "" : "s"),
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
