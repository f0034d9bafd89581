/* Turns a stretch of a file into rows for csv_job.take_row, and keeps what was wrong with them. */
#ifndef DEPVERIFY_CSV_CSV_ROWS_H
#define DEPVERIFY_CSV_CSV_ROWS_H

#include "csv/csv_header.h"

/* `excused_by` is the strictest policy that lets it pass as a torn end, or TORN_NOTHING if none does. */
struct csv_problem {
    const char *message; /* NULL if there is none */
    enum torn_policy excused_by;
    uint32_t later_rows; /* that were bad too */
};

struct csv_rows;

/* What to do with one field of each row. The plan after the header's last serves all fields beyond it. */
struct field_plan {
    void (*take)(const char *text, size_t length, struct csv_rows *rows, const struct field_plan *plan);
    const struct field_plan *next;
    struct csv_value *value;
    uint64_t bit;
    struct column spec;
    int column;
};

struct csv_rows {
    struct csv_row row;            /* first, so that csv_reject finds the rest */
    const struct field_plan *plan; /* of the next field */
    struct field_plan *plans;
    void (*take_field)(void *text, size_t length, void *rows);
    const struct csv_job *job;
    const struct csv_header *header;
    struct csv_parser parser;
    struct csv_value values[MAX_COLUMNS];
    uint64_t optional, needed, given_at_problem;
    size_t field_count;
    uint32_t line;
    bool quoted, row_is_bad, row_repeats_header;
    struct csv_problem row_problem;
    struct loose_tail {
        size_t notes; /* fields that are no numbers */
        bool named_field_has_item;
    } tail;

    /* Of the whole stretch. */
    struct csv_problem problem;
    uint64_t good_rows;
};

void csv_rows_init(struct csv_rows *rows, const struct csv_job *job, const struct csv_header *header);
void csv_rows_begin(struct csv_rows *rows, uint32_t line);
/* `quoted` says whether a quoted field may start, go on or end in these bytes. */
void csv_rows_feed(struct csv_rows *rows, const char *bytes, size_t size, bool quoted);
void csv_rows_finish(struct csv_rows *rows);
void csv_rows_free(struct csv_rows *rows);

/* A problem stays, but later ones, and later rows, take away its excuse. */
void add_csv_problem(struct csv_problem *problem, struct csv_problem later);

static inline bool is_excused(struct csv_problem problem, const struct csv_job *job)
{
    return problem.excused_by != TORN_NOTHING && problem.excused_by <= job->may_be_torn;
}

static inline bool is_fatal(struct csv_problem problem, const struct csv_job *job)
{
    return problem.message && !job->skips_bad_rows && !is_excused(problem, job);
}

#endif
