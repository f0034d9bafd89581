#include "ops/dump/output.h"

#include "ops/describe/fields.h"
#include "ops/describe/notices.h"
#include "ops/describe/tensor_format.h"
#include "ops/dump/npy.h"
#include "ops/dump/paths.h"
#include "ops/dump/session.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>

static _Atomic uint64_t alerts;

uint64_t dv_unique_time(void)
{
    static _Atomic uint64_t latest;
    struct timespec clock;
    clock_gettime(CLOCK_REALTIME, &clock);
    uint64_t now = (uint64_t)clock.tv_sec * 1000000 + (uint64_t)clock.tv_nsec / 1000, before = latest, unique;
    do
        unique = now > before ? now : before + 1;
    while (!atomic_compare_exchange_weak(&latest, &before, unique));
    return unique;
}

void dv_subject_failed(const struct execution *execution, struct position position, int error)
{
    dv_dump_failed(error, "cannot dump %s %" PRIu64 " of %s into %s", dv_io_words[position.io], position.index,
                   or_empty(execution->op->name), execution->session->folder);
}

struct measuring {
    const struct number_type *type;
    struct statistics *statistics;
};

static int measure_piece(void *context, const void *piece, size_t size)
{
    const struct measuring *measuring = context;
    dv_statistics_add(measuring->statistics, measuring->type, piece, size);
    return 0;
}

bool dv_measure(const struct execution *execution, const struct subject *subject, struct statistics *statistics)
{
    struct measuring measuring = {dv_number_type(subject->values.window.type), statistics};
    if (!measuring.type)
        return false;
    *statistics = NO_STATISTICS;
    int error = dv_values_visit(&subject->values, measure_piece, &measuring);
    if (error)
        dv_subject_failed(execution, subject->position, error);
    return !error;
}

static depv_field step_field(const struct execution *execution)
{
    return execution->op->model ? uint_field(execution->step) : text_field(NULL);
}

static depv_field real_field(double value)
{
    return (depv_field){.kind = DEPV_FIELD_REAL, .real_value = value};
}

static void add_measures(depv_field *fields, unsigned chosen, const struct statistics *found, bool is_real)
{
    bool has_number = found->min <= found->max, has_order = is_real && found->count > 0;
    const struct {
        int column;
        bool applies;
        depv_field field;
    } measures[] = {
        [STAT_MAX] = {STATISTIC_MAX, has_order, real_field(has_number ? found->max : NAN)},
        [STAT_MIN] = {STATISTIC_MIN, has_order, real_field(has_number ? found->min : NAN)},
        [STAT_MEAN] = {STATISTIC_MEAN, has_order, real_field(has_order ? found->sum / (double)found->count : NAN)},
        [STAT_NANS] = {STATISTIC_NANS, true, uint_field(found->nans)},
        [STAT_NEGATIVE_INFS] = {STATISTIC_NEGATIVE_INFS, true, uint_field(found->negative_infs)},
        [STAT_POSITIVE_INFS] = {STATISTIC_POSITIVE_INFS, true, uint_field(found->positive_infs)},
        [STAT_L2_NORM] = {STATISTIC_L2_NORM, true, real_field(sqrt(found->sum_of_squares))},
    };
    for (size_t i = 0; i < sizeof measures / sizeof *measures; i++)
        if (chosen >> i & 1 && measures[i].applies)
            fields[measures[i].column] = measures[i].field;
}

static void write_statistics(const struct execution *execution, const char *name, const struct subject *subject)
{
    static const char *const sides[] = {"Input", "Output", "Workspace"};
    const struct window *window = &subject->values.window;
    char shape[DEPV_OP_MAX_RANK * sizeof "x18446744073709551615"] = "-", *end = shape;
    for (size_t i = 0; i < window->rank; i++)
        end += sprintf(end, "%s%" PRIu64, i ? "x" : "", window->shape[i]);

    char type[LABEL_BYTES], format[LABEL_BYTES];
    struct op_row row = task_row(execution->op->task);
    row.fields[STATISTIC_OP_TYPE] = text_field(execution->op->type);
    row.fields[STATISTIC_OP_NAME] = text_field(name);
    row.fields[STATISTIC_DEVICE_TASK] = uint_field(execution->op->ids.task);
    row.fields[STATISTIC_STREAM] = uint_field(execution->op->ids.stream);
    row.fields[STATISTIC_STEP] = step_field(execution);
    row.fields[STATISTIC_IO] = text_field(sides[subject->position.io]);
    row.fields[STATISTIC_INDEX] = uint_field(subject->position.index);
    row.fields[STATISTIC_SIZE] = uint_field(dv_values_size(&subject->values));
    row.fields[STATISTIC_TYPE] = text_field(dv_type_label(window->type, type));
    row.fields[STATISTIC_FORMAT] = text_field(dv_format_label(subject->format, format));
    row.fields[STATISTIC_SHAPE] = text_field(shape);
    row.fields[STATISTIC_COUNT] = uint_field(dv_window_elements(window));
    struct statistics found;
    if (dv_measure(execution, subject, &found))
        add_measures(row.fields, execution->session->config.statistics, &found,
                     found.count == dv_window_elements(window));
    write_op_row(&dv_statistic_file, &row);
}

static void write_tensor(const struct execution *execution, const char *name, const struct subject *subject)
{
    struct tensor_path path;
    int error = dv_tensor_path(execution, name, subject->position, &path);
    if (!error)
        error = dv_write_npy(path.folder, path.name, &subject->values);
    if (error) {
        dv_subject_failed(execution, subject->position, error);
        return;
    }
    char joined[sizeof path];
    snprintf(joined, sizeof joined, "%s/%s", path.folder, path.name);
    struct op_row row = task_row(execution->op->task);
    row.fields[DUMPED_OP_NAME] = text_field(name);
    row.fields[DUMPED_STEP] = step_field(execution);
    row.fields[DUMPED_IO] = text_field(dv_io_words[subject->position.io]);
    row.fields[DUMPED_INDEX] = uint_field(subject->position.index);
    row.fields[DUMPED_PATH] = text_field(joined);
    write_op_row(&dv_dumped_file, &row);
}

void dv_dump_subject(const struct execution *execution, const char *name, const struct subject *subject)
{
    (execution->session->config.statistics ? write_statistics : write_tensor)(execution, name, subject);
}

void dv_alert(const struct execution *execution, enum alert_kind kind, const char *format, ...)
{
    static _Atomic uint64_t next_number;
    char message[2 * NOTICE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    struct op_row row = task_row(execution->op->task);
    row.fields[ALERT_NUMBER] = uint_field(next_number++);
    row.fields[ALERT_KIND] = text_field(dv_alert_words[kind]);
    row.fields[ALERT_OP_NAME] = text_field(execution->op->name);
    row.fields[ALERT_STEP] = step_field(execution);
    row.fields[ALERT_MESSAGE] = text_field(message);
    write_op_row(&dv_alert_file, &row);
    if (kind == ALERT_IN_PLACE)
        return;
    alerts++;
    if (!atomic_exchange(&execution->session->alerted, true))
        dv_notice("first %s: %s", dv_alert_words[kind], message);
}

uint64_t dv_alert_count(void)
{
    return alerts;
}
