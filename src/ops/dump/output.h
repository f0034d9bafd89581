/* What a dump leaves behind: tensor files, rows of statistics, and alerts. */
#ifndef DEPVERIFY_OPS_OUTPUT_H
#define DEPVERIFY_OPS_OUTPUT_H

#include "ops/dump/execution.h"
#include "ops/dump/statistics.h"

/* Microseconds since 1970, made later than any that it gave before. */
uint64_t dv_unique_time(void);

/* False if the type holds no numbers, or the values cannot be read, which is reported. */
bool dv_measure(const struct execution *execution, const struct subject *subject, struct statistics *statistics);

/* Writes the tensor or its statistics, as configured, under the operator's ids and `name`. */
void dv_dump_subject(const struct execution *execution, const char *name, const struct subject *subject);

void dv_subject_failed(const struct execution *execution, struct position position, int error);

void dv_alert(const struct execution *execution, enum alert_kind kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
uint64_t dv_alert_count(void);

#endif
