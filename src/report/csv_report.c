#include "report/report.h"
#include "report/report_row.h"
#include "report/safe_text.h"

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

static void add_row(char **text, const struct report_row *row)
{
    for (size_t i = 0; i < COUNT_OF(row->cells); i++) {
        if (!row->cells[i].text)
            text_add_number(text, row->cells[i].number);
        else if (is_our_own_word(i))
            text_add(text, row->cells[i].text);
        else
            text_add_csv_field(text, row->cells[i].text);
        text_add_bytes(text, i + 1 < COUNT_OF(row->cells) ? "," : "\n", 1);
    }
}

static void render_row(char **text, const depv_finding *finding, size_t index, unsigned worker, const void *run)
{
    (void)index;
    (void)worker;
    struct report_row row = report_row_of(finding, run);
    add_row(text, &row);
}

/* A report without rows would read as a clean bill. */
static void write_failure(FILE *file, const depv_result *result, const char *run)
{
    struct report_row row;
    for (size_t i = 0; i < COUNT_OF(row.cells); i++)
        row.cells[i].text = "";
    row.cells[REPORT_CATEGORY].text = depv_rule_category(DEPV_RULE_INCOMPLETE_TRACE);
    row.cells[REPORT_RULE].text = UNUSABLE_INPUT;
    row.cells[REPORT_LEVEL].text = depv_level_name(DEPV_LEVEL_ERROR);
    row.cells[REPORT_MESSAGE].text = depv_result_summary(result);
    row.cells[REPORT_RUN].text = run;
    char *text = NULL;
    add_row(&text, &row);
    fputs(text, file);
}

/* The report of a single run stays the same wherever the run is kept. */
static void add(struct report *report, depv_result *result)
{
    const char *run = report->run_count > 1 ? depv_result_run(result) : "";
    if (depv_result_verdict(result) == DEPV_UNUSABLE)
        write_failure(report->file, result, run);
    else
        write_findings(report->file, result, render_row, run);
}

const struct report_format csv_report = {begin, add, NULL};
