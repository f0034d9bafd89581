#include "record/ranges.h"

#include "record/writer.h"

#include <search.h>

struct range {
    uint64_t begin;
    uint64_t end;
    uint64_t id;
};

static void *live_ranges; /* a tsearch() tree; they never overlap */

static int compare_or_overlap(const void *left, const void *right)
{
    const struct range *a = left, *b = right;
    return a->end <= b->begin ? -1 : b->end <= a->begin;
}

static struct range *find_overlapping(uint64_t begin, uint64_t end)
{
    struct range **node = tfind(&(struct range){.begin = begin, .end = end}, &live_ranges, compare_or_overlap);
    return node ? *node : NULL;
}

uint64_t dv_range_holding(uint64_t begin, uint64_t end)
{
    const struct range *range = live_ranges ? find_overlapping(begin, end) : NULL;
    return range && range->begin <= begin && end <= range->end ? range->id : 0;
}

static void retire(struct range *range)
{
    dv_forget_name((struct hash_key){KEY_RANGE, range->id});
    tdelete(range, &live_ranges, compare_or_overlap);
    free(range);
}

/* Returns its id, or 0 without memory. */
static uint64_t add_range(uint64_t begin, uint64_t end)
{
    static uint64_t last_id;
    for (struct range *old; (old = find_overlapping(begin, end));)
        retire(old);
    struct range *range = malloc(sizeof *range);
    if (!range)
        return 0;
    *range = (struct range){begin, end, ++last_id};
    if (tsearch(range, &live_ranges, compare_or_overlap))
        return last_id;
    free(range);
    return 0;
}

static void write_name(struct run *run, const struct name *name)
{
    const struct range *range = name->facts;
    struct row row;
    dv_row_begin(&row, &dv_range_file);
    dv_row_uint(&row, range->id);
    dv_row_unrounded(&row, range->begin);
    dv_row_unrounded(&row, range->end);
    dv_row_text(&row, name->text);
    dv_run_append(run, &row);
}

void depv_name_range(uint64_t begin, uint64_t end, const char *name)
{
    struct run *run = ACCEPT(dv_range_fault(begin, end)) && begin < end ? dv_lock() : NULL;
    if (!run)
        return;
    struct range range = {begin, end, add_range(begin, end)};
    if (range.id)
        dv_keep_name(run, &(struct name){{KEY_RANGE, range.id}, write_name, name, &range, sizeof range});
    else
        dv_run_drop(run, 1, (struct loss){ENOMEM, __func__});
    dv_unlock();
}

void depv_retire_range(uint64_t begin)
{
    if (!dv_lock())
        return;
    struct range *range = find_overlapping(begin, begin + 1);
    if (range && range->begin == begin)
        retire(range);
    dv_unlock();
}
