#include "report/report.h"
#include "report/report_row.h"
#include "report/safe_text.h"

/* No one reads further than this, and in a flood of findings the words would cost more than the check. */
enum { ROWS_IN_FULL = 10000 };

static void begin(struct report *report)
{
    fputs(BYTE_ORDER_MARK, report->file);
    for (size_t i = 0; i < dv_report_file.column_count; i++)
        fprintf(report->file, "%s%c", dv_report_file.columns[i], i + 1 < dv_report_file.column_count ? ',' : '\n');
}

static bool is_our_own_word(size_t column)
{
    return column == REPORT_CATEGORY || column == REPORT_RULE || column == REPORT_LEVEL || column == REPORT_FIRST_ROW ||
           column == REPORT_SECOND_ROW;
}

static void render_row(char **text, const depv_finding *finding, size_t index, unsigned worker, const void *run)
{
    (void)index;
    (void)worker;
    struct report_row row = report_row_of(finding, run);
    for (size_t i = 0; i < COUNT_OF(row.cells); i++) {
        if (!row.cells[i].text)
            text_add_number(text, row.cells[i].number);
        else if (is_our_own_word(i))
            text_add(text, row.cells[i].text);
        else
            text_add_csv_field(text, row.cells[i].text);
        text_add_bytes(text, i + 1 < COUNT_OF(row.cells) ? "," : "\n", 1);
    }
}

/* The report of a single run stays the same wherever the run is kept. */
static void add(struct report *report, depv_result *result)
{
    write_findings(report->file, result, ROWS_IN_FULL, render_row,
                   report->run_count > 1 ? depv_result_run(result) : "");
}

const struct report_format csv_report = {begin, add, NULL};
