#include "record/joins.h"

#include "record/edges.h"

#include <sys/param.h>

struct mark dv_join(struct run *run, struct mark old, struct mark added)
{
    if (!dv_is_pending(run, added) || dv_is_same_mark(added, old))
        return old;
    if (!dv_is_pending(run, old))
        return added;
    struct mark point = dv_new_join_point(run, added.kind);
    dv_append_edge(run, old, point.node);
    dv_append_edge(run, added, point.node);
    return point;
}

bool dv_reserve_marks(struct marks *marks, size_t count)
{
    if (count <= marks->capacity)
        return true;
    size_t capacity = MAX(count, 2 * marks->capacity);
    struct mark *items = realloc(marks->items, capacity * sizeof *items);
    if (items)
        *marks = (struct marks){items, marks->count, capacity};
    return items != NULL;
}

static int compare_ids(const void *left, const void *right)
{
    const struct mark *a = left, *b = right;
    return (a->node.id > b->node.id) - (a->node.id < b->node.id);
}

/* Copies the pending marks, sorted and each once. */
static void make_set(const struct run *run, struct marks *set, const struct mark *marks, size_t count)
{
    size_t pending = 0;
    bool is_sorted = true;
    for (size_t i = 0; i < count; i++) {
        if (dv_is_pending(run, marks[i])) {
            is_sorted &= !pending || set->items[pending - 1].node.id <= marks[i].node.id;
            set->items[pending++] = marks[i];
        }
    }
    if (!is_sorted)
        qsort(set->items, pending, sizeof *set->items, compare_ids);
    set->count = 0;
    for (size_t i = 0; i < pending; i++)
        if (!i || set->items[i].node.id != set->items[i - 1].node.id)
            set->items[set->count++] = set->items[i];
}

/* Whether `outer` is `inner` and at most one more mark, which is then put in *extra. */
static bool is_set_or_one_more(const struct marks *outer, const struct marks *inner, struct mark *extra)
{
    if (outer->count != inner->count && outer->count != inner->count + 1)
        return false;
    size_t matched = 0;
    for (size_t i = 0; i < outer->count && i <= matched + 1; i++) {
        if (matched < inner->count && outer->items[i].node.id == inner->items[matched].node.id)
            matched++;
        else
            *extra = outer->items[i];
    }
    return matched == inner->count;
}

static void insert(struct marks *set, struct mark mark)
{
    if (bsearch(&mark, set->items, set->count, sizeof mark, compare_ids))
        return;
    size_t place = set->count++;
    for (; place && set->items[place - 1].node.id > mark.node.id; place--)
        set->items[place] = set->items[place - 1];
    set->items[place] = mark;
}

static struct mark join_set(struct run *run, struct recent_join *new, struct mark own)
{
    struct marks *set = &new->joined;
    for (struct recent_join *old = run->order.recent_joins; old < run->order.recent_joins + RECENT_JOINS; old++) {
        struct mark extra = {0};
        if (!dv_is_pending(run, old->point) || !is_set_or_one_more(&old->joined, set, &extra))
            continue;
        if (!extra.is_set || dv_is_same_mark(extra, own))
            return old->point;
        /* Several streams wait for this set and not for each other, so their own marks would keep them from sharing. */
        own.is_set = false;
    }
    new->point = dv_new_join_point(run, set->items[0].kind);
    if (dv_is_pending(run, own))
        insert(set, own);
    for (size_t i = 0; i < set->count; i++)
        dv_append_edge(run, set->items[i], new->point.node);
    run->order.join_set_count++;
    return new->point;
}

/* The oldest, emptied and with room for this many marks. NULL without memory. */
static struct recent_join *free_entry(struct order *order, size_t count)
{
    if (!order->recent_joins && !(order->recent_joins = calloc(RECENT_JOINS, sizeof *order->recent_joins)))
        return NULL;
    struct recent_join *entry = &order->recent_joins[order->join_set_count % RECENT_JOINS];
    entry->point.is_set = false;
    return dv_reserve_marks(&entry->joined, count) ? entry : NULL;
}

struct mark dv_join_all(struct run *run, const struct mark *marks, size_t count, struct mark own)
{
    struct recent_join *entry = count > 2 ? free_entry(&run->order, count + 1) : NULL;
    if (entry) {
        make_set(run, &entry->joined, marks, count);
        if (entry->joined.count > 2)
            return join_set(run, entry, own);
        marks = entry->joined.items;
        count = entry->joined.count;
    }
    struct mark joined = {0};
    for (size_t i = 0; i < count; i++)
        joined = dv_join(run, joined, marks[i]);
    return joined;
}
