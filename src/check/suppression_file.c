#include "check/suppression_file.h"

#include "check/rules/rules.h"
#include "csv/csv_field.h"
#include "format/report_format.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>

struct reading {
    const char *path;
    struct suppression **rows;
};

void restore_bytes(char *text)
{
    char *kept = text;
    for (; *text; text++) {
        bool is_escape = text[0] == '\\' && text[1] == 'x' && isxdigit((unsigned char)text[2]) && text[2] >= '8' &&
                         isxdigit((unsigned char)text[3]);
        *kept = *text;
        if (is_escape) {
            *kept = (char)strtol((char[]){text[2], text[3], '\0'}, NULL, 16);
            text += strlen("xNN");
        }
        kept++;
    }
    *kept = '\0';
}

static const char *text_in(const struct csv_row *row, int column, bool keeps_empty)
{
    const char *field = row->values[column].text;
    if (!strcmp(field, "*") || (!*field && !keeps_empty))
        return NULL;
    char *text = mem_printf("%s", field);
    restore_bytes(text);
    return text;
}

static bool read_rules(struct csv_row *row, struct suppression *suppression)
{
    const char *pattern = row->values[REPORT_RULE].text;
    for (unsigned rule = 0; rule < RULE_COUNT; rule++)
        if (!*pattern || fnmatch(pattern, rules[rule].name, FNM_CASEFOLD) == 0)
            suppression->rules |= 1U << rule;
    if (suppression->rules)
        return true;
    char *names = NULL;
    for (unsigned rule = 0; rule < RULE_COUNT; rule++)
        text_printf(&names, "%s%s", rule ? ", " : "", rules[rule].name);
    csv_reject(row, REPORT_RULE, "'%.80s' is no rule; the rules are %s", pattern, names);
    return false;
}

static bool read_slot(struct csv_row *row, struct suppression *suppression)
{
    static const struct column type = {COLUMN_INTEGER, .min = NO_SLOT, .max = INT32_MAX};
    const char *text = row->values[REPORT_SLOT].text;
    struct csv_value value = {.number = suppression->is_pasted && !*text ? NO_SLOT : ANY_SLOT};
    enum field_fault fault =
        *text && strcmp(text, "*") != 0 ? convert_field(&type, text, strlen(text), &value) : FIELD_OK;
    if (fault != FIELD_OK)
        csv_reject(row, REPORT_SLOT, "%s", explain_field_fault(fault, &type, text, strlen(text)));
    suppression->slot = (int32_t)value.number;
    return fault == FIELD_OK;
}

static bool is_open(const char *pattern)
{
    return !pattern || (*pattern && !pattern[strspn(pattern, "*")]);
}

static void take_row(struct csv_row *row)
{
    const struct reading *reading = row->context;
    if (!strcmp(row->values[REPORT_RULE].text, UNUSABLE_INPUT))
        return;
    bool has_sites = *row->values[REPORT_FIRST_SITE].text || *row->values[REPORT_SECOND_SITE].text;
    bool is_pasted = has_sites || *row->values[REPORT_GROUP].text || *row->values[REPORT_CATEGORY].text;
    struct suppression suppression = {
        .path = reading->path,
        .line = row->line,
        .tensor = text_in(row, REPORT_TENSOR, is_pasted),
        .function = has_sites ? NULL : text_in(row, REPORT_FUNCTION, false),
        .first_site = text_in(row, REPORT_FIRST_SITE, has_sites),
        .second_site = text_in(row, REPORT_SECOND_SITE, has_sites),
        .is_pasted = is_pasted,
        .has_sites = has_sites,
    };
    if (!read_rules(row, &suppression) || !read_slot(row, &suppression))
        return;
    if (suppression.rules == (1U << RULE_COUNT) - 1 && suppression.slot < 0 && is_open(suppression.tensor) &&
        is_open(suppression.function) && !suppression.first_site && !suppression.second_site)
        csv_reject(row, REPORT_RULE, "the row names no rule, slot, tensor or function, so it would silence everything");
    else
        arrput(*reading->rows, suppression);
}

void read_suppression_file(const char *path, struct suppression **rows)
{
    static const struct column columns[MAX_COLUMNS] = {
        [REPORT_RULE] = {COLUMN_TEXT, .may_be_empty = true},    [REPORT_SLOT] = {COLUMN_TEXT, .optional = true},
        [REPORT_TENSOR] = {COLUMN_TEXT, .may_be_empty = true},  [REPORT_FUNCTION] = {COLUMN_TEXT, .may_be_empty = true},
        [REPORT_GROUP] = {COLUMN_TEXT, .optional = true},       [REPORT_FIRST_SITE] = {COLUMN_TEXT, .optional = true},
        [REPORT_SECOND_SITE] = {COLUMN_TEXT, .optional = true}, [REPORT_CATEGORY] = {COLUMN_TEXT, .optional = true},
    };
    struct csv_job job = {.path = path,
                          .format = &dv_report_file,
                          .columns = columns,
                          .take_row = take_row,
                          .context = &(struct reading){path, rows}};
    if (!csv_read(&job).exists)
        fail("%s: no such file", path);
}
