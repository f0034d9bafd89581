#include "load/native/info.h"

#include "csv/csv_field.h"
#include "load/files.h"

#include <inttypes.h>

struct info_key {
    const char *name;
    struct column column;
    int64_t *value;
};

static bool is_key(const char *text, const char *name)
{
    int64_t place;
    return name && convert_word((const char *[]){name, NULL}, text, &place) == FIELD_OK;
}

/* One without a name if this version does not know the key. */
static struct info_key find_key(struct trace_info *info, const char *text)
{
    const struct column count = {COLUMN_INTEGER, .max = INT64_MAX}, flag = {COLUMN_FLAG};
    const struct info_key keys[] = {
        {INFO_FORMAT, count, &info->format},
        {INFO_CLOSED, flag, &info->closed},
        {INFO_DROPPED, count, &info->dropped_rows},
        {INFO_ORDER_FIRST, flag, &info->order_first},
        {INFO_VOCABULARY, {COLUMN_WORD, .words = dv_vocabulary_words}, &info->vocabulary},
    };
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (is_key(text, keys[i].name))
            return keys[i];
    for (size_t i = 0; dv_trace_files[i].format; i++)
        if (is_key(text, dv_trace_files[i].count_key))
            return (struct info_key){dv_trace_files[i].count_key, count, &info->counts[i]};
    return (struct info_key){0};
}

static void take_info_row(struct csv_row *row)
{
    struct trace_info *info = row->context;
    const char *text = row->values[INFO_VALUE].text;
    struct info_key key = find_key(info, row->values[INFO_KEY].text);
    if (*text && is_key(row->values[INFO_KEY].text, INFO_FIRST_DROP))
        info->first_drop = mem_printf("%s", text);
    if (!*text || !key.name)
        return;
    struct csv_value value = {0};
    enum field_fault fault = convert_field(&key.column, text, strlen(text), &value);
    if (fault != FIELD_OK)
        csv_reject(row, INFO_VALUE, "%s", explain_field_fault(fault, &key.column, text, strlen(text)));
    else if (key.value == &info->format && value.number > FORMAT_VERSION)
        csv_reject(row, INFO_VALUE, "format %" PRId64 " is newer than format %d, which this version reads; upgrade it",
                   value.number, FORMAT_VERSION);
    else if (*key.value != NOT_STATED && *key.value != value.number)
        csv_reject(row, INFO_VALUE, "an earlier row gives %s another value", key.name);
    else
        *key.value = value.number;
}

static struct csv_outcome read_in(const char *dump_dir, struct csv_job job)
{
    char *path = mem_printf("%s/%s", dump_dir, job.format->name);
    job.path = path;
    struct csv_outcome outcome = has_file(path) ? csv_read(&job) : (struct csv_outcome){0};
    mem_free(path);
    return outcome;
}

struct trace_info read_trace_info(const char *dump_dir)
{
    static const struct column columns[] = {
        [INFO_KEY] = {COLUMN_TEXT}, [INFO_VALUE] = {COLUMN_TEXT, .may_be_empty = true}};
    struct trace_info info = {NOT_STATED, NOT_STATED, NOT_STATED, NOT_STATED, NOT_STATED};
    for (size_t i = 0; i < COUNT_OF(info.counts); i++)
        info.counts[i] = NOT_STATED;
    struct csv_outcome file =
        read_in(dump_dir, (struct csv_job){NULL, &dv_info_file, columns, TORN_LAST_ROW, take_info_row, &info});
    info.exists = file.exists;
    info.is_torn = file.torn;
    if (!file.exists) {
        info.closed = 1;
        info.dropped_rows = 0;
    }
    return info;
}

bool is_whole(const struct trace_info *info)
{
    return info->closed == 1 && info->dropped_rows <= 0;
}

enum torn_policy torn_policy_of(const char *dump_dir)
{
    struct trace_info info = read_trace_info(dump_dir);
    return is_whole(&info) ? TORN_NOTHING : TORN_LAST_LINES;
}

static void take_job_row(struct csv_row *row)
{
    struct membership *known = row->context;
    struct membership stated = {row->values[JOB_NAME].text, (uint32_t)row->values[JOB_RANK].number,
                                (uint32_t)row->values[JOB_SIZE].number};
    if (stated.rank >= stated.size)
        csv_reject(row, JOB_RANK, "ranks count from 0, so a job of %u has no rank %u", stated.size, stated.rank);
    else if (known->job &&
             (strcmp(known->job, stated.job) != 0 || known->rank != stated.rank || known->size != stated.size))
        csv_reject(row, JOB_NAME, "an earlier row makes this process rank %u of %u in job %s, and it can be only one",
                   known->rank, known->size, known->job);
    else
        *known = (struct membership){mem_printf("%s", stated.job), stated.rank, stated.size};
}

struct membership read_membership(const char *dump_dir)
{
    static const struct column columns[] = {[JOB_NAME] = {COLUMN_TEXT},
                                            [JOB_RANK] = {COLUMN_INTEGER, .max = MAX_RANKS - 1},
                                            [JOB_SIZE] = {COLUMN_INTEGER, .min = 1, .max = MAX_RANKS}};
    struct membership membership = {0};
    if (!folder_has(dump_dir, &dv_job_file))
        return membership;
    struct csv_job job = {NULL, &dv_job_file, columns, torn_policy_of(dump_dir), take_job_row, &membership};
    struct csv_outcome file = read_in(dump_dir, job);
    membership.file = file;
    return membership;
}
