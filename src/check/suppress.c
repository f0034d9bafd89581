#include "check/suppress.h"

#include "check/rules/rules.h"
#include "csv/csv_field.h"
#include "format/report_format.h"

#include <pthread.h>

enum { ANY = -2 };

/* An empty field, or *, matches anything: a number is then ANY, and a name is empty. */
struct pattern {
    int64_t rule, slot;
    const char *tensor, *function;
};

/* Kept by their patterns, since a pasted report may have as many rows as there are findings. */
struct suppression {
    const char *path;
    uint32_t line;
    bool was_used, is_of_incomplete_trace;
    char *key, *sought; /* the first suppression lends `sought` to every search */
    UT_hash_handle hh;
};

struct suppressions {
    struct suppression *table;
    pthread_mutex_t lock;
};

struct reading {
    struct suppression *suppressions;
    const char *path;
};

static void write_key(char **key, struct pattern pattern)
{
    text_reset(key);
    text_add_bytes(key, (const char *)&pattern.rule, sizeof pattern.rule);
    text_add_bytes(key, (const char *)&pattern.slot, sizeof pattern.slot);
    text_add_bytes(key, pattern.tensor, strlen(pattern.tensor) + 1);
    text_add(key, pattern.function);
}

static struct suppression *find(struct suppression *suppressions, struct pattern pattern)
{
    struct suppression *found = NULL;
    if (suppressions) {
        write_key(&suppressions->sought, pattern);
        HASH_FIND(hh, suppressions, suppressions->sought, arrlenu(suppressions->sought), found);
    }
    return found;
}

static const char *name_in(const struct csv_row *row, int column)
{
    return strcmp(row->values[column].text, "*") != 0 ? row->values[column].text : "";
}

static bool convert(struct csv_row *row, int column, struct column type, int64_t *number)
{
    const char *text = name_in(row, column);
    struct csv_value value = {.number = ANY};
    enum field_fault fault = *text ? convert_field(&type, text, strlen(text), &value) : FIELD_OK;
    if (fault != FIELD_OK)
        csv_reject(row, column, "%s", explain_field_fault(fault, &type, text, strlen(text)));
    *number = value.number;
    return fault == FIELD_OK;
}

static void take_row(struct csv_row *row)
{
    struct reading *reading = row->context;
    const char *names[RULE_COUNT + 1] = {0};
    for (size_t i = 0; i < RULE_COUNT; i++)
        names[i] = rules[i].name;
    struct pattern pattern = {.tensor = name_in(row, REPORT_TENSOR), .function = name_in(row, REPORT_FUNCTION)};
    if (!convert(row, REPORT_RULE, (struct column){COLUMN_WORD, .words = names}, &pattern.rule) ||
        !convert(row, REPORT_SLOT, (struct column){COLUMN_INTEGER, .min = NO_SLOT, .max = INT32_MAX}, &pattern.slot))
        return;
    if (pattern.rule == ANY && pattern.slot == ANY && !*pattern.tensor && !*pattern.function) {
        csv_reject(row, REPORT_RULE, "the row names no rule, slot, tensor or function, so it would silence everything");
        return;
    }
    /* A pasted report repeats a row for each instance of a fault. */
    if (find(reading->suppressions, pattern))
        return;
    struct suppression *added = NEW_ZEROED(struct suppression, 1);
    *added = (struct suppression){reading->path, row->line, false, pattern.rule == DEPV_RULE_INCOMPLETE_TRACE};
    write_key(&added->key, pattern);
    HASH_ADD_KEYPTR(hh, reading->suppressions, added->key, arrlenu(added->key), added);
}

struct suppressions *read_suppressions(const char *const *paths)
{
    static const struct column columns[MAX_COLUMNS] = {
        [REPORT_RULE] = {COLUMN_TEXT, .may_be_empty = true},
        [REPORT_SLOT] = {COLUMN_TEXT, .optional = true},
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
    if (!reading.suppressions)
        return NULL;
    struct suppressions *all = NEW_ARRAY(struct suppressions, 1);
    *all = (struct suppressions){reading.suppressions, PTHREAD_MUTEX_INITIALIZER};
    return all;
}

/* Tries the pattern with each choice of its rule, slot and tensor left open. */
static bool use_matches(struct suppression *suppressions, struct pattern exact)
{
    enum { OPEN_RULE = 1, OPEN_SLOT = 2, OPEN_TENSOR = 4, CHOICES = 8 };
    bool matched = false;
    for (unsigned open = 0; open < CHOICES; open++) {
        struct suppression *found = find(
            suppressions, (struct pattern){open & OPEN_RULE ? ANY : exact.rule, open & OPEN_SLOT ? ANY : exact.slot,
                                           open & OPEN_TENSOR ? "" : exact.tensor, exact.function});
        if (found)
            matched = found->was_used = true;
    }
    return matched;
}

static void add_task_names(const struct trace *trace, size_t batch, int64_t task, const char *names[2],
                           char made_up[MADE_UP_NAME_SIZE])
{
    names[0] = task != NO_TASK ? function_called(trace, batch, task, made_up) : "";
    names[1] = task != NO_TASK ? label_of(trace, batch, task) : "";
}

bool is_suppressed(struct suppressions *suppressions, const struct trace *trace, const struct finding *finding)
{
    /* Accepting a finding must not turn a trace that was never checked in full into a PASS. */
    if (!suppressions || finding->rule == DEPV_RULE_INCOMPLETE_TRACE)
        return false;
    char made_up[3][MADE_UP_NAME_SIZE];
    const char *functions[5] = {finding_function(trace, finding, made_up[0])};
    add_task_names(trace, finding->first_batch, first_task(finding), &functions[1], made_up[1]);
    add_task_names(trace, finding->batch, second_task(finding), &functions[3], made_up[2]);
    struct pattern pattern = {finding->rule, finding->slot, finding_tensor(trace, finding), ""};
    pthread_mutex_lock(&suppressions->lock);
    bool suppressed = use_matches(suppressions->table, pattern);
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (*(pattern.function = functions[i]))
            suppressed |= use_matches(suppressions->table, pattern);
    pthread_mutex_unlock(&suppressions->lock);
    return suppressed;
}

uint32_t suppression_class(struct suppressions *suppressions, const struct trace *trace, uint32_t batch,
                           const struct access *access)
{
    (void)batch;
    const struct access *first = table_rows(access->is_cell ? &trace->cells : &trace->memory, 0);
    return suppressions ? (uint32_t)(access - first) + 1 : 0;
}

void note_unused_suppressions(const struct suppressions *suppressions, const char ***notes)
{
    for (const struct suppression *suppression = suppressions ? suppressions->table : NULL; suppression;
         suppression = suppression->hh.next)
        if (!suppression->was_used)
            arrput(*notes, mem_printf("%s:%u: %s", suppression->path, suppression->line,
                                      suppression->is_of_incomplete_trace ? "incomplete_trace cannot be suppressed"
                                                                          : "this suppression matches nothing"));
}
