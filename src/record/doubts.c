#include "record/doubts.h"

_Static_assert((int)DEPV_GAP_ACCESSES == GAP_IN_ACCESSES && (int)DEPV_GAP_ORDER == GAP_IN_ORDER,
               "a depv_gap indexes the format's words");

enum { RECENT_DOUBTS = 32 };

/* One that has been pushed out of here gets a second number. */
static struct recent_doubt {
    uint64_t run_number;
    uint64_t number;
    char *reason;
    char *remedy;
} recent_doubts[RECENT_DOUBTS];

static uint64_t add_doubt(struct run *run, const char *reason, const char *remedy)
{
    uint64_t number = ++run->doubt_count;
    struct recent_doubt *recent = &recent_doubts[(number - 1) % RECENT_DOUBTS];
    free(recent->reason);
    free(recent->remedy);
    *recent = (struct recent_doubt){0, number, strdup(reason), strdup(remedy)};
    if (recent->reason && recent->remedy)
        recent->run_number = run->number;

    struct row row;
    dv_row_begin(&row, &dv_doubt_file);
    dv_row_uint(&row, number);
    dv_row_text(&row, reason);
    dv_row_text(&row, remedy);
    dv_append(run, &row);
    return number;
}

static uint64_t number_of(struct run *run, const char *reason, const char *remedy)
{
    for (const struct recent_doubt *recent = recent_doubts; recent < recent_doubts + RECENT_DOUBTS; recent++)
        if (recent->run_number == run->number && !strcmp(recent->reason, reason) && !strcmp(recent->remedy, remedy))
            return recent->number;
    return add_doubt(run, reason, remedy);
}

void dv_row_doubt(struct run *run, struct row *row, const depv_doubt *doubt)
{
    dv_row_uint(row, number_of(run, doubt->reason, doubt->remedy ?: ""));
}

void dv_append_gap(struct run *run, enum gap_kind kind, const char *why)
{
    struct row row;
    dv_row_begin(&row, &dv_gap_file);
    dv_row_word(&row, dv_gap_words[kind]);
    dv_row_text(&row, why);
    dv_append(run, &row);
}

void depv_record_gap(depv_gap gap, const char *why)
{
    struct run *run = ACCEPT(UNLESS((unsigned)gap <= DEPV_GAP_ORDER, "the gap is not a depv_gap")) ? dv_lock() : NULL;
    if (run) {
        dv_append_gap(run, (enum gap_kind)gap, why);
        dv_unlock();
    }
}
