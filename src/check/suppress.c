#include "check/suppress.h"

#include "format/report_format.h"
#include "trace/csv_field.h"

enum { ANY = -2 };

/* An empty field, or *, matches anything. */
struct suppression {
    int64_t rule, slot;
    const char *tensor, *function;
    const char *path;
    uint32_t line;
    bool was_used;
};

struct reading {
    struct suppression *suppressions;
    const char *path;
};

static const char *pattern_in(const struct csv_row *row, int column)
{
    const char *text = row->values[column].text;
    return *text && strcmp(text, "*") != 0 ? mem_printf("%s", text) : NULL;
}

static bool same_pattern(const char *a, const char *b)
{
    return a && b ? !strcmp(a, b) : a == b;
}

static void take_row(struct csv_row *row)
{
    struct reading *reading = row->context;
    struct suppression added = {ANY,
                                row->values[REPORT_SLOT].number,
                                pattern_in(row, REPORT_TENSOR),
                                pattern_in(row, REPORT_FUNCTION),
                                reading->path,
                                row->line,
                                false};
    const char *rule = pattern_in(row, REPORT_RULE);
    const struct column rules = {COLUMN_WORD, .words = dv_rule_words};
    if (rule && convert_word(rules.words, rule, &added.rule) != FIELD_OK) {
        csv_reject(row, REPORT_RULE, "%s", explain_field_fault(FIELD_MALFORMED, &rules, rule, strlen(rule)));
        return;
    }
    if (!rule && !added.tensor && !added.function && added.slot == ANY) {
        csv_reject(row, REPORT_RULE, "the row names no rule, slot, tensor or function, so it would silence everything");
        return;
    }
    /* A pasted report repeats a row for each instance of a fault. */
    FOR_EACH (known, reading->suppressions)
        if (known->rule == added.rule && known->slot == added.slot && same_pattern(known->tensor, added.tensor) &&
            same_pattern(known->function, added.function))
            return;
    arrput(reading->suppressions, added);
}

struct suppression *read_suppressions(const char *const *paths)
{
    static const struct column columns[MAX_COLUMNS] = {
        [REPORT_RULE] = {COLUMN_TEXT, .may_be_empty = true},
        [REPORT_SLOT] = {COLUMN_INTEGER, true, NO_SLOT, INT32_MAX, .fallback = ANY},
        [REPORT_TENSOR] = {COLUMN_TEXT, .may_be_empty = true},
        [REPORT_FUNCTION] = {COLUMN_TEXT, .may_be_empty = true},
    };
    struct reading reading = {0};
    for (; paths && *paths; paths++) {
        reading.path = *paths;
        struct csv_job job = {
            .path = *paths, .format = &dv_report_file, .columns = columns, .take_row = take_row, .context = &reading};
        if (!csv_read(&job).exists)
            fail("%s: no such file", *paths);
    }
    return reading.suppressions;
}

static bool task_matches(const struct trace *trace, const char *function, size_t batch, int64_t task)
{
    char name[MADE_UP_NAME_SIZE];
    return task != NO_TASK && (!strcmp(function, function_called(trace, batch, task, name)) ||
                               !strcmp(function, label_of(trace, batch, task)));
}

static bool matches(const struct trace *trace, const struct suppression *suppression, const struct finding *finding)
{
    char name[MADE_UP_NAME_SIZE];
    const char *function = suppression->function;
    return (suppression->rule == ANY || suppression->rule == finding->rule) &&
           (suppression->slot == ANY || suppression->slot == finding->slot) &&
           (!suppression->tensor || !strcmp(suppression->tensor, finding_tensor(trace, finding))) &&
           (!function || !strcmp(function, finding_function(trace, finding, name)) ||
            task_matches(trace, function, finding->first_batch, first_task(finding)) ||
            task_matches(trace, function, finding->batch, second_task(finding)));
}

bool is_suppressed(const struct trace *trace, struct suppression *suppressions, const struct finding *finding)
{
    bool suppressed = false;
    FOR_EACH (suppression, suppressions)
        if (matches(trace, suppression, finding))
            suppressed = suppression->was_used = true;
    return suppressed;
}

void note_unused_suppressions(const struct suppression *suppressions, const char ***notes)
{
    FOR_EACH (suppression, suppressions)
        if (!suppression->was_used)
            arrput(*notes, mem_printf("%s:%u: this suppression matches nothing", suppression->path, suppression->line));
}
